/* Launches kernels, and chooses the group for those that cannot see theirs.
 *
 * OpenCL wants the group to divide the range, which for a prime leaves groups of one. Where no
 * good group divides it, the range is rounded up, and a variant of the kernel skips the excess. */
#include "lib/opencl/opencl.h"

#include <string.h>

enum {
    GPU_GROUP = 256,
    CPU_GROUP = 1024,
    GOOD_GROUP = 64,
    GOOD_ROW = 32,
    GROUPS_PER_UNIT = 8,
};

typedef struct {
    size_t size[3];
} shape;

static size_t volume(shape group)
{
    return group.size[0] * group.size[1] * group.size[2];
}

/* Large enough to hide the cost of a group, and small enough that each unit gets several. */
static size_t wanted_volume(const kiln_device_info *device, const kiln_grid *grid, size_t limit)
{
    double items = (double)grid->global[0] * (double)grid->global[1] * (double)grid->global[2];
    size_t wanted = device->gpu ? GPU_GROUP : CPU_GROUP;
    while (wanted > GOOD_GROUP &&
           items < (double)(wanted * GROUPS_PER_UNIT * device->compute_units))
        wanted /= 4;
    return wanted < limit ? wanted : limit;
}

/* Powers of two only, since some runtimes compile a kernel again for each new shape. */
static shape choose_group(const kiln_device_info *device, const kiln_grid *grid, size_t limit,
                          bool must_divide)
{
    size_t wanted = wanted_volume(device, grid, limit);
    shape group = {{1, 1, 1}};
    for (unsigned i = 0; i < 3; i++) {
        size_t *size = &group.size[i];
        while (2 * volume(group) <= wanted && 2 * *size <= device->max_local_size[i] &&
               (must_divide ? grid->global[i] % (2 * *size) == 0 : *size < grid->global[i]))
            *size *= 2;
    }
    return group;
}

static bool divides_well(const kiln_device_info *device, const kiln_grid *grid, size_t limit)
{
    shape exact = choose_group(device, grid, limit, true);
    shape ideal = choose_group(device, grid, limit, false);
    return (exact.size[0] >= GOOD_ROW || exact.size[0] == ideal.size[0]) &&
           (volume(exact) >= GOOD_GROUP || volume(exact) == volume(ideal));
}

/* OpenCL limits the number of parameters too, and more tightly where their bytes are fewest. */
static bool has_room_for_sizes(const kiln_device_info *device, const kiln_kernel_info *info)
{
    uint32_t most = device->max_arg_bytes <= 1024 ? 128 : 255;
    return info->arg_bytes + 3 * sizeof(uint64_t) <= device->max_arg_bytes &&
           info->param_count + ((info->uses & KILN_USES_REPORT) != 0) + 3 <= most;
}

void kiln_opencl_specialise(const kiln_device *device, const kiln_kernel_info *info,
                            const kiln_grid *grid, const void *args, kiln_variant *variant)
{
    (void)args;
    const kiln_device_info *limits = kiln_device_get_info(device);
    if (!kiln_opencl_state(device)->takes_spirv_1_4)
        variant->flags |= KILN_VARIANT_SPIRV_1_0;
    if (grid && !grid->local[0] && !divides_well(limits, grid, limits->max_group_size) &&
        has_room_for_sizes(limits, info))
        variant->flags |= KILN_VARIANT_PADDED_RANGE;
}

static uint64_t local_offset(const kiln_command *command, const kiln_param *param)
{
    uint64_t offset;
    memcpy(&offset, (const char *)command->launch.args + param->offset, sizeof offset);
    return offset;
}

static uint64_t local_bytes(const kiln_command *command, const kiln_param *param)
{
    const kiln_kernel_info *info = command->launch.program->info;
    const kiln_param *end = info->params + info->param_count;
    const kiln_param *next = param + 1;
    while (next < end && next->kind != KILN_PARAM_LOCAL)
        next++;
    return (next < end ? local_offset(command, next) : command->launch.local_bytes) -
           local_offset(command, param);
}

