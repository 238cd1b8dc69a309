/* Takes IR or source in any dialect to checked IR in normal form (docs/ir.md). */
#include "jit/dialect/dialect.h"
#include "jit/ir/ir.h"
#include "jit/jit.h"

#include <llvm-c/BitWriter.h>

static kiln_status prepare_ir(const kiln_prepare_job *job, kiln_bytes code, kiln_prepared *prepared)
{
    g_auto(kiln_unit) unit;
    kiln_unit_init(&unit, job->name, job->dump_dir);
    kiln_dialect dialect = KILN_DIALECT_KILN;
    KILN_TRY(job->part_count ? kiln_dialect_link(&unit, job->parts, job->part_count)
                             : kiln_dialect_read(&unit, code, &dialect));
    kiln_dialect_mark_stepped(&unit, job);
    bool from_c = job->language == KILN_LANGUAGE_C;
    if (job->partial) {
        KILN_TRY(kiln_dialect_make_part(&unit, dialect, from_c));
    } else {
        KILN_TRY(kiln_dialect_normalise(&unit, dialect, from_c));
        kiln_dialect_describe(&unit, prepared);
    }
    prepared->bitcode = kiln_ir_take_buffer(LLVMWriteBitcodeToMemoryBuffer(unit.module));
    return KILN_OK;
}

/* clang's complaints about source in another language say little, so its name goes first. */
static kiln_status suggest_language(const kiln_prepare_job *job, kiln_status status)
{
    static const struct {
        kiln_language language;
        const char *name, *sign;
    } languages[] = {
        {KILN_LANGUAGE_IR, "LLVM IR", "^define .*@"},
        {KILN_LANGUAGE_C, "C", "\\bKILN_KERNEL\\b"},
        {KILN_LANGUAGE_OPENCL_C, "OpenCL C", "\\b(__)?kernel\\s+void\\b"},
        {KILN_LANGUAGE_CUDA, "CUDA", "\\b__global__\\b"},
    };
    g_autofree char *text = g_strndup(job->code.data, job->code.size);
    const char *likely = NULL;
    for (size_t i = 0; text && i < G_N_ELEMENTS(languages); i++) {
        if (!g_regex_match_simple(languages[i].sign, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
            continue;
        if (languages[i].language == job->language)
            return status;
        likely = languages[i].name;
    }
    if (likely)
        kiln_error_set("%s looks like %s: if it is, give that as its language.\n%s", job->name,
                       likely, kiln_error_message());
    return status;
}

/* Line tables slow every later step, so they are asked for only to say where a refusal lies. */
static kiln_status prepare_source(const kiln_prepare_job *job, kiln_prepared *prepared)
{
    for (int line_tables = 0; line_tables <= 1; line_tables++) {
        g_autoptr(GBytes) bitcode = NULL;
        g_autoptr(GPtrArray) includes = g_ptr_array_new_with_free_func(g_free);
        kiln_status status = kiln_dialect_run_clang(job, line_tables, &bitcode, includes);
        if (status != KILN_OK)
            return suggest_language(job, status);
        kiln_bytes code = {(void *)g_bytes_get_data(bitcode, NULL), g_bytes_get_size(bitcode)};
        if (prepare_ir(job, code, prepared) == KILN_OK) {
            prepared->include_count = includes->len;
            prepared->includes = (char **)g_ptr_array_steal(includes, NULL);
            return KILN_OK;
        }
    }
    return KILN_ERROR_COMPILE;
}

kiln_status kiln_jit_prepare(const kiln_prepare_job *job, kiln_prepared *prepared)
{
    *prepared = (kiln_prepared){0};
    return job->language == KILN_LANGUAGE_IR ? prepare_ir(job, job->code, prepared)
                                             : prepare_source(job, prepared);
}
