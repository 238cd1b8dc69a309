/* libFuzzer's way in. FUZZ_TARGET names the target; without it, the targets are listed. The seeds
 * are written to the folder "corpus", under the current one. */
#include "tests/fuzz/fuzz.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_target *chosen;

static void write_seeds(void)
{
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    chosen->seed(seeds);
    for (unsigned i = 0; i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("corpus/seed-%u", i);
        size_t size = 0;
        const char *data = g_bytes_get_data(seeds->pdata[i], &size);
        g_assert(g_mkdir_with_parents("corpus", 0777) == 0 &&
                 g_file_set_contents(path, data, (gssize)size, NULL));
    }
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED const int *argc, G_GNUC_UNUSED char ***argv)
{
    const char *name = getenv("FUZZ_TARGET");
    for (const fuzz_target *const *target = fuzz_targets; *target; target++) {
        if (!name)
            puts((*target)->name);
        else if (g_str_equal((*target)->name, name))
            chosen = *target;
    }
    if (name && !chosen)
        (void)fprintf(stderr, "there is no target '%s'\n", name);
    if (!chosen)
        exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
    write_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->run((kiln_bytes){(void *)data, size});
    return 0;
}
