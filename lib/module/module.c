#include "lib/module/module.h"

#include "common/kernel_names.h"
#include "lib/module/options.h"

#include <stdlib.h>
#include <string.h>

static int compare_kernels(const void *a, const void *b)
{
    return strcmp(((const kiln_kernel *)a)->info->name, ((const kiln_kernel *)b)->info->name);
}

static int compare_name(const void *name, const void *kernel)
{
    return strcmp(name, ((const kiln_kernel *)kernel)->info->name);
}

/* Takes the contents of prepared, even on failure. */
static kiln_status create(kiln_context *context, const char *name, kiln_prepared *prepared,
                          kiln_module **module)
{
    size_t count = prepared->kernel_count;
    kiln_module *made = calloc(1, sizeof *made + count * sizeof(kiln_kernel));
    char *copy = strdup(name);
    if (!made || !copy) {
        free(copy);
        free(made);
        kiln_prepared_clear(prepared);
        return kiln_no_memory("a module");
    }
    atomic_init(&made->refs, 1);
    made->context = context;
    made->name = copy;
    made->prepared = *prepared;
    for (size_t i = 0; i < count; i++) {
        made->kernels[i].module = made;
        made->kernels[i].info = &prepared->kernels[i];
    }
    qsort(made->kernels, count, sizeof(kiln_kernel), compare_kernels);
    for (size_t i = 0; i < count; i++)
        pthread_mutex_init(&made->kernels[i].compile_lock, NULL);
    kiln_context_retain(context);
    *module = made;
    return KILN_OK;
}

static void destroy(kiln_module *module)
{
    for (size_t i = 0; i < module->prepared.kernel_count; i++) {
        kiln_programs_destroy(&module->kernels[i]);
        pthread_mutex_destroy(&module->kernels[i].compile_lock);
    }
    kiln_prepared_clear(&module->prepared);
    kiln_source_free(module->source);
    free(module->name);
    free(module);
}

kiln_status kiln_module_prepare(kiln_context *context, kiln_prepare_job job, kiln_module **module)
{
    job.dump_dir = context->settings.dump_dir;
    kiln_prepared prepared = {0};
    KILN_TRY(kiln_compiler_prepare(context->compiler, &job, &prepared));
    KILN_TRY(create(context, job.name, &prepared, module));
    (*module)->partial = job.partial;
    return KILN_OK;
}

static kiln_status require_whole(const kiln_module *module)
{
    if (module->partial)
        return kiln_invalid("%s is partial: only the module that kiln_module_link makes of it has "
                            "kernels",
                            module->name);
    return KILN_OK;
}

kiln_status kiln_module_register(kiln_context *context, const void *code, size_t bytes,
                                 const kiln_module_desc *desc, kiln_module **module)
{
    KILN_REQUIRE(module);
    KILN_REQUIRE(code);
    kiln_module_desc given;
    KILN_READ_DESC(given, desc);
    const char *name = given.name && *given.name ? given.name : "unnamed module";
    if (bytes == 0)
        return kiln_invalid("kiln_module_register: %s is empty: bytes is 0", name);
    if (given.language > KILN_LANGUAGE_CUDA)
        return kiln_invalid("kiln_module_register: %s: %u is not a kiln_language", name,
                            given.language);
    KILN_TRY(kiln_context_resolve(&context));

    kiln_options options;
    KILN_TRY(kiln_options_read(given.options, name, &options));
    kiln_prepare_job job = {
        .name = name,
        .language = given.language,
        .code = {(void *)code, bytes},
        .options = (const char *const *)options.arguments,
        .option_count = options.count,
        .partial = given.partial,
    };
    kiln_status status = kiln_module_prepare(context, job, module);
    if (status == KILN_OK)
        (*module)->source = kiln_source_keep(&job, &options);
    else
        kiln_options_clear(&options);
    if (status == KILN_ERROR_COMPILE && bytes == sizeof code)
        kiln_error_set("%s\nOnly %zu bytes were given: if that is sizeof a pointer, use strlen.",
                       kiln_error_message(), bytes);
    return status;
}

void kiln_module_retain(kiln_module *module)
{
    if (module && !module->embedded)
        kiln_ref(&module->refs);
}

void kiln_module_release(kiln_module *module)
{
    if (!module || module->embedded || kiln_context_inherited(module->context) ||
        !kiln_unref(&module->refs))
        return;
    kiln_context *context = module->context;
    destroy(module);
    kiln_context_release(context);
}

