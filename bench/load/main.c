/* Kiln under load, on the default device. The exit status is 1 if a goal is missed. */
#include "bench/load/load.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    bool (*run)(unsigned size);
    unsigned size;
    const char *description;
} parts[] = {
    {"kernels", load_kernels, 500, "this many kernels in a module, against a tenth"},
    {"instructions", load_instructions, 5000, "this many in a kernel, against a tenth"},
    {"flight", load_flight, 200000, "this many commands in flight, against a tenth"},
    {"crowd", load_crowd, 1000000, "16 threads submit this many commands to shared queues"},
    {"modules", load_modules, 10000, "this many modules are registered and released"},
    {"soak", load_soak, 600, "memory and descriptors over this many seconds"},
};

static int usage(void)
{
    (void)fputs("usage: scripts/bench load PART [SIZE]\n", stderr);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        (void)fprintf(stderr, "  %-13s%8u  %s\n", parts[i].name, parts[i].size,
                      parts[i].description);
    return 2;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

int main(int argc, char **argv)
{
    size_t part = 0;
    while (part < G_N_ELEMENTS(parts) && (argc < 2 || !g_str_equal(argv[1], parts[part].name)))
        part++;
    if (part == G_N_ELEMENTS(parts) || argc > 3)
        return usage();
    guint64 size = parts[part].size;
    if (argc == 3 && !g_ascii_string_to_unsigned(argv[2], 10, 10, G_MAXUINT / 10, &size, NULL))
        return usage();

    g_autofree char *cache = g_dir_make_tmp("kiln-load-XXXXXX", NULL);
    if (!cache) {
        perror("cannot make a folder for the cache");
        return EXIT_FAILURE;
    }
    g_setenv("KILN_CACHE_DIR", cache, TRUE);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    bool met = parts[part].run((unsigned)size);
    nftw(cache, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
