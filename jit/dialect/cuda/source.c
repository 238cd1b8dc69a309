/* How clang reads CUDA source: for the device alone, with Kiln's headers and no toolkit. */
#include "jit/dialect/cuda/cuda.h"
#include "jit/ir/ir.h"

#include <string.h>

static const char instantiate[] = "-instantiate=";

/* One preparation serves every device, so there is one __CUDA_ARCH__. sm_70 has warps as source of
 * today expects them, and little that source reaches through inline PTX. */
void kiln_cuda_add_options(GStrvBuilder *line, const char *headers)
{
    g_autofree char *folder = g_build_filename(headers, "kiln", "cuda", NULL);
    g_autofree char *runtime = g_build_filename(folder, "cuda_runtime.h", NULL);
    g_autofree char *no_toolkit = g_strconcat("--cuda-path=", folder, NULL);
    g_strv_builder_add_many(line, "-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_70",
                            "--cuda-feature=+ptx80", "-nocudainc", "-nocudalib", no_toolkit, "-I",
                            folder, "-include", runtime, NULL);
    /* The library's __mulsc3 has the host's calling convention. */
    g_strv_builder_add_many(line, "-fcomplex-arithmetic=improved", "-Wno-overriding-complex-range",
                            NULL);
    /* nvcc only warns of these, and their use is common. */
    g_strv_builder_add_many(line, "-Wno-c++11-narrowing", "-Wno-register",
                            "-Wno-reserved-user-defined-literal", NULL);
}

/* Visual Studio lays a launch out as k << <1, 1 >> > (), which nvcc takes. Columns stay as they
 * are. */
char *kiln_cuda_mend_launches(kiln_bytes text)
{
    g_autoptr(GRegex) launch = g_regex_new(
        "(?<!operator)<<( *)<([^;]{1,1000}?)>( *)>( *)>(?=\\s*\\()", G_REGEX_RAW, 0, NULL);
    char *mended =
        g_regex_replace(launch, text.data, (gssize)text.size, 0, "<<<\\1\\2\\3\\4>>>", 0, NULL);
    return mended ? mended : g_strndup(text.data, text.size);
}

const char *kiln_cuda_instance(const kiln_prepare_job *job, unsigned option)
{
    bool asks =
        job->language == KILN_LANGUAGE_CUDA && g_str_has_prefix(job->options[option], instantiate);
    return asks ? job->options[option] + strlen(instantiate) : NULL;
}

const char *kiln_cuda_option_for_clang(const kiln_prepare_job *job, unsigned option)
{
    bool all_on_device = job->language == KILN_LANGUAGE_CUDA &&
                         KILN_IS_ONE_OF(job->options[option], "-default-device",
                                        "--device-as-default-execution-space");
    return all_on_device ? "-D__KILN_DEFAULT_DEVICE" : job->options[option];
}

char *kiln_cuda_instantiations(const kiln_prepare_job *job)
{
    GString *lines = g_string_new("");
    for (uint32_t i = 0; i < job->option_count; i++)
        if (kiln_cuda_instance(job, i))
            g_string_append_printf(lines,
                                   "\n\n#line 1 \"-instantiate\"\nauto __kiln_instance_%u = &%s;",
                                   i, kiln_cuda_instance(job, i));
    return g_string_free(lines, false);
}
