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

/* "No quota" is written "max" in cgroup v2 and -1 in v1. */
static int64_t quota_of(const char *folder) {
    long long numbers[3];
    bool found = read_numbers(folder, "cpu.max", numbers) == 2 ||
                 (read_numbers(folder, "cpu.cfs_quota_us", numbers) == 1 &&
                  read_numbers(folder, "cpu.cfs_period_us", numbers + 1) == 1);
    bool limited = found && numbers[0] > 0 && numbers[1] > 0;
    return limited ? nds_ceil_div(numbers[0], numbers[1]) : INT64_MAX;
}

/* Every ancestor's quota applies too. Climbing also finds a container's own group, which is
 * mounted at the top while the path still names it as the host does. */
static int64_t tightest_quota(const char *root, const char *mount, const char *group) {
    char folder[PATH_SIZE];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount, group) >= PATH_SIZE) {
        return INT64_MAX;
    }
    char *below_mount = folder + strlen(root) + strlen(mount);
    int64_t quota = quota_of(folder);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        quota = nds_min(quota, quota_of(folder));
    }
    return quota;
}

static bool lists_cpu(const char *controllers) {
    char fenced[PATH_SIZE + 2];
    snprintf(fenced, sizeof fenced, ",%s,", controllers);
    return strstr(fenced, ",cpu,") != NULL;
}

int nds_cpu_quota(const char *root) {
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) {
        return 0;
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
            quota = nds_min(quota, tightest_quota(root, "/sys/fs/cgroup", group));
        } else if (lists_cpu(controllers)) {
            quota = nds_min(quota, tightest_quota(root, "/sys/fs/cgroup/cpu", group));
        }
    }
    fclose(groups);
    return quota <= NDS_MAX_THREADS ? (int)quota : 0;
}
