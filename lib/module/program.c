#include "common/dimensions.h"
#include "lib/context/log.h"
#include "lib/device/rehearsal.h"
#include "lib/launch/report.h"
#include "lib/module/module.h"

#include <stdlib.h>
#include <string.h>

/* Per kernel and device. A program that keeps changing its local size stops compiling here. As
 * many again may have constants, of which the last few get only those that have never changed. */
enum { MAX_VARIANTS = 16, MAX_CHANGING = 12 };

kiln_status kiln_compile(const kiln_module *module, const char *kernel, const char *arch,
                         kiln_variant variant, kiln_bytes constants, kiln_binary *binary)
{
    kiln_compile_job job = {
        .name = module->name,
        .bitcode = module->prepared.bitcode,
        .kernel = kernel,
        .arch = arch,
        .variant = variant,
        .constants = constants,
        .dump_dir = module->context->settings.dump_dir,
    };
    return kiln_compiler_compile(module->context->compiler, &job, binary);
}

static kiln_variant variant_for(const kiln_kernel *kernel, const kiln_device *device,
                                const kiln_command *launch)
{
    kiln_variant variant = {0};
    if (device->driver->specialise)
        device->driver->specialise(device, kernel->info, launch ? &launch->launch.grid : NULL,
                                   launch ? launch->launch.args : NULL, &variant);
    if (device->info.rehearsal)
        kiln_rehearsal_specialise(device, &variant);
    return variant;
}

/* Every variant must have these flags, even the one that assumes nothing. */
static uint32_t dimension_flags(const kiln_kernel *kernel, const kiln_command *launch)
{
    if (!(kernel->info->uses & KILN_USES_DIMENSIONS) || !launch)
        return 0;
    const kiln_grid *grid = &launch->launch.grid;
    bool flat = grid->dims > 1 && grid->global[grid->dims - 1] == 1;
    return flat ? grid->dims << KILN_VARIANT_DIMENSIONS_SHIFT : 0;
}

/* What a program is compiled for. */
typedef struct {
    kiln_variant variant;
    kiln_constants constants;
} key;

static bool has_key(const kiln_cached_program *cached, const key *wanted)
{
    size_t size = wanted->constants.size;
    return memcmp(&cached->program.variant, &wanted->variant, sizeof wanted->variant) == 0 &&
           cached->constants.size == size &&
           (size == 0 || memcmp(cached->constants.data, wanted->constants.records, size) == 0);
}

/* Those with constants and those without are counted apart. */
static kiln_cached_program *find(const kiln_kernel *kernel, const kiln_device *device,
                                 const key *wanted, unsigned *others)
{
    *others = 0;
    for (kiln_cached_program *cached = atomic_load(&kernel->programs); cached;
         cached = cached->next) {
        if (cached->device != device)
            continue;
        if (has_key(cached, wanted))
            return cached;
        *others += (cached->constants.size > 0) == (wanted->constants.size > 0);
    }
    return NULL;
}

/* Gives NULL, and what to compile, if nothing suits. Leaves no constants once it gives up. */
static kiln_cached_program *find_with_constants(const kiln_kernel *kernel,
                                                const kiln_device *device, key *wanted)
{
    unsigned others = 0;
    kiln_cached_program *cached = find(kernel, device, wanted, &others);
    if (cached || others < MAX_CHANGING)
        return cached;
    for (cached = atomic_load(&kernel->programs); cached; cached = cached->next)
        if (cached->device == device && cached->constants.size > 0)
            kiln_constants_intersect(&wanted->constants, cached->constants);
    cached = find(kernel, device, wanted, &others);
    if (!cached && others >= MAX_VARIANTS)
        wanted->constants.size = 0;
    return cached;
}

/* Gives NULL, and what to compile, if nothing suits. */
static kiln_cached_program *look_up(const kiln_kernel *kernel, const kiln_device *device,
                                    const kiln_command *launch, const kiln_arg *args, key *wanted)
{
    wanted->variant = variant_for(kernel, device, launch);
    wanted->variant.flags |= dimension_flags(kernel, launch);
    wanted->constants.size = 0;
    if (args)
        kiln_constants_gather(kernel->info, args, &wanted->constants);
    kiln_cached_program *cached = NULL;
    if (wanted->constants.size > 0)
        cached = find_with_constants(kernel, device, wanted);
    if (cached || wanted->constants.size > 0)
        return cached;

    unsigned others = 0;
    cached = find(kernel, device, wanted, &others);
    if (cached || others < MAX_VARIANTS)
        return cached;
    wanted->variant = variant_for(kernel, device, NULL);
    wanted->variant.flags |= dimension_flags(kernel, launch);
    return find(kernel, device, wanted, &others);
}

static kiln_status compile(const kiln_kernel *kernel, kiln_cached_program *made)
{
    const char *name = kernel->info->name, *arch = made->device->arch_name.text;
    kiln_variant variant = made->program.variant;
    bool rehearsal = made->device->info.rehearsal;
    if (rehearsal)
        KILN_TRY(kiln_compile(kernel->module, name, arch, kiln_rehearsal_real_variant(variant),
                              made->constants, &made->rehearsed));
    KILN_TRY(kiln_compile(kernel->module, name, rehearsal ? "cpu" : arch, variant, made->constants,
                          &made->binary));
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
    free(cached->constants.data);
    pthread_mutex_destroy(&cached->load_lock);
    free(cached);
}

static kiln_status add(kiln_kernel *kernel, kiln_device *device, const key *wanted,
                       kiln_cached_program **program)
{
    kiln_variant variant = wanted->variant;
    size_t size = wanted->constants.size;
    const uint32_t *local = variant.local_size;
    kiln_log(device->context, KILN_LOG_DEBUG,
             "kernel %s needs a variant for %s: local size %ux%ux%u, flags %#x%s",
             kernel->info->name, device->selector, local[0], local[1], local[2], variant.flags,
             size ? ", with constants" : "");
    KILN_TRY(kiln_reports_reserve(device, kernel->info));
    kiln_cached_program *made = malloc(sizeof *made);
    void *records = size ? malloc(size) : NULL;
    if (!made || (size && !records)) {
        free(made);
        free(records);
        return kiln_no_memory("a kernel's code");
    }
    *made = (kiln_cached_program){
        .program = {.info = kernel->info,
                    .variant = variant,
                    .max_group_size = device->info.max_group_size},
        .device = device,
        .constants = {size ? memcpy(records, wanted->constants.records, size) : NULL, size},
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

kiln_status kiln_program_get(kiln_kernel *kernel, kiln_device *device, const kiln_command *launch,
                             const kiln_arg *args, kiln_cached_program **program)
{
    key wanted;
    *program = look_up(kernel, device, launch, args, &wanted);
    if (*program)
        return KILN_OK;
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&kernel->compile_lock);
    *program = look_up(kernel, device, launch, args, &wanted);
    if (!*program)
        status = add(kernel, device, &wanted, program);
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
