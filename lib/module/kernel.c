#include "lib/module/module.h"

void kiln_kernel_retain(kiln_kernel *kernel)
{
    if (kernel)
        kiln_module_retain(kernel->module);
}

void kiln_kernel_release(kiln_kernel *kernel)
{
    if (kernel)
        kiln_module_release(kernel->module);
}

const char *kiln_kernel_name(const kiln_kernel *kernel)
{
    return kernel ? kernel->info->name : "";
}

/* Answers for the code that suits every launch. */
static kiln_status compiled_property(kiln_kernel *kernel, kiln_device *device, kiln_kernel_key key,
                                     uint64_t *value)
{
    KILN_TRY(kiln_device_resolve(kernel->module->context, &device));
    if (device->context != kernel->module->context)
        return kiln_invalid("kernel %s belongs to another context than %s; register its module in "
                            "the device's context",
                            kernel->info->name, device->selector);
    KILN_TRY(kiln_device_open(device));
    kiln_cached_program *cached = NULL;
    KILN_TRY(kiln_program_get(kernel, device, NULL, NULL, &cached));
    const kiln_entry *entry = cached->entry;
    uint32_t width = kiln_max(entry->vector_width, 1);
    if (key == KILN_KERNEL_LOCAL_BYTES) {
        *value = entry->local_bytes;
    } else if (key == KILN_KERNEL_PRIVATE_BYTES) {
        *value = kiln_divide_up(entry->private_bytes, width);
    } else if (key == KILN_KERNEL_VECTOR_WIDTH) {
        *value = width;
    } else {
        KILN_TRY(kiln_program_load(cached));
        *value = cached->program.max_group_size;
    }
    return KILN_OK;
}

kiln_status kiln_kernel_property(kiln_kernel *kernel, kiln_device *device, kiln_kernel_key key,
                                 uint64_t *value)
{
    KILN_REQUIRE(kernel);
    KILN_REQUIRE(value);
    if (key >= KILN_KERNEL_LOCAL_BYTES && key <= KILN_KERNEL_VECTOR_WIDTH)
        return compiled_property(kernel, device, key, value);

    const kiln_kernel_info *info = kernel->info;
    enum { FIRST = KILN_KERNEL_ARGUMENT_COUNT };
    const uint64_t values[] = {
        [KILN_KERNEL_ARGUMENT_COUNT - FIRST] = info->param_count,
        [KILN_KERNEL_USES_GROUP - FIRST] = (info->uses & KILN_USES_GROUP) != 0,
        [KILN_KERNEL_USES_BARRIER - FIRST] = (info->uses & KILN_USES_BARRIER) != 0,
        [KILN_KERNEL_USES_DOUBLE - FIRST] = (info->uses & KILN_USES_DOUBLE) != 0,
        [KILN_KERNEL_REQUIRED_LOCAL_SIZE_0 - FIRST] = info->required_local[0],
        [KILN_KERNEL_REQUIRED_LOCAL_SIZE_1 - FIRST] = info->required_local[1],
        [KILN_KERNEL_REQUIRED_LOCAL_SIZE_2 - FIRST] = info->required_local[2],
    };
    if (key < KILN_KERNEL_ARGUMENT_COUNT || key - FIRST >= sizeof values / sizeof *values)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "kiln_kernel_property: %u is not a kiln_kernel_key",
                         key);
    *value = values[key - FIRST];
    return KILN_OK;
}
