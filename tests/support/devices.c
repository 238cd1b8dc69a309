/* The devices that the tests run on. The list is fixed, so a missing one shows as a skip. */
#include "tests/support/internal.h"

#include <glib.h>

static const struct {
    const char *label, *selector;
    const char *opencl; /* the runtime behind it, or NULL */
} devices[] = {
    {"cpu", "cpu", NULL},
    {"opencl on PoCL", "opencl", "pocl"},
    {"opencl on Intel's runtime", "opencl", "intel"},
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

int test_device_count(void)
{
    return G_N_ELEMENTS(devices);
}

const char *test_use_device(int index)
{
    if (devices[index].opencl)
        test_use_opencl(devices[index].opencl);
    g_setenv("KILN_DEVICE", devices[index].selector, TRUE);
    return devices[index].label;
}
