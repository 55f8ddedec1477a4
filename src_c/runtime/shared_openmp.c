/* An OpenMP runtime counts the threads of all its open regions, even sleeping ones. Once they
 * outnumber the CPUs it stops spinning, which slows every small operation of a library such as
 * torch. So we need to know whether any other library links to the runtime that we do. */
#define _GNU_SOURCE
#include "runtime/host.h"

#if defined(_OPENMP) && defined(__linux__)
#include <link.h>
#include <pthread.h>
#include <string.h>

#include "runtime/compiler.h"

/* A fork waits for this, or its child could inherit the loader's lock in the held state. Whoever
 * holds it may use `known`. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct {
    const char *runtime;      /* The name by which we link to OpenMP. */
    unsigned long long loads; /* The loader's count of loaded libraries at the last search. */
    bool shared;
} known;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

NDS_ON_LOAD(guard_loader_from_forks) {
    pthread_atfork(lock, unlock, unlock);
}

static bool holds_ndsift(const struct dl_phdr_info *library) {
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)&known - library->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

/* Returns the first name among those that a library links to which contains `part`, or NULL. */
static const char *find_dependency(const struct dl_phdr_info *library, const char *part) {
    const Elf64_Dyn *entries = NULL;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type == PT_DYNAMIC) {
            entries = (const Elf64_Dyn *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
        }
    }
    uintptr_t names = 0;
    for (const Elf64_Dyn *entry = entries; entry && entry->d_tag != DT_NULL; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
    }
    /* glibc has made this address absolute, but musl leaves it relative. */
    names += names < library->dlpi_addr ? library->dlpi_addr : 0;
    for (const Elf64_Dyn *entry = entries; entry && entry->d_tag != DT_NULL; entry++) {
        const char *name = (const char *)(names + entry->d_un.d_val);
        if (entry->d_tag == DT_NEEDED && strstr(name, part)) {
            return name;
        }
    }
    return NULL;
}

/* These three are called for one library after another, until they return nonzero. */
static int read_load_count(struct dl_phdr_info *library, size_t size, void *loads) {
    (void)size;
    *(unsigned long long *)loads = library->dlpi_adds;
    return 1;
}

static int find_our_runtime(struct dl_phdr_info *library, size_t size, void *unused) {
    static const char *const runtimes[] = {"libgomp", "libomp", "libiomp"};
    (void)size, (void)unused;
    for (int i = 0; i < 3 && !known.runtime && holds_ndsift(library); i++) {
        known.runtime = find_dependency(library, runtimes[i]);
    }
    return known.runtime != NULL;
}

static int is_another_user(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    return find_dependency(library, known.runtime) && !holds_ndsift(library);
}

bool nds_is_openmp_shared(void) {
    unsigned long long loads = 0;
    lock();
    dl_iterate_phdr(read_load_count, &loads);
    if (!known.shared && loads != known.loads) {
        known.loads = loads;
        known.shared =
            dl_iterate_phdr(find_our_runtime, NULL) && dl_iterate_phdr(is_another_user, NULL);
    }
    bool shared = known.shared;
    unlock();
    return shared;
}

#else
bool nds_is_openmp_shared(void) {
    return false;
}
#endif
