#include "tests/targets/compile.h"

#include "arch/arch.h"
#include "common/paths.h"
#include "lib/compiler/compiler.h"

#include <string.h>

const char kiln_private_dir_from_self[] = "../../lib/kiln";

enum { MAX_RESULTS = 256 };

static kiln_compiler *compiler(void)
{
    static kiln_compiler *only;
    if (!only)
        ASSERT_OK(kiln_compiler_create(&(kiln_compiler_settings){0}, &only));
    return only;
}

static const kiln_prepared *prepare_in(const char *folder, kiln_language language,
                                       const char *source)
{
    static kiln_prepared results[MAX_RESULTS];
    static size_t used;
    ck_assert_uint_lt(used, MAX_RESULTS);
    kiln_prepare_job job = {.name = "sample",
                            .language = language,
                            .code = {(void *)source, strlen(source)},
                            .options = (const char *[]){"-g"},
                            .option_count = language == KILN_LANGUAGE_C,
                            .directory = folder};
    ASSERT_OK(kiln_compiler_prepare(compiler(), &job, &results[used]));
    return &results[used++];
}

const kiln_prepared *prepare(kiln_language language, const char *source)
{
    return prepare_in(NULL, language, source);
}

const kiln_prepared *prepare_file(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(test_source_path(path));
    kiln_language language = g_str_has_suffix(path, ".c")    ? KILN_LANGUAGE_C
                             : g_str_has_suffix(path, ".cl") ? KILN_LANGUAGE_OPENCL_C
                                                             : KILN_LANGUAGE_IR;
    return prepare_in(folder, language, test_read_file(test_source_path(path), NULL));
}

static kiln_status try_compile(const kiln_prepared *module, const char *arch, kiln_variant variant,
                               const char *dump_dir, kiln_binary *binary)
{
    kiln_compile_job job = {.name = "sample",
                            .bitcode = module->bitcode,
                            .arch = arch,
                            .variant = variant,
                            .dump_dir = dump_dir};
    return kiln_compiler_compile(compiler(), &job, binary);
}

const kiln_binary *compile(const kiln_prepared *module, const char *arch, kiln_variant variant)
{
    static kiln_binary results[MAX_RESULTS];
    static size_t used;
    ck_assert_uint_lt(used, MAX_RESULTS);
    ASSERT_OK(try_compile(module, arch, variant, NULL, &results[used]));
    ck_assert_uint_eq(results[used].entry_count, module->kernel_count);
    return &results[used++];
}

const char *assembly(const kiln_prepared *module, const char *arch, kiln_variant variant)
{
    const kiln_binary *binary = compile(module, arch, variant);
    inspect(binary, arch);
    if (g_str_has_prefix(arch, "sm_"))
        return binary->code.data;
    variant.flags |= KILN_VARIANT_ASSEMBLY;
    return compile(module, arch, variant)->code.data;
}

const char *lowered_ir(const kiln_prepared *module, const char *arch, kiln_variant variant)
{
    const char *folder = test_scratch_path("dump");
    kiln_binary binary;
    ASSERT_OK(try_compile(module, arch, variant, folder, &binary));
    kiln_binary_clear(&binary);
    return TEST_RUN_OK("find", folder, "-name", "*gpu-optimised.ll", "-exec", "cat", "{}", "+").out;
}

const char *refusal(const kiln_prepared *module, const char *arch, kiln_variant variant)
{
    kiln_binary binary;
    ck_assert_int_eq(try_compile(module, arch, variant, NULL, &binary), KILN_ERROR_COMPILE);
    return test_format("%s", kiln_error_message());
}

/* CUDA 13's ptxas starts at sm_75, and knows sm_101 as sm_110. */
static const char *nearest_for_ptxas(const char *arch)
{
    if (kiln_processor_find(arch)->version < 75)
        return "sm_75";
    return g_str_has_prefix(arch, "sm_101") ? test_format("sm_110%s", arch + strlen("sm_101"))
                                            : arch;
}

const char *inspect(const kiln_binary *binary, const char *arch)
{
    const char *path = test_scratch_path("code");
    ck_assert(g_file_set_contents(path, binary->code.data, binary->code.size, NULL));
    if (g_str_has_prefix(arch, "sm_")) {
        const char *log =
            TEST_RUN_OK(test_cuda_tool("ptxas"), "-v", "--warning-as-error", "-arch",
                        nearest_for_ptxas(arch), path, "-o", test_scratch_path("cubin"))
                .err;
        for (uint32_t i = 0; i < binary->entry_count; i++)
            ASSERT_CONTAINS(log, test_format("entry function '%s'", binary->entries[i].symbol));
        ASSERT_LACKS((const char *)binary->code.data, "\\.func");
        return log;
    }
    test_result result = TEST_RUN_OK(test_llvm_tool("llvm-readelf"), "--file-header", "--dyn-syms",
                                     "--notes", "--wide", path);
    ck_assert_str_eq(result.err, "");
    ASSERT_CONTAINS(result.out, "DYN (Shared object file)");
    ASSERT_CONTAINS(result.out, test_format("amdgcn-amd-amdhsa--%s", arch));
    for (uint32_t i = 0; i < binary->entry_count; i++)
        ASSERT_MATCHES(result.out,
                       test_format("OBJECT +GLOBAL .* %s\\.kd\n", binary->entries[i].symbol));
    ASSERT_LACKS(result.out, "UND \\S|hidden_|uses_dynamic_stack: true");
    return result.out;
}

unsigned count_matches(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    ck_assert_ptr_nonnull(regex);
    g_autoptr(GMatchInfo) match = NULL;
    unsigned count = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        count++;
    return count;
}
