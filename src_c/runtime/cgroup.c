#include "runtime/host.h"

#include <stdio.h>
#include <string.h>

#include "ndsift.h"
#include "runtime/compiler.h"

enum { PATH_SIZE = 4096 };

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < PATH_SIZE ? fopen(path, "r") : NULL;
}

/* Returns how many of up to two numbers the file starts with. */
static int read_numbers(const char *folder, const char *name, long long *numbers) {
    FILE *file = open_in(folder, name);
    if (!file) {
        return 0;
    }
    int count = fscanf(file, "%lld %lld", &numbers[0], &numbers[1]);
    fclose(file);
    return count;
}

/* Reads one group's limit, or gives INT64_MAX. */
typedef int64_t (*limit_reader)(const char *folder);

/* "No quota" is written "max" in cgroup v2 and -1 in v1. */
static int64_t cpus_of(const char *folder) {
    long long numbers[3];
    bool found = read_numbers(folder, "cpu.max", numbers) == 2 ||
                 (read_numbers(folder, "cpu.cfs_quota_us", numbers) == 1 &&
                  read_numbers(folder, "cpu.cfs_period_us", numbers + 1) == 1);
    bool limited = found && numbers[0] > 0 && numbers[1] > 0;
    return limited ? nds_ceil_div(numbers[0], numbers[1]) : INT64_MAX;
}

static int64_t bytes_in(const char *folder, const char *name) {
    long long numbers[2];
    return read_numbers(folder, name, numbers) == 1 && numbers[0] >= 0 ? numbers[0] : INT64_MAX;
}

static int64_t memory_of(const char *folder) {
    int64_t version_2 = nds_min(bytes_in(folder, "memory.max"), bytes_in(folder, "memory.high"));
    return nds_min(version_2, bytes_in(folder, "memory.limit_in_bytes"));
}

static int64_t swap_of(const char *folder) {
    return bytes_in(folder, "memory.swap.max");
}

static int64_t memory_and_swap_of(const char *folder) {
    return bytes_in(folder, "memory.memsw.limit_in_bytes");
}

/* Every ancestor's quota applies too. Climbing also finds a container's own group, which is
 * mounted at the top while the path still names it as the host does. */
static int64_t tightest_quota(const char *root, const char *mount, const char *group,
                              limit_reader quota_of) {
    char folder[PATH_SIZE];
    int length = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, mount, group);
    if (length >= PATH_SIZE) {
        return INT64_MAX;
    }
    char *below_mount = folder + length - strlen(group);
    int64_t quota = quota_of(folder);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        quota = nds_min(quota, quota_of(folder));
    }
    return quota;
}

static bool lists(const char *controllers, const char *name) {
    char fenced[PATH_SIZE + 2], wanted[16];
    snprintf(wanted, sizeof wanted, ",%s,", name);
    snprintf(fenced, sizeof fenced, ",%s,", controllers);
    return strstr(fenced, wanted) != NULL;
}

static int64_t read_quota(const char *root, const char *controller, limit_reader quota_of) {
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) {
        return INT64_MAX;
    }
    int64_t quota = INT64_MAX;
    char line[PATH_SIZE];
    /* Each line is "id:controllers:path", with no controllers for v2. */
    while (fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group) {
            continue;
        }
        *group++ = '\0';
        if (*controllers == '\0') {
            quota = nds_min(quota, tightest_quota(root, "", group, quota_of));
        } else if (lists(controllers, controller)) {
            quota = nds_min(quota, tightest_quota(root, controller, group, quota_of));
        }
    }
    fclose(groups);
    return quota;
}

int nds_cpu_quota(const char *root) {
    int64_t cpus = read_quota(root, "cpu", cpus_of);
    return cpus <= NDS_MAX_THREADS ? (int)cpus : 0;
}

int64_t nds_memory_quota(const char *root, int64_t memory, int64_t swap) {
    memory = nds_min(memory, read_quota(root, "memory", memory_of));
    if (swap == 0) {
        return memory;
    }
    swap = nds_min(swap, read_quota(root, "memory", swap_of));
    return nds_min(memory + swap, read_quota(root, "memory", memory_and_swap_of));
}
