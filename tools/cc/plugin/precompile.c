/* For --arch: has kiln-jit compile a kernel's module, in a process of its own. */
#include "tools/cc/plugin/plugin.h"
#include "tools/cc/settings.h"

#include <glib/gstdio.h>

#define BUNDLE_NAME "kiln.bundle"

static bool run_jit(const char *folder, const char *source, GError **error)
{
    /* The bitcode bears its source's name, for the sake of messages. */
    g_autofree char *input = g_strconcat("./", source, NULL);
    /* kiln-cc has already refused, or warned about, any unsupported architecture. */
    const char *argv[] = {g_getenv(KILN_CC_JIT),
                          "--bundle",
                          "--unsupported-arch",
                          "--arch",
                          g_getenv(KILN_CC_ARCH),
                          "-x",
                          "ir",
                          input,
                          "-o",
                          BUNDLE_NAME,
                          NULL};
    g_autofree char *messages = NULL;
    int status;
    if (!g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &messages,
                      &status, error))
        return false;
    if (g_spawn_check_wait_status(status, error))
        return true;
    if (*g_strchomp(messages)) {
        g_free((*error)->message);
        (*error)->message = g_steal_pointer(&messages);
    }
    return false;
}

GBytes *kiln_precompile(const char *source, LLVMMemoryBufferRef bitcode, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("kiln-cc-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *input = g_build_filename(folder, source, NULL);
    g_autofree char *output = g_build_filename(folder, BUNDLE_NAME, NULL);

    char *bundle = NULL;
    size_t bytes = 0;
    bool made = g_file_set_contents(input, LLVMGetBufferStart(bitcode),
                                    (gssize)LLVMGetBufferSize(bitcode), error) &&
                run_jit(folder, source, error) &&
                g_file_get_contents(output, &bundle, &bytes, error);
    g_unlink(input);
    g_unlink(output);
    g_rmdir(folder);
    return made ? g_bytes_new_take(bundle, bytes) : NULL;
}
