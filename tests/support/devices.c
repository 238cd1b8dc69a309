/* The devices that the tests run on: a fixed list, so that a missing one shows as a skip, and then
 * the machine's own GPUs. KILN_TEST_DEVICE names one to use in place of them all. */
#include "tests/support/internal.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *label, *selector;
    void (*use)(const char *what); /* makes it visible */
    const char *what;
} device;

static const device fixed_devices[] = {
    {"cpu", "cpu", NULL, NULL},
    {"opencl on PoCL", "opencl", test_use_opencl, "pocl"},
    {"opencl on Intel's runtime", "opencl", test_use_opencl, "intel"},
    {"cuda on the double", "cuda", test_use_fake_gpu, "sm_86"},
    {"hsa on the double", "hsa", test_use_fake_gpu, "gfx908"},
};

void test_use_opencl(const char *runtime)
{
    const char *vendors =
        test_format("%s/kiln-dev/%s/etc/OpenCL/vendors", g_get_user_cache_dir(), runtime);
    if (!g_file_test(vendors, G_FILE_TEST_IS_DIR))
        test_skip(test_format("install micromamba, with which scripts/test installs %s",
                              g_str_equal(runtime, "pocl") ? "pocl-cpu" : "intel-opencl-rt"));
    g_setenv("OCL_ICD_VENDORS", vendors, TRUE);
}

void test_use_fake_gpu(const char *cards)
{
    bool nvidia = !g_str_has_prefix(cards, "gfx");
    const char *folder = test_build_path(nvidia ? "tests/doubles/cuda" : "tests/doubles/hsa");
    const char *library =
        test_format("%s/%s", folder, nvidia ? "libcuda.so.1" : "libhsa-runtime64.so.1");
    if (!g_file_test(library, G_FILE_TEST_EXISTS))
        test_skip(test_format("install %s, and run scripts/build doubles",
                              nvidia ? "the CUDA toolkit" : "libhsa-runtime-dev"));
    g_setenv(nvidia ? "FAKE_GPU_CUDA" : "FAKE_GPU_HSA", cards, TRUE);
    g_unsetenv(nvidia ? "CUDA_VISIBLE_DEVICES" : "ROCR_VISIBLE_DEVICES");

    /* Children search the path. This process has read it already, but knows a loaded soname. */
    const char *path = getenv("LD_LIBRARY_PATH");
    g_setenv("LD_LIBRARY_PATH", path && *path ? test_format("%s:%s", folder, path) : folder, TRUE);
    ck_assert_msg(dlopen(library, RTLD_NOW), "%s", dlerror());
}

static void use_machine(const char *unused)
{
    (void)unused;
    test_sandbox_reveal_gpus();
}

static void use_rehearsal(const char *arch)
{
    g_setenv("KILN_ARCH", arch, TRUE);
    g_setenv("KILN_UNSUPPORTED_ARCH", "1", TRUE);
}

static void add_machine_device(GArray *devices, const char *selector)
{
    g_array_append_vals(devices, &(device){selector, selector, use_machine, NULL}, 1);
}

/* Asks another process, because a GPU's driver does not survive the fork before each test. */
static void add_gpus(GArray *devices)
{
    char *argv[] = {(char *)test_build_path("bin/kiln-info"), NULL};
    g_autofree char *listing = NULL;
    test_sandbox_reveal_gpus();
    g_spawn_sync(NULL, argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing, NULL, NULL,
                 NULL);
    test_sandbox_hide_gpus();
    g_auto(GStrv) paragraphs = g_strsplit(listing ? listing : "", "\n\n", -1);
    for (char **text = paragraphs; *text; text++)
        if (g_regex_match_simple("^(cuda|hsa):\\d", *text, 0, 0) && !strstr(*text, "not usable"))
            add_machine_device(devices, test_keep(g_strndup(*text, strcspn(*text, " "))));
}

static const GArray *all_devices(void)
{
    static GArray *devices;
    if (devices)
        return devices;
    devices = g_array_new(FALSE, FALSE, sizeof(device));
    const char *only = getenv("KILN_TEST_DEVICE");
    if (only && g_str_has_prefix(only, "rehearsal:")) {
        only = test_format("%s", only);
        g_array_append_vals(devices, &(device){only, "gpu", use_rehearsal, strchr(only, ':') + 1},
                            1);
    } else if (only && *only) {
        add_machine_device(devices, test_format("%s", only));
    } else {
        g_array_append_vals(devices, fixed_devices, G_N_ELEMENTS(fixed_devices));
        add_gpus(devices);
    }
    return devices;
}

int test_device_count(void)
{
    return (int)all_devices()->len;
}

bool test_device_is_the_machines(int index)
{
    return g_array_index(all_devices(), device, index).use == use_machine;
}

const char *test_use_device(int index)
{
    const device *chosen = &g_array_index(all_devices(), device, index);
    if (chosen->use)
        chosen->use(chosen->what);
    g_setenv("KILN_DEVICE", chosen->selector, TRUE);
    return chosen->label;
}
