/* Where tests read and write. Each run of a program gets a folder in the build tree, holding a
 * kernel cache that starts empty and a folder for each test that asks for one. */
#include "tests/support/internal.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static const char *run_folder;

/* Left alone, a real card would become the default device of every test. */
static struct {
    const char *name, *hiding, *original;
} gpu_variables[] = {
    {"CUDA_VISIBLE_DEVICES", "-1", NULL},
    {"ROCR_VISIBLE_DEVICES", "-1", NULL},
    {"KILN_UNSUPPORTED_ARCH", "0", NULL},
};

void *test_keep(void *memory)
{
    static GSList *kept;
    static GMutex lock;
    g_mutex_lock(&lock);
    kept = g_slist_prepend(kept, memory);
    g_mutex_unlock(&lock);
    return memory;
}

const char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return test_keep(text);
}

unsigned test_setting(const char *name, unsigned usual)
{
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : usual;
}

static const char *tree_path(const char *tree, const char *relative)
{
    const char *moved = getenv("KILN_TEST_TREE");
    return test_keep(g_build_filename(moved ? moved : tree, relative, NULL));
}

const char *test_source_path(const char *relative)
{
    return tree_path(TEST_SOURCE_DIR, relative);
}

const char *test_build_path(const char *relative)
{
    return tree_path(TEST_BUILD_DIR, relative);
}

static const char *make_folder(const char *parent, const char *stem)
{
    char *path = test_keep(g_strdup_printf("%s/%s-XXXXXX", parent, stem));
    if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp(path))
        g_error("cannot make a folder in %s: %s", parent, g_strerror(errno));
    return path;
}

const char *test_scratch_path(const char *relative)
{
    static const char *folder;
    if (!folder)
        folder = make_folder(run_folder, "test");
    return test_keep(g_build_filename(folder, relative, NULL));
}

const char *test_read_file(const char *path, size_t *size)
{
    char *contents = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &contents, size, &error))
        ck_abort_msg("%s", error->message);
    return test_keep(contents);
}

const char *test_write_file(const char *relative, const char *text)
{
    const char *path = test_scratch_path(relative);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0777), 0);
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error))
        ck_abort_msg("%s", error->message);
    return path;
}

void test_sandbox_hide_gpus(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_variables); i++) {
        gpu_variables[i].original = test_keep(g_strdup(getenv(gpu_variables[i].name)));
        g_setenv(gpu_variables[i].name, gpu_variables[i].hiding, TRUE);
    }
}

void test_sandbox_reveal_gpus(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_variables); i++) {
        g_unsetenv(gpu_variables[i].name);
        if (gpu_variables[i].original)
            g_setenv(gpu_variables[i].name, gpu_variables[i].original, TRUE);
    }
}

void test_sandbox_open(const char *program)
{
    /* A moved tree may be read-only. */
    const char *parent = getenv("KILN_TEST_TREE") ? g_get_tmp_dir() : test_build_path("tests/tmp");
    run_folder = make_folder(parent, program);

    g_unsetenv("KILN_ARCH");
    g_unsetenv("KILN_DEVICE");
    test_sandbox_hide_gpus();
    g_setenv("KILN_CACHE_DIR", test_format("%s/cache", run_folder), TRUE);

    g_setenv("OCL_ICD_VENDORS", make_folder(run_folder, "no-opencl"), TRUE);
    /* Not under test, and slow to fill, so it is kept from run to run. */
    g_setenv("POCL_CACHE_DIR", test_build_path("tests/tmp/pocl"), TRUE);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

void test_sandbox_close(bool keep)
{
    if (keep)
        printf("# The tests' files are in %s\n", run_folder);
    else
        nftw(run_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