static cl_int set_argument(const kiln_device *device, const kiln_command *command,
                           const kiln_param *param, cl_uint index)
{
    const kiln_opencl_program *built = command->launch.program->state;
    const char *value = (const char *)command->launch.args + param->offset;
    if (param->kind == KILN_PARAM_LOCAL)
        return kiln_cl.clSetKernelArg(built->kernel, index, local_bytes(command, param), NULL);
    if (param->kind == KILN_PARAM_VALUE)
        return kiln_cl.clSetKernelArg(built->kernel, index, param->bytes, value);
    void *pointer;
    memcpy((void *)&pointer, value, sizeof pointer);
    return kiln_opencl_set_pointer(kiln_opencl_state(device), built->kernel, index, pointer);
}

static kiln_status set_arguments(const kiln_device *device, const kiln_command *command)
{
    const kiln_kernel_info *info = command->launch.program->info;
    const kiln_opencl_program *built = command->launch.program->state;
    cl_uint index = 0;
    for (uint32_t i = 0; i < info->param_count; i++) {
        const kiln_param *param = &info->params[i];
        cl_int code = param->bytes ? set_argument(device, command, param, index++) : CL_SUCCESS;
        if (code != CL_SUCCESS)
            return kiln_opencl_fail(code, "cannot pass argument %u of kernel '%s' to %s", i + 1,
                                    info->name, kiln_device_name(device));
    }
    cl_int code = CL_SUCCESS;
    if (info->uses & KILN_USES_REPORT) {
        kiln_param report = {.kind = KILN_PARAM_POINTER,
                             .offset = info->arg_bytes - sizeof(void *)};
        code = set_argument(device, command, &report, index++);
    }
    for (unsigned i = 0; i < 3 && built->padded && !code; i++)
        code = kiln_cl.clSetKernelArg(built->kernel, index++, sizeof(uint64_t),
                                      &command->launch.grid.global[i]);
    if (built->indirect && kiln_opencl_state(device)->has_usm && !code)
        code = kiln_opencl_allow_indirect(kiln_opencl_state(device), built->kernel);
    if (code != CL_SUCCESS)
        return kiln_opencl_fail(code, "cannot prepare kernel '%s' on %s", info->name,
                                kiln_device_name(device));
    return KILN_OK;
}

static kiln_status enqueue(const kiln_opencl_order *order, const kiln_command *command)
{
    const kiln_program *program = command->launch.program;
    const kiln_opencl_program *built = program->state;
    const kiln_grid *grid = &command->launch.grid;
    shape group = {{grid->local[0], grid->local[1], grid->local[2]}};
    if (!grid->local[0])
        group = choose_group(kiln_device_get_info(order->device), grid, program->max_group_size,
                             !built->padded);
    size_t global[3];
    for (unsigned i = 0; i < 3; i++)
        global[i] = ((grid->global[i] - 1) / group.size[i] + 1) * group.size[i];

    cl_int code =
        kiln_cl.clEnqueueNDRangeKernel(order->queue, built->kernel, grid->dims, NULL, global,
                                       group.size, order->wait_count, order->waits, order->event);
    if (code != CL_SUCCESS)
        return kiln_opencl_fail(code,
                                "cannot launch kernel '%s' on %s in groups of %zu x %zu x %zu",
                                program->info->name, kiln_device_name(order->device), group.size[0],
                                group.size[1], group.size[2]);
    return KILN_OK;
}

kiln_status kiln_opencl_launch(const kiln_opencl_order *order, const kiln_command *command)
{
    kiln_opencl_program *built = command->launch.program->state;
    pthread_mutex_lock(&built->lock);
    kiln_status status = set_arguments(order->device, command);
    if (status == KILN_OK)
        status = built->indirect && !kiln_opencl_state(order->device)->has_usm
                     ? kiln_opencl_svm_launch(order, command, enqueue)
                     : enqueue(order, command);
    pthread_mutex_unlock(&built->lock);
    return status;
}
