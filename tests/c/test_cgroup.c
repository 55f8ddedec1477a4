/* Reading CPU quotas from made-up /proc and /sys trees. */
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

#include "check.h"
#include "runtime/host.h"
#include "runtime/threads.h"

static char root[32];

static void write_file(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_tree(void) {
    CHECK(!*root || nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

static void new_tree(const char *groups) {
    remove_tree();
    CHECK(mkdtemp(strcpy(root, "tree-XXXXXX")));
    CHECK(nds_cpu_quota(root) == 0);
    write_file("proc/self/cgroup", groups);
}

static void version_2(void) {
    new_tree("0::/jobs/mine\n");
    write_file("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
    CHECK(nds_cpu_quota(root) == 0);
    write_file("sys/fs/cgroup/jobs/mine/cpu.max", "350000 100000\n");
    CHECK(nds_cpu_quota(root) == 4);
    write_file("sys/fs/cgroup/jobs/cpu.max", "200000 100000\n");
    CHECK(nds_cpu_quota(root) == 2);
}

static void version_1_in_a_container(void) {
    new_tree("5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    write_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    CHECK(nds_cpu_quota(root) == 0);
    write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    CHECK(nds_cpu_quota(root) == 1);
}

static void nonsense(void) {
    new_tree("no colons\n:\n0::/");
    write_file("sys/fs/cgroup/cpu.max", "100000 0");
    CHECK(nds_cpu_quota(root) == 0);
}

/* OpenMP's own default stands for the host's cores. */
static void a_quota_caps_the_default(void) {
    nds_limits limits = {.openmp = 64, .cpus = 64, .quota = 2};
    CHECK(nds_default_threads(limits).count == 2);
    limits.openmp = 32; /* as torch leaves it */
    CHECK(nds_default_threads(limits).count == 2);
    limits.cpus = 1;
    CHECK(nds_default_threads(limits).count == 1);
    limits.environment = 32;
    CHECK(nds_default_threads(limits).count == 32);
}

static void a_variable_that_openmp_missed(void) {
    nds_limits limits = {.openmp = 64, .cpus = 64, .environment = 4, .openmp_missed_it = true};
    CHECK(nds_default_threads(limits).count == 4);
    limits.openmp = 32;
    CHECK(nds_default_threads(limits).count == 4);
    limits.openmp = 2; /* as threadpoolctl sets it */
    CHECK(nds_default_threads(limits).count == 2);
    limits.openmp = 0; /* a build without it */
    CHECK(nds_default_threads(limits).count == 4);
}

static void memory_limits(void) {
    const int64_t gib = 1 << 30, machine = 64 * gib;
    new_tree("0::/jobs/mine\n");
    write_file("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
    CHECK(nds_memory_quota(root, machine, 0) == machine);
    write_file("sys/fs/cgroup/jobs/mine/memory.high", "8589934592\n");
    CHECK(nds_memory_quota(root, machine, 0) == 8 * gib);
    CHECK(nds_memory_quota(root, gib, 0) == gib);
    write_file("sys/fs/cgroup/jobs/memory.max", "4096\n");
    CHECK(nds_memory_quota(root, machine, 0) == 4096);
    CHECK(nds_memory_quota(root, machine, gib) == 4096 + gib);
    write_file("sys/fs/cgroup/jobs/memory.swap.max", "0\n");
    CHECK(nds_memory_quota(root, machine, gib) == 4096);
    new_tree("4:memory:/docker/abc\n");
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
    write_file("sys/fs/cgroup/memory/memory.memsw.limit_in_bytes", "2097152\n");
    CHECK(nds_memory_quota(root, machine, 0) == 1 << 20);
    CHECK(nds_memory_quota(root, machine, gib) == 2 << 20);
}

int main(void) {
    version_2();
    version_1_in_a_container();
    nonsense();
    a_quota_caps_the_default();
    a_variable_that_openmp_missed();
    memory_limits();
    remove_tree();
    return 0;
}
