#define _GNU_SOURCE
#include "runtime/census.h"

#ifdef __linux__
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/system.h"

#define TASKS "/proc/self/task"

int nds_thread_id(void) {
    return (int)syscall(SYS_gettid);
}

/* Like any folder, this one has two links, and one more for each folder in it. */
int nds_count_process_threads(void) {
    struct stat tasks;
    return stat(TASKS, &tasks) == 0 ? (int)tasks.st_nlink - 2 : 0;
}

static int64_t read_clock(clockid_t clock) {
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? (int64_t)time.tv_sec * 1000000000 + time.tv_nsec : -1;
}

/* This is the clock that pthread_getcpuclockid() gives, which needs a pthread_t that is alive. */
int64_t nds_cpu_time(int thread) {
    enum { EXACT_TIME_OF_A_THREAD = 6 };
    return read_clock((clockid_t)(~(unsigned)thread << 3 | EXACT_TIME_OF_A_THREAD));
}

bool nds_is_running(int thread) {
    int64_t before = nds_cpu_time(thread);
    return before >= 0 && nds_cpu_time(thread) > before;
}

static bool is_new_and_not_ours(int thread, int64_t since) {
    char text[512];
    snprintf(text, sizeof text, TASKS "/%d/stat", thread);
    FILE *file = fopen(text, "re");
    if (!file) {
        return false;
    }
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    /* The name is in parentheses, and the start time is the twentieth field after it. */
    const char *field = strrchr(text, ')');
    for (int i = 0; field && i < 20; i++) {
        field = strchr(field + 1, ' ');
    }
    return field && strtoll(field, NULL, 10) >= since && !strstr(text, "(" NDS_THREAD_NAME ")");
}

nds_census nds_take_census(int64_t since) {
    int room = 2 * nds_count_process_threads(), self = nds_thread_id();
    nds_census census = {read_clock(CLOCK_BOOTTIME) / (1000000000 / sysconf(_SC_CLK_TCK)),
                         calloc((size_t)room, sizeof(int)), 0, 0};
    DIR *tasks = census.threads ? opendir(TASKS) : NULL;
    if (!tasks) {
        return census;
    }
    for (const struct dirent *task; census.count < room && (task = readdir(tasks));) {
        int thread = atoi(task->d_name);
        if (thread > 0 && thread != self) {
            census.threads[census.count++] = thread;
            census.new_and_running += nds_is_running(thread) && is_new_and_not_ours(thread, since);
        }
    }
    closedir(tasks);
    return census;
}

bool nds_census_has(const nds_census *census, int thread) {
    for (int i = 0; i < census->count; i++) {
        if (census->threads[i] == thread) {
            return true;
        }
    }
    return false;
}
#endif
