/* What the operating system says about this process. */
#ifndef NDS_HOST_H
#define NDS_HOST_H

#include <stdbool.h>

/* Starts to watch for forks, and notices one that has already happened. */
void nds_watch_forks(void);
bool nds_is_forked_child(void);

/* Whether the calling thread can have a team of so many. OpenMP would end the process instead of
 * saying no. */
bool nds_can_start_team(int size);
/* Ends the threads that ndsift has made OpenMP keep for the calling thread. */
void nds_dismiss_team(void);

/* The tightest cgroup CPU quota in whole CPUs, rounded up, or 0 if there is none. `root` goes in
 * front of every path, so that tests can supply a tree. */
int nds_cpu_quota(const char *root);

#endif
