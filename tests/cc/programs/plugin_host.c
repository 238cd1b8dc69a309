/* Knows nothing of Kiln, which comes and goes with the plugin. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
        if (!plugin) {
            (void)fputs(dlerror(), stderr);
            return 1;
        }
        dlclose(plugin);
    }
    return 0;
}
