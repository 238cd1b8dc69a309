/* Finds and runs the programs that tests lean on. */
#include "tests/support/internal.h"

#include <glib.h>
#include <sys/wait.h>

test_result test_run_argv(const char *const *argv)
{
    test_result result = {0};
    int status = 0;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &result.out,
                      &result.err, &status, &error))
        ck_abort_msg("%s", error->message);
    test_keep(result.out);
    test_keep(result.err);
    result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return result;
}

test_result test_run_ok_argv(const char *const *argv)
{
    test_result result = test_run_argv(argv);
    g_autofree char *command = g_strjoinv(" ", (char **)argv);
    ck_assert_msg(result.status == 0, "%s\nended with status %d:\n%.8000s%.8000s", command,
                  result.status, result.err, result.out);
    return result;
}

const char *test_llvm_tool(const char *name)
{
    return test_format("%s/%s", TEST_LLVM_BINDIR, name);
}

const char *test_cuda_tool(const char *name)
{
    char *found = g_find_program_in_path(name);
    if (!found)
        found = g_find_program_in_path(test_format("/usr/local/cuda/bin/%s", name));
    if (!found)
        test_skip(test_format("install the CUDA toolkit, and put its %s on PATH", name));
    return test_keep(found);
}
