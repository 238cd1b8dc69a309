/* Hands SPIR-V to a device's own compiler, after checking that the device has what it needs. */
#include "lib/opencl/opencl.h"
#include "lib/opencl/spirv.h"

#include <stdlib.h>
#include <string.h>

kiln_status kiln_opencl_refuse(const kiln_device *device, const kiln_program *program,
                               const char *feature)
{
    return kiln_fail(KILN_ERROR_COMPILE,
                     "kernel '%s' uses %s, which %s does not have; do without, or choose "
                     "another device with KILN_DEVICE",
                     program->info->name, feature, kiln_device_name(device));
}

/* Given the first four words of an instruction. */
static const char *missing_feature(const kiln_device *device, const uint32_t *words)
{
    const kiln_opencl_device *state = kiln_opencl_state(device);
    unsigned opcode = kiln_spirv_opcode(words[0]);
    if (opcode == SPIRV_OP_VARIABLE && words[3] == SPIRV_STORAGE_CROSS_WORKGROUP &&
        !state->has_global_variables)
        return "tables in global memory (ones that are large, hold pointers or are pointed at)";
    if (opcode != SPIRV_OP_CAPABILITY)
        return NULL;
    if (words[1] == SPIRV_CAPABILITY_FLOAT64 && !kiln_device_get_info(device)->has_double)
        return "double";
    if (words[1] == SPIRV_CAPABILITY_INT64_ATOMICS && !state->has_long_atomics)
        return "64-bit atomics";
    if (words[1] == SPIRV_CAPABILITY_GENERIC_POINTER && !state->has_generic_pointers)
        return "generic pointers (ones that may point to more than one kind of memory)";
    return NULL;
}

static kiln_status inspect(const kiln_device *device, const kiln_program *program, bool *indirect)
{
    if (program->info->uses & KILN_USES_REPORT && !kiln_opencl_state(device)->has_host_atomics)
        return kiln_opencl_refuse(device, program,
                                  "atomics on host memory (for printf, assert or a trap)");
    const char *code = program->code.data;
    uint32_t words[4];
    for (size_t at = SPIRV_HEADER_WORDS * sizeof *words; at + sizeof words <= program->code.size;) {
        memcpy(words, code + at, sizeof words);
        const char *missing = missing_feature(device, words);
        if (missing)
            return kiln_opencl_refuse(device, program, missing);
        *indirect |= kiln_spirv_opcode(words[0]) == SPIRV_OP_CONVERT_U_TO_PTR;
        at += kiln_spirv_length(words[0]) * sizeof *words;
    }
    return KILN_OK;
}

static void append_build_log(const kiln_opencl_device *device, cl_program program)
{
    size_t bytes = 0;
    kiln_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        kiln_cl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    if (log && *log)
        kiln_error_set("%s\n%s", kiln_error_message(), log);
    free(log);
}

static cl_int build(const kiln_opencl_device *device, const kiln_program *program,
                    kiln_bytes module, kiln_opencl_program *built)
{
    cl_int code;
    built->program = device->create_program(device->context, module.data, module.size, &code);
    if (!built->program)
        return code;
    const char *options = device->rounds_division ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
    code = kiln_cl.clBuildProgram(built->program, 1, &device->id, options, NULL, NULL);
    if (code == CL_SUCCESS)
        built->kernel = kiln_cl.clCreateKernel(built->program, program->entry->symbol, &code);
    return code;
}

static cl_int read_properties(const kiln_opencl_device *device, kiln_program *program,
                              kiln_opencl_program *built)
{
    size_t group_size;
    cl_uint extra_args;
    cl_int code = kiln_cl.clGetKernelWorkGroupInfo(
        built->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof group_size, &group_size, NULL);
    if (code == CL_SUCCESS)
        code = kiln_cl.clGetKernelInfo(built->kernel, CL_KERNEL_NUM_ARGS, sizeof extra_args,
                                       &extra_args, NULL);
    if (code != CL_SUCCESS)
        return code;
    if (group_size < program->max_group_size)
        program->max_group_size = group_size;
    for (uint32_t i = 0; i < program->info->param_count; i++)
        extra_args -= program->info->params[i].bytes != 0;
    extra_args -= (program->info->uses & KILN_USES_REPORT) != 0;
    built->padded = extra_args;
    return CL_SUCCESS;
}

/* PoCL keeps a group's private memory on the stack of a thread, whether or not it fits. */
static void fit_groups_on_stack(kiln_program *program)
{
    pthread_attr_t defaults;
    size_t stack_bytes = 0;
    if (!program->entry->private_bytes || pthread_attr_init(&defaults) != 0)
        return;
    pthread_attr_getstacksize(&defaults, &stack_bytes);
    pthread_attr_destroy(&defaults);
    uint64_t items = stack_bytes / 4 * 3 / program->entry->private_bytes;
    if (items < program->max_group_size)
        program->max_group_size = items ? items : 1;
}

static void release(kiln_opencl_program *built)
{
    if (built->kernel)
        kiln_cl.clReleaseKernel(built->kernel);
    if (built->program)
        kiln_cl.clReleaseProgram(built->program);
    free(built);
}

static kiln_status load(kiln_device *device, kiln_program *program, kiln_bytes module)
{
    bool indirect = false;
    KILN_TRY(inspect(device, program, &indirect));
    kiln_opencl_program *built = malloc(sizeof *built);
    if (!built)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory to load kernel '%s'",
                         program->info->name);
    *built = (kiln_opencl_program){.lock = PTHREAD_MUTEX_INITIALIZER, .indirect = indirect};

    const kiln_opencl_device *state = kiln_opencl_state(device);
    cl_int code = build(state, program, module, built);
    if (code == CL_SUCCESS)
        code = read_properties(state, program, built);
    if (code == CL_SUCCESS) {
        if (!kiln_device_get_info(device)->gpu)
            fit_groups_on_stack(program);
        program->state = built;
        return KILN_OK;
    }
    kiln_status status = kiln_opencl_fail(code, "cannot build kernel '%s' for %s",
                                          program->info->name, kiln_device_name(device));
    if (built->program)
        append_build_log(state, built->program);
    release(built);
    return status == KILN_ERROR_INVALID_ARGUMENT ? KILN_ERROR_COMPILE : status;
}

kiln_status kiln_opencl_load(kiln_device *device, kiln_program *program)
{
    KILN_TRY(kiln_opencl_hold_exit(true));
    kiln_bytes module = {0};
    kiln_status status = kiln_opencl_fit_atomics(device, program, &module);
    if (status == KILN_OK)
        status = kiln_opencl_avoid_faults(device, program, module);
    if (status == KILN_OK)
        status = load(device, program, module);
    free(module.data);
    kiln_opencl_allow_exit();
    return status;
}

void kiln_opencl_unload(kiln_device *device, kiln_program *program)
{
    (void)device;
    release(program->state);
}