const char *kiln_module_kernel_name(const kiln_module *module, size_t index)
{
    return module && index < module->prepared.kernel_count ? module->prepared.kernels[index].name
                                                           : NULL;
}

static kiln_status no_such_kernel(const kiln_module *module, const char *name)
{
    char known[1024] = "";
    for (size_t i = 0; i < module->prepared.kernel_count && strlen(known) + 1 < sizeof known; i++)
        kiln_append(known, sizeof known, "%s%s", i ? ", " : "", module->prepared.kernels[i].name);
    return kiln_fail(KILN_ERROR_NOT_FOUND, "%s has no kernel \"%s\"; it has %s", module->name, name,
                     *known ? known : "none");
}

static kiln_kernel *find_kernel(kiln_module *module, const char *name)
{
    return bsearch(name, module->kernels, module->prepared.kernel_count, sizeof(kiln_kernel),
                   compare_name);
}

kiln_status kiln_module_kernel(kiln_module *module, const char *name, kiln_kernel **kernel)
{
    KILN_REQUIRE(module);
    KILN_REQUIRE(name);
    KILN_REQUIRE(kernel);
    KILN_TRY(require_whole(module));
    kiln_kernel *found = find_kernel(module, name);
    if (!found)
        found = find_kernel(module, kiln_kernel_name_in_full(&module->prepared, name));
    if (!found)
        return no_such_kernel(module, name);
    kiln_kernel_retain(found);
    *kernel = found;
    return KILN_OK;
}

kiln_status kiln_module_compile(kiln_module *module, const char *arch,
                                const kiln_compile_desc *desc, void **code, size_t *bytes)
{
    KILN_REQUIRE(module);
    KILN_REQUIRE(arch);
    KILN_REQUIRE(code);
    KILN_REQUIRE(bytes);
    KILN_TRY(require_whole(module));
    kiln_compile_desc options;
    KILN_READ_DESC(options, desc);
    kiln_context *context = module->context;
    KILN_TRY(kiln_context_resolve(&context));
    kiln_arch target;
    kiln_arch_error error;
    if (!kiln_arch_parse(arch, &target, &error))
        return kiln_invalid("kiln_module_compile: %s", error.text);
    KILN_TRY(kiln_context_admit(context, &target, NULL));
    if (options.kernel) {
        kiln_kernel *kernel = NULL;
        KILN_TRY(kiln_module_kernel(module, options.kernel, &kernel));
        options.kernel = kernel->info->name;
        kiln_kernel_release(kernel);
    }

    kiln_variant variant = {.flags = options.assembly ? KILN_VARIANT_ASSEMBLY : 0};
    kiln_binary binary = {0};
    KILN_TRY(kiln_compile(module, options.kernel, kiln_arch_print(&target).text, variant,
                          (kiln_bytes){0}, &binary));
    *code = binary.code.data;
    *bytes = binary.code.size;
    binary.code = (kiln_bytes){0};
    kiln_binary_clear(&binary);
    return KILN_OK;
}

void kiln_code_free(void *code)
{
    free(code);
}

/* ---- Embedded modules: a hash table that only grows, so that finding one needs no lock. */

static kiln_module *find_from(kiln_module *module, kiln_module_id id)
{
    while (module && memcmp(&module->id, &id, sizeof id) != 0)
        module = module->next_embedded;
    return module;
}

kiln_module *kiln_module_find(kiln_context *context, kiln_module_id id)
{
    return find_from(atomic_load(&context->embedded[id.words[0] % KILN_EMBEDDED_BUCKETS]), id);
}

kiln_module *kiln_module_adopt(kiln_module *module, kiln_module_id id)
{
    kiln_context *context = module->context;
    _Atomic(kiln_module *) *bucket = &context->embedded[id.words[0] % KILN_EMBEDDED_BUCKETS];
    module->embedded = true;
    module->id = id;
    module->next_embedded = atomic_load(bucket);
    kiln_module *earlier = NULL;
    while (!(earlier = find_from(module->next_embedded, id)) &&
           !atomic_compare_exchange_weak(bucket, &module->next_embedded, module)) {
    }
    kiln_context_release(context);
    if (!earlier)
        return module;
    destroy(module);
    return earlier;
}

void kiln_embedded_destroy(kiln_context *context)
{
    for (size_t i = 0; i < KILN_EMBEDDED_BUCKETS; i++)
        for (kiln_module *module = context->embedded[i], *next; module; module = next) {
            next = module->next_embedded;
            destroy(module);
        }
}
