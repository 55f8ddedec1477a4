/* Loads, uses and unloads a plugin. Its own thread then ends, and so must the process. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int main(int count, char **arguments) {
    for (int round = 0; round < 4; round++) {
        void *plugin = dlopen(arguments[count - 1], RTLD_NOW);
        if (!plugin) {
            puts(dlerror());
            return 1;
        }
        int (*first_of_a_long_order)(void) = dlsym(plugin, "first_of_a_long_order");
        /* The first time, no thread is started. */
        if ((round > 0 && first_of_a_long_order() != 2255322) || dlclose(plugin)) {
            return 1;
        }
    }
#ifdef __clang__
    return 0; /* LLVM's OpenMP keeps the threads of any region until exit() */
#else
    pthread_exit(NULL);
#endif
}
