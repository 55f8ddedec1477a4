#include "runtime/host.h"

#include <stdio.h>
#include <string.h>

#ifndef _WIN32
#include <pthread.h>
#endif

/* It is written when the library is loaded and just after a fork, when no call is running. */
static bool forked;

#ifdef __linux__
/* Linux flags a process that was forked and has not called exec since. */
static bool kernel_says_forked(void) {
    enum { PF_FORKNOEXEC = 0x40 };
    FILE *file = fopen("/proc/self/stat", "r");
    if (!file) {
        return false;
    }
    char text[512];
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    /* The process name comes first, in parentheses, and may itself hold any character. */
    const char *fields = strrchr(text, ')');
    unsigned flags;
    return fields && sscanf(fields, ") %*c %*d %*d %*d %*d %*d %u", &flags) == 1 &&
           (flags & PF_FORKNOEXEC);
}
#endif

#ifndef _WIN32
static void note_fork(void) {
    forked = true;
}
#endif

void nds_watch_forks(void) {
#ifdef __linux__
    forked = kernel_says_forked();
#endif
#ifndef _WIN32
    pthread_atfork(NULL, NULL, note_fork);
#endif
}

bool nds_is_forked_child(void) {
    return forked;
}
