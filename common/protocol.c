#include "common/protocol.h"

#include "common/text.h"

#include <stdlib.h>

static void wire_kind(kiln_wire *wire, kiln_job_kind *kind)
{
    KILN_WIRE_PLAIN(wire, *kind);
    wire->failed |= *kind != KILN_JOB_PREPARE && *kind != KILN_JOB_COMPILE;
}

static void wire_strings(kiln_wire *wire, char ***strings, uint32_t *count)
{
    KILN_WIRE_ARRAY(wire, *strings, *count);
    for (uint32_t i = 0; i < *count; i++)
        kiln_wire_string(wire, &(*strings)[i]);
}

static void wire_parts(kiln_wire *wire, kiln_prepare_job *job)
{
    kiln_part *parts = (kiln_part *)job->parts;
    KILN_WIRE_ARRAY(wire, parts, job->part_count);
    for (uint32_t i = 0; i < job->part_count; i++) {
        kiln_wire_string(wire, (char **)&parts[i].name);
        kiln_wire_bytes(wire, &parts[i].ir);
    }
    if (wire->reading)
        job->parts = parts;
}

static void wire_prepare_job(kiln_wire *wire, kiln_prepare_job *job)
{
    char **options = (char **)job->options;
    kiln_wire_string(wire, (char **)&job->name);
    KILN_WIRE_PLAIN(wire, job->language);
    kiln_wire_bytes(wire, &job->code);
    wire_parts(wire, job);
    kiln_wire_bool(wire, &job->partial);
    wire_strings(wire, &options, &job->option_count);
    kiln_wire_optional_string(wire, (char **)&job->directory);
    kiln_wire_optional_string(wire, (char **)&job->dump_dir);
    if (wire->reading)
        job->options = (const char *const *)options;
}

static void wire_compile_job(kiln_wire *wire, kiln_compile_job *job)
{
    kiln_wire_string(wire, (char **)&job->name);
    kiln_wire_bytes(wire, &job->bitcode);
    kiln_wire_optional_string(wire, (char **)&job->kernel);
    kiln_wire_string(wire, (char **)&job->arch);
    KILN_WIRE_PLAIN(wire, job->variant);
    kiln_wire_bytes(wire, &job->constants);
    kiln_wire_optional_string(wire, (char **)&job->dump_dir);
}

void kiln_wire_job(kiln_wire *wire, kiln_job *job)
{
    wire_kind(wire, &job->kind);
    if (job->kind == KILN_JOB_PREPARE)
        wire_prepare_job(wire, &job->prepare);
    else
        wire_compile_job(wire, &job->compile);
}

static void wire_param(kiln_wire *wire, kiln_param *param)
{
    kiln_wire_string(wire, &param->name);
    KILN_WIRE_PLAIN(wire, param->kind);
    KILN_WIRE_PLAIN(wire, param->offset);
    KILN_WIRE_PLAIN(wire, param->bytes);
    kiln_wire_bool(wire, &param->constant);
    kiln_wire_bytes(wire, &param->gaps);
}

/* A launch writes each argument, and the address of any report, into a block of arg_bytes. */
static bool arguments_fit(const kiln_kernel_info *kernel)
{
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const kiln_param *param = &kernel->params[i];
        if ((uint64_t)param->offset + param->bytes > kernel->arg_bytes ||
            (param->kind != KILN_PARAM_VALUE && param->bytes != sizeof(uint64_t)))
            return false;
    }
    return !(kernel->uses & KILN_USES_REPORT) || kernel->arg_bytes >= sizeof(uint64_t);
}

static void wire_kernel(kiln_wire *wire, kiln_kernel_info *kernel)
{
    kiln_wire_string(wire, &kernel->name);
    KILN_WIRE_ARRAY(wire, kernel->params, kernel->param_count);
    for (uint32_t i = 0; i < kernel->param_count; i++)
        wire_param(wire, &kernel->params[i]);
    KILN_WIRE_PLAIN(wire, kernel->arg_bytes);
    KILN_WIRE_PLAIN(wire, kernel->uses);
    KILN_WIRE_PLAIN(wire, kernel->required_local);
    KILN_WIRE_PLAIN(wire, kernel->local_bytes);
    kiln_wire_bytes(wire, &kernel->texts);
    kiln_wire_string(wire, &kernel->warp_use);
    wire->failed |= wire->reading && !arguments_fit(kernel);
}

