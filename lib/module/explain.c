/* kiln_module_explain. A module's own IR usually has no lines, so its source is prepared again. */
#include "lib/module/explain.h"

#include "lib/module/module.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct kiln_source {
    kiln_language language;
    char *directory;
    kiln_options options;
    size_t bytes;
    char text[];
};

kiln_source *kiln_source_keep(const kiln_prepare_job *job, kiln_options *options)
{
    kiln_source *source =
        job->language == KILN_LANGUAGE_IR ? NULL : malloc(sizeof *source + job->code.size);
    if (!source) {
        kiln_options_clear(options);
        return NULL;
    }
    *source = (kiln_source){job->language, getcwd(NULL, 0), *options, job->code.size};
    memcpy(source->text, job->code.data, job->code.size);
    return source;
}

void kiln_source_free(kiln_source *source)
{
    if (!source)
        return;
    kiln_options_clear(&source->options);
    free(source->directory);
    free(source);
}

static kiln_status prepare_with_lines(const kiln_module *module, kiln_prepared *prepared)
{
    kiln_source *source = module->source;
    const char **options = (const char **)calloc(source->options.count + 1, sizeof *options);
    if (!options)
        return kiln_no_memory("a module's options");
    options[0] = "-gline-tables-only";
    for (uint32_t i = 0; i < source->options.count; i++)
        options[i + 1] = source->options.arguments[i];
    kiln_prepare_job job = {
        .name = module->name,
        .language = source->language,
        .code = {source->text, source->bytes},
        .options = options,
        .option_count = source->options.count + 1,
        .directory = source->directory,
    };
    kiln_status status = kiln_compiler_prepare(module->context->compiler, &job, prepared);
    free((void *)options);
    return status;
}

static kiln_status choose_arch(kiln_context *context, const char *spelling, kiln_arch *arch)
{
    kiln_device *device = NULL;
    kiln_arch_error error;
    if (!spelling) {
        KILN_TRY(kiln_device_resolve(context, &device));
        *arch = device->arch;
    } else if (!kiln_arch_parse(spelling, arch, &error)) {
        return kiln_invalid("kiln_module_explain: %s", error.text);
    }
    return kiln_context_admit(context, arch, NULL);
}

kiln_status kiln_module_explain(kiln_module *module, const char *arch, const char *kernel,
                                char **text)
{
    KILN_REQUIRE(module);
    KILN_REQUIRE(text);
    kiln_context *context = module->context;
    KILN_TRY(kiln_context_resolve(&context));
    kiln_arch target;
    KILN_TRY(choose_arch(context, arch, &target));
    if (kernel) {
        kiln_kernel *found = NULL;
        KILN_TRY(kiln_module_kernel(module, kernel, &found));
        kernel = found->info->name;
        kiln_kernel_release(found);
    }

    /* If a header has gone since, the explanation only lacks its lines. */
    kiln_prepared lined = {0};
    bool has_lines = module->source && prepare_with_lines(module, &lined) == KILN_OK;
    kiln_arch_name name = kiln_arch_print(&target);
    kiln_compile_job job = {
        .name = module->name,
        .bitcode = has_lines ? lined.bitcode : module->prepared.bitcode,
        .kernel = kernel,
        .arch = name.text,
        .variant.flags = KILN_VARIANT_EXPLANATION,
    };
    if (target.processor->family == KILN_FAMILY_CPU) {
        job.variant.vector_width = context->settings.vector_width;
        job.variant.subgroup_size = context->settings.subgroup_size;
    }
    kiln_binary binary = {0};
    kiln_status status = kiln_compiler_compile(context->compiler, &job, &binary);
    kiln_prepared_clear(&lined);
    KILN_TRY(status);
    *text = binary.code.data;
    binary.code = (kiln_bytes){0};
    kiln_binary_clear(&binary);
    return KILN_OK;
}
