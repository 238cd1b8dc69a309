#include "lib/device/rehearsal.h"

#include "common/cpu_abi.h"
#include "common/gpu_abi.h"
#include "lib/context/context.h"
#include "lib/context/log.h"
#include "lib/cpu/parts.h"

#include <stdlib.h>
#include <string.h>

enum { NVIDIA_MAX_DEPTH = 64 };

bool kiln_rehearsal_allowed(const kiln_context *context)
{
    const kiln_arch_list *archs = &context->settings.archs;
    if (!context->settings.unsupported_arch)
        return false;
    const kiln_arch host = {.processor = kiln_processor_find("cpu")};
    for (size_t i = 0; i < archs->count; i++)
        if (kiln_arch_runs_on(&archs->items[i], &host))
            return false;
    return true;
}

kiln_device_info kiln_rehearsal_describe(const kiln_arch *arch, const kiln_device_info *host)
{
    const kiln_processor *target = arch->processor;
    kiln_device_info info = {
        .arch = *arch,
        .rehearsal = true,
        .has_double = true,
        .compute_units = host->compute_units,
        .memory_bytes = host->memory_bytes,
        .gpu = target->family != KILN_FAMILY_CPU,
        .subgroup_size = target->subgroup_size,
        .max_group_size = target->max_group_size,
        .max_arg_bytes = target->max_arg_bytes,
        .max_local_bytes = target->max_local_bytes,
        .max_private_bytes = host->max_private_bytes,
    };
    memcpy(info.platform, host->platform, sizeof info.platform);
    kiln_append(info.name, sizeof info.name, "rehearsal of %s on %s", kiln_arch_print(arch).text,
                host->name);
    for (unsigned dim = 0; dim < 3; dim++)
        info.max_local_size[dim] = target->max_group_size;
    if (target->family == KILN_FAMILY_NVIDIA)
        info.max_local_size[2] = NVIDIA_MAX_DEPTH;
    if (target->family == KILN_FAMILY_NVIDIA || target->family == KILN_FAMILY_AMD)
        info.max_arg_bytes -= sizeof(kiln_gpu_range);
    if (target->family == KILN_FAMILY_CPU) {
        info.subgroup_size = host->subgroup_size;
        info.max_local_bytes = host->max_local_bytes;
    }
    return info;
}

void kiln_rehearsal_announce(const kiln_device *device)
{
    kiln_context *context = device->context;
    if (atomic_exchange(&context->announced_rehearsal, true))
        return;
    char *list = kiln_arch_print_list(&context->settings.archs);
    kiln_log(context, KILN_LOG_WARN,
             "this is a rehearsal, as KILN_UNSUPPORTED_ARCH allows: kernels are compiled for %s, "
             "but run on the CPU",
             list ? list : device->arch_name.text);
    free(list);
}

void kiln_rehearsal_specialise(const kiln_device *device, kiln_variant *variant)
{
    variant->flags |= (uint32_t)(device->arch.processor - kiln_processors)
                      << KILN_VARIANT_REHEARSED_SHIFT;
    variant->subgroup_size = device->info.subgroup_size;
}

kiln_variant kiln_rehearsal_real_variant(kiln_variant variant)
{
    variant.flags &= KILN_VARIANT_SMALL_RANGE;
    variant.vector_width = 0;
    return variant;
}

/* The error text is the end of a sentence about the argument. */
static kiln_status check_pointer(const kiln_device *device, const char *pointer)
{
    kiln_allocation found;
    if (!pointer)
        return KILN_OK;
    if (kiln_allocation_find(device->context, pointer, &found) ||
        kiln_allocation_find(device->context, pointer - 1, &found)) {
        if (found.kind == KILN_MEMORY_DEVICE && found.device != device)
            return kiln_invalid("is device memory of %s, which %s cannot reach; move the data "
                                "with kiln_copy, or use kiln_malloc_shared",
                                found.device->selector, device->selector);
        return KILN_OK;
    }
    /* Device memory at an offset, which the kernel's indices may make up for. */
    if (kiln_cpu_reveal(pointer) != pointer)
        return KILN_OK;
    return kiln_invalid("is plain host memory (%p), which %s (%s) cannot reach; allocate it with "
                        "kiln_malloc_device, kiln_malloc_shared or kiln_malloc_host",
                        (const void *)pointer, device->selector, device->arch_name.text);
}

kiln_status kiln_rehearsal_check_pointers(const kiln_device *device, const kiln_kernel_info *kernel,
                                          const char *args)
{
    for (uint32_t i = 0; i < kernel->param_count && device->info.gpu; i++) {
        const kiln_param *param = &kernel->params[i];
        const char *pointer = NULL;
        if (param->kind == KILN_PARAM_POINTER)
            memcpy((void *)&pointer, args + param->offset, sizeof pointer);
        if (check_pointer(device, pointer) != KILN_OK)
            return kiln_invalid("kernel %s: argument %u%s%s%s %s", kernel->name, i,
                                *param->name ? " (" : "", param->name, *param->name ? ")" : "",
                                kiln_error_message());
    }
    return KILN_OK;
}

/* ---- The driver */

static kiln_status open_device(kiln_device *device)
{
    kiln_device *cpu = NULL;
    KILN_TRY(kiln_device_host(device->context, &cpu));
    device->info.state = cpu;
    return KILN_OK;
}

static void close_device(kiln_device *device)
{
    (void)device;
}

static void specialise(const kiln_device *device, const kiln_kernel_info *info,
                       const kiln_grid *grid, const void *args, kiln_variant *variant)
{
    kiln_cpu_driver.specialise(device->info.state, info, grid, args, variant);
}

static kiln_status submit(kiln_device *device, void *stream, kiln_command *command)
{
    return kiln_cpu_driver.submit(device->info.state, stream, command);
}

const kiln_driver kiln_rehearsal_driver = {
    .name = "rehearsal",
    .open = open_device,
    .close = close_device,
    .allocate = kiln_cpu_allocate,
    .deallocate = kiln_cpu_deallocate,
    .specialise = specialise,
    .load = kiln_cpu_load,
    .unload = kiln_cpu_unload,
    .submit = submit,
};
