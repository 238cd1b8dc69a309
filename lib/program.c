#include "lib/log.h"
#include "lib/module.h"
#include "lib/rehearsal.h"
#include "lib/report.h"

#include <stdlib.h>
#include <string.h>

/* Per kernel and device. A program that keeps changing its local size stops compiling here. */
enum { MAX_VARIANTS = 16 };

kiln_status kiln_compile(const kiln_module *module, const char *kernel, const char *arch,
                         kiln_variant variant, kiln_binary *binary)
{
    kiln_compile_job job = {
        .name = module->name,
        .bitcode = module->prepared.bitcode,
        .kernel = kernel,
        .arch = arch,
        .variant = variant,
        .dump_dir = module->context->settings.dump_dir,
    };
    return kiln_compiler_compile(module->context->compiler, &job, binary);
}

static kiln_variant variant_for(const kiln_kernel *kernel, const kiln_device *device,
                                const kiln_grid *grid)
{
    kiln_variant variant = {0};
    if (device->driver->specialise)
        device->driver->specialise(device, kernel->info, grid, &variant);
    if (device->info.rehearsal)
        kiln_rehearsal_specialise(device, &variant);
    return variant;
}

static kiln_cached_program *find(const kiln_kernel *kernel, const kiln_device *device,
                                 const kiln_variant *variant, unsigned *others)
{
    *others = 0;
    for (kiln_cached_program *cached = atomic_load(&kernel->programs); cached;
         cached = cached->next) {
        if (cached->device != device)
            continue;
        if (memcmp(&cached->program.variant, variant, sizeof *variant) == 0)
            return cached;
        ++*others;
    }
    return NULL;
}

/* Gives NULL, and the variant to compile, if nothing suits. */
static kiln_cached_program *look_up(const kiln_kernel *kernel, const kiln_device *device,
                                    const kiln_grid *grid, kiln_variant *variant)
{
    unsigned others = 0;
    *variant = variant_for(kernel, device, grid);
    kiln_cached_program *cached = find(kernel, device, variant, &others);
    if (cached || others < MAX_VARIANTS)
        return cached;
    *variant = variant_for(kernel, device, NULL);
    return find(kernel, device, variant, &others);
}

static kiln_status compile(const kiln_kernel *kernel, kiln_cached_program *made)
{
    const char *name = kernel->info->name, *arch = made->device->arch_name.text;
    kiln_variant variant = made->program.variant;
    bool rehearsal = made->device->info.rehearsal;
    if (rehearsal)
        KILN_TRY(kiln_compile(kernel->module, name, arch, kiln_rehearsal_real_variant(variant),
                              &made->rehearsed));
    KILN_TRY(kiln_compile(kernel->module, name, rehearsal ? "cpu" : arch, variant, &made->binary));
    made->program.entry = made->binary.entries;
    made->program.code = made->binary.code;
    made->entry = rehearsal ? made->rehearsed.entries : made->binary.entries;
    return KILN_OK;
}

static void destroy(kiln_cached_program *cached)
{
    if (cached->loaded)
        cached->device->driver->unload(cached->device, &cached->program);
    kiln_binary_clear(&cached->binary);
    kiln_binary_clear(&cached->rehearsed);
    pthread_mutex_destroy(&cached->load_lock);
    free(cached);
}

static kiln_status add(kiln_kernel *kernel, kiln_device *device, kiln_variant variant,
                       kiln_cached_program **program)
{
    const uint32_t *local = variant.local_size;
    kiln_log(device->context, KILN_LOG_DEBUG,
             "kernel %s needs a variant for %s: local size %ux%ux%u, flags %#x", kernel->info->name,
             device->selector, local[0], local[1], local[2], variant.flags);
    KILN_TRY(kiln_reports_reserve(device, kernel->info));
    kiln_cached_program *made = malloc(sizeof *made);
    if (!made)
        return kiln_no_memory("a kernel's code");
    *made = (kiln_cached_program){
        .program = {.info = kernel->info,
                    .variant = variant,
                    .max_group_size = device->info.max_group_size},
        .device = device,
        .load_lock = PTHREAD_MUTEX_INITIALIZER,
        .next = atomic_load(&kernel->programs),
    };
    kiln_status status = compile(kernel, made);
    if (status != KILN_OK) {
        destroy(made);
        return status;
    }
    atomic_store(&kernel->programs, made);
    *program = made;
    return KILN_OK;
}

kiln_status kiln_program_get(kiln_kernel *kernel, kiln_device *device, const kiln_grid *grid,
                             kiln_cached_program **program)
{
    kiln_variant variant;
    *program = look_up(kernel, device, grid, &variant);
    if (*program)
        return KILN_OK;
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&kernel->compile_lock);
    *program = look_up(kernel, device, grid, &variant);
    if (!*program)
        status = add(kernel, device, variant, program);
    pthread_mutex_unlock(&kernel->compile_lock);
    return status;
}

kiln_status kiln_program_load(kiln_cached_program *program)
{
    if (atomic_load(&program->loaded))
        return KILN_OK;
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&program->load_lock);
    if (!atomic_load(&program->loaded))
        status = program->device->driver->load(program->device, &program->program);
    atomic_store(&program->loaded, status == KILN_OK);
    pthread_mutex_unlock(&program->load_lock);
    return status;
}

void kiln_programs_destroy(kiln_kernel *kernel)
{
    for (kiln_cached_program *cached = kernel->programs, *next; cached; cached = next) {
        next = cached->next;
        destroy(cached);
    }
}
