/* What the operating system says about this process. */
#ifndef NDS_HOST_H
#define NDS_HOST_H

#include <stdbool.h>
#include <stdint.h>

/* Starts to watch for forks, and notices one that has already happened. */
void nds_watch_forks(void);
bool nds_is_forked_child(void);

/* LLVM's OpenMP aborts if it is called after it has shut down, as a thread that runs on during exit
 * would do. So each use goes between these two; the first is false once the process is ending. */
bool nds_hold_exit(void);
void nds_allow_exit(void);

/* The tightest cgroup CPU quota in whole CPUs, rounded up, or 0 if there is none. `root` goes in
 * front of every path, so that tests can supply a tree. */
int nds_cpu_quota(const char *root);

/* How many bytes the cgroups leave to this process, of a machine with so much memory and swap. */
int64_t nds_memory_quota(const char *root, int64_t memory, int64_t swap);

#endif
