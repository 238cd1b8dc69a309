#include "tests/embedding/samples.h"

#include <glib.h>

const char *built_sample(const char *name)
{
    const char *copy = test_scratch_path("../my samples");
    if (!g_file_test(copy, G_FILE_TEST_EXISTS))
        TEST_RUN_OK("cp", "--recursive", INSTALLED(DOCDIR "/samples"), copy);
    use_installation(INSTALLED(""));
    TEST_RUN_OK("make", "--directory", copy, "CFLAGS=-Wall -Wextra -Werror", name);
    return test_format("%s/%s", copy, name);
}
