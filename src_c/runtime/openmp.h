/* Regions on the team that other code has left to the calling thread, in any OpenMP runtime of a
 * Linux process. One thread at a time may open them. */
#ifndef NDS_OPENMP_H
#define NDS_OPENMP_H

#include "runtime/census.h"

/* GNU's entry point for a region, which LLVM and Intel also offer, and some of OpenMP's API. */
typedef struct {
    void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
    int (*get_thread_num)(void);
    int (*get_max_threads)(void);
    int (*get_level)(void);
    int (*get_dynamic)(void);
    int (*pause_resource_all)(int kind);
} nds_openmp;

enum { NDS_OPENMP_PLACES = 3 };

/* Looks in one of the places where a runtime may be. Several places may have the same one. */
bool nds_find_openmp(int place, nds_openmp *found);

typedef struct {
    nds_openmp runtime;
    int size; /* It counts the calling thread, and is 0 if there is no team. */
    /* The other threads with the lowest and highest numbers. A team shrinks from its last. */
    int first;
    int last;
} nds_openmp_team;

/* Finds the calling thread's team, which may be expected to have `least` threads or more, by
 * opening a region. Threads that the census does not list were started for that, and are ended. */
nds_openmp_team nds_identify_team(nds_openmp runtime, int least, const nds_census *census);

/* Runs `part` on every thread of the team, with its number. Returns false if the team was not the
 * one that was identified. If it had ended altogether, none is left. */
bool nds_open_region(const nds_openmp_team *team, void (*part)(int number));

#endif