static void wire_prepared(kiln_wire *wire, kiln_prepared *prepared)
{
    kiln_wire_bytes(wire, &prepared->bitcode);
    KILN_WIRE_ARRAY(wire, prepared->kernels, prepared->kernel_count);
    for (uint32_t i = 0; i < prepared->kernel_count; i++)
        wire_kernel(wire, &prepared->kernels[i]);
    wire_strings(wire, &prepared->includes, &prepared->include_count);
}

static void wire_entry(kiln_wire *wire, kiln_entry *entry)
{
    kiln_wire_string(wire, &entry->name);
    kiln_wire_string(wire, &entry->symbol);
    KILN_WIRE_PLAIN(wire, entry->local_bytes);
    KILN_WIRE_PLAIN(wire, entry->private_bytes);
    KILN_WIRE_PLAIN(wire, entry->vector_width);
    KILN_WIRE_PLAIN(wire, entry->row_dimension);
    KILN_WIRE_PLAIN(wire, entry->tile);
    wire->failed |= entry->row_dimension > 2;
}

static void wire_binary(kiln_wire *wire, kiln_binary *binary)
{
    kiln_wire_bytes(wire, &binary->code);
    KILN_WIRE_ARRAY(wire, binary->entries, binary->entry_count);
    for (uint32_t i = 0; i < binary->entry_count; i++)
        wire_entry(wire, &binary->entries[i]);
}

void kiln_wire_result(kiln_wire *wire, kiln_result *result)
{
    wire_kind(wire, &result->kind);
    if (result->kind == KILN_JOB_PREPARE)
        wire_prepared(wire, &result->prepared);
    else
        wire_binary(wire, &result->binary);
}

void kiln_wire_reply(kiln_wire *wire, kiln_reply *reply)
{
    KILN_WIRE_PLAIN(wire, reply->status);
    if (reply->status == KILN_OK)
        kiln_wire_result(wire, &reply->result);
    else
        kiln_wire_string(wire, &reply->message);
}

void kiln_job_clear(kiln_job *job)
{
    for (uint32_t i = 0; i < job->prepare.option_count; i++)
        free((void *)job->prepare.options[i]);
    free((void *)job->prepare.options);
    for (uint32_t i = 0; i < job->prepare.part_count; i++) {
        free((void *)job->prepare.parts[i].name);
        free(job->prepare.parts[i].ir.data);
    }
    free((void *)job->prepare.parts);
    free((void *)job->prepare.name);
    free(job->prepare.code.data);
    free((void *)job->prepare.directory);
    free((void *)job->prepare.dump_dir);

    free((void *)job->compile.name);
    free(job->compile.bitcode.data);
    free(job->compile.constants.data);
    free((void *)job->compile.kernel);
    free((void *)job->compile.arch);
    free((void *)job->compile.dump_dir);
    *job = (kiln_job){0};
}

void kiln_result_clear(kiln_result *result)
{
    kiln_prepared_clear(&result->prepared);
    kiln_binary_clear(&result->binary);
}

bool kiln_result_answers(const kiln_result *result, const kiln_job *job)
{
    bool needs_entry =
        job->compile.kernel && !(job->compile.variant.flags & KILN_VARIANT_EXPLANATION);
    return result->kind == job->kind && (!needs_entry || result->binary.entry_count > 0);
}

kiln_job_description kiln_job_describe(const kiln_job *job)
{
    kiln_job_description description;
    if (job->kind == KILN_JOB_PREPARE)
        KILN_FORMAT(description.text, "%s", kiln_job_name(job));
    else if (job->compile.kernel)
        KILN_FORMAT(description.text, "%s (kernel '%s', %s)", kiln_job_name(job),
                    job->compile.kernel, job->compile.arch);
    else
        KILN_FORMAT(description.text, "%s (%s)", kiln_job_name(job), job->compile.arch);
    return description;
}
