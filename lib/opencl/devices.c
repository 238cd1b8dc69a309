/* Finds the OpenCL devices that can run Kiln's code, and says why the others cannot. */
#include "lib/context/log.h"
#include "lib/opencl/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED = 64 }; /* platforms, and devices of one platform */

typedef struct {
    kiln_context *context;
    unsigned found;
    char reasons[KILN_ERROR_BYTES / 2]; /* for what was skipped */
} search;

/* Set if a query has failed for want of memory, when its answer would describe another device.
 * Like all of a search, it is under the discovery's lock. */
static bool starved;

static bool ask(cl_device_id id, cl_device_info property, size_t room, void *value, size_t *bytes)
{
    cl_int code = kiln_cl.clGetDeviceInfo(id, property, room, value, bytes);
    starved |= code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES;
    return code == CL_SUCCESS;
}

/* Any property that is a number or a set of bits, on a little-endian host. 0 if it is unknown. */
static uint64_t number(cl_device_id id, cl_device_info property)
{
    uint64_t value = 0;
    return ask(id, property, sizeof value, &value, NULL) ? value : 0;
}

/* From malloc. NULL if the property is unknown. */
static char *text(cl_device_id id, cl_device_info property)
{
    size_t bytes = 0;
    if (!ask(id, property, 0, NULL, &bytes))
        return NULL;
    char *value = calloc(bytes + 1, 1);
    starved |= !value;
    if (value)
        ask(id, property, bytes, value, NULL);
    return value;
}

/* Whether a property that is a list of words has this one. */
static bool lists(cl_device_id id, cl_device_info property, const char *word)
{
    char *list = text(id, property);
    char *rest = list;
    const char *item;
    while ((item = strsep(&rest, " ")) && strcmp(item, word) != 0)
        continue;
    free(list);
    return item;
}

static bool has_extension(cl_device_id id, const char *name)
{
    return lists(id, CL_DEVICE_EXTENSIONS, name);
}

static bool bind_usm(kiln_opencl_device *device)
{
    bool complete = true;
#define BIND(name)                                                                            \
    device->name = kiln_cl.clGetExtensionFunctionAddressForPlatform(device->platform, #name); \
    complete &= device->name != NULL;
    KILN_OPENCL_USM_SYMBOLS(BIND)
    device->migrate = kiln_cl.clGetExtensionFunctionAddressForPlatform(device->platform,
                                                                       "clEnqueueMigrateMemINTEL");
    return complete;
}

static kiln_status choose_memory(kiln_opencl_device *device)
{
    cl_device_id id = device->id;
    device->has_usm = has_extension(id, "cl_intel_unified_shared_memory") && bind_usm(device);
    if (device->has_usm) {
        uint64_t host = number(id, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL);
        device->has_host_memory = host;
        device->has_host_atomics = host & CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
        device->has_shared_memory =
            number(id, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
        return KILN_OK;
    }
    cl_device_svm_capabilities svm = number(id, CL_DEVICE_SVM_CAPABILITIES);
    device->has_host_memory = svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    device->has_shared_memory = device->has_host_memory;
    device->has_host_atomics = device->has_host_memory;
    device->has_svm_atomics = svm & CL_DEVICE_SVM_ATOMICS;
    if (!(svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return kiln_fail(KILN_ERROR_NOT_FOUND, "it has neither unified shared memory nor SVM");
    return KILN_OK;
}

static kiln_status choose_code(kiln_opencl_device *device)
{
    cl_device_id id = device->id;
    device->takes_spirv_1_4 = lists(id, CL_DEVICE_IL_VERSION, "SPIR-V_1.4");
    /* Whatever takes a later version takes 1.0 too, though not every runtime lists it. */
    char *versions = text(id, CL_DEVICE_IL_VERSION);
    bool takes_spirv = versions && strstr(versions, "SPIR-V_1.");
    free(versions);
    if (!takes_spirv)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "it does not take SPIR-V");
    if (number(id, CL_DEVICE_ADDRESS_BITS) != 64 || !number(id, CL_DEVICE_ENDIAN_LITTLE))
        return kiln_fail(KILN_ERROR_NOT_FOUND, "it is not a 64-bit little-endian device");
    if (lists(id, CL_DEVICE_PROFILE, "EMBEDDED_PROFILE") && !has_extension(id, "cles_khr_int64"))
        return kiln_fail(KILN_ERROR_NOT_FOUND, "it has no 64-bit integers");

    /* Before OpenCL 2.1 there is only the extension's entry point. */
    if (has_extension(id, "cl_khr_il_program"))
        device->create_program = kiln_cl.clGetExtensionFunctionAddressForPlatform(
            device->platform, "clCreateProgramWithILKHR");
    if (!device->create_program)
        device->create_program = kiln_cl.clCreateProgramWithIL;
    return KILN_OK;
}

static void read_features(kiln_opencl_device *device)
{
    cl_device_id id = device->id;
    device->rounds_division =
        number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    device->has_long_atomics = has_extension(id, "cl_khr_int64_base_atomics") ||
                               has_extension(id, "cl_khr_int64_extended_atomics");
    device->has_out_of_order =
        number(id, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    device->has_global_variables = number(id, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);

    /* Only from OpenCL 3 are there queries for these. OpenCL 2 demands them all. */
    char *version = text(id, CL_DEVICE_VERSION);
    if (version && strstr(version, "OpenCL 1.") == version) {
        device->atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED;
        device->fences = CL_DEVICE_ATOMIC_ORDER_SEQ_CST;
    } else if (version && strstr(version, "OpenCL 2.") == version) {
        device->has_generic_pointers = true;
        device->atomics = device->fences = CL_ULONG_MAX;
    } else {
        device->has_generic_pointers = number(id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT);
        device->atomics = number(id, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES);
        device->fences = number(id, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES);
    }
    free(version);
}

/* Devices differ in how they cut a group of several rows into sub-groups. */
static bool has_warps(const kiln_opencl_device *device)
{
    size_t sizes[MAX_LISTED] = {0};
    kiln_cl.clGetDeviceInfo(device->id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL);
    bool listed = false;
    for (unsigned i = 0; i < MAX_LISTED; i++)
        listed |= sizes[i] == KILN_WARP;
    return listed && device->takes_spirv_1_4 &&
           has_extension(device->id, "cl_khr_subgroup_ballot") &&
           has_extension(device->id, "cl_khr_subgroup_shuffle");
}

static uint32_t at_most(uint64_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

static void read_limits(cl_device_id id, kiln_device_info *info)
{
    kiln_arch_parse("spirv64", &info->arch, &(kiln_arch_error){0});
    const kiln_processor *target = info->arch.processor;
    info->gpu = !(number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU);
    info->has_double = number(id, CL_DEVICE_DOUBLE_FP_CONFIG);
    info->compute_units = number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->subgroup_size = target->subgroup_size;
    info->max_group_size =
        at_most(number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE), target->max_group_size);
    info->max_arg_bytes = at_most(number(id, CL_DEVICE_MAX_PARAMETER_SIZE), target->max_arg_bytes);
    info->max_local_bytes = at_most(number(id, CL_DEVICE_LOCAL_MEM_SIZE), target->max_local_bytes);
    info->memory_bytes = number(id, CL_DEVICE_GLOBAL_MEM_SIZE);

    size_t sizes[MAX_LISTED] = {1, 1, 1};
    ask(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    for (unsigned i = 0; i < 3; i++)
        info->max_local_size[i] = at_most(sizes[i], info->max_group_size);
}

static kiln_opencl_fault known_fault(const kiln_device_info *info)
{
    if (info->gpu)
        return KILN_OPENCL_NO_FAULT;
    if (strstr(info->platform, "Portable Computing Language 7.") == info->platform)
        return KILN_OPENCL_RELOADS_VALUES;
    return strstr(info->platform, "Intel(R) OpenCL") == info->platform
               ? KILN_OPENCL_MISHANDLES_ARRAYS
               : KILN_OPENCL_NO_FAULT;
}

static kiln_status examine(kiln_opencl_device *device, kiln_device_info *info)
{
    cl_device_id id = device->id;
    if (!number(id, CL_DEVICE_AVAILABLE) || !number(id, CL_DEVICE_COMPILER_AVAILABLE))
        return kiln_fail(KILN_ERROR_NOT_FOUND, "it or its compiler is not available");
    KILN_TRY(choose_code(device));
    KILN_TRY(choose_memory(device));
    read_features(device);
    read_limits(id, info);
    device->fault = known_fault(info);
    info->warps = has_warps(device) ? KILN_WARPS_WITHIN_ROWS : KILN_WARPS_NONE;
    return KILN_OK;
}

static kiln_status add_device(kiln_context *context, cl_platform_id platform, cl_device_id id,
                              kiln_device_info *info)
{
    kiln_opencl_device found = {.platform = platform, .id = id};
    starved = false;
    kiln_status status = examine(&found, info);
    if (status != KILN_OK && !starved)
        return status;

    kiln_opencl_device *device = starved ? NULL : malloc(sizeof *device);
    if (!device)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "the host is out of memory");
    *device = found;
    kiln_opencl_svm_init(&device->svm);
    info->state = device;
    status = kiln_device_add(context, &kiln_opencl_driver, info);
    if (status != KILN_OK)
        free(device);
    return status;
}

/* The reason is this thread's error text. */
static void skip(search *self, const char *name)
{
    kiln_log(self->context, KILN_LOG_INFO, "opencl: skipping %s: %s", name, kiln_error_message());
    size_t used = strlen(self->reasons);
    snprintf(self->reasons + used, sizeof self->reasons - used, "%s%s: %s", used ? "; " : "", name,
             kiln_error_message());
}

static void search_platform(search *self, cl_platform_id platform)
{
    char name[100] = "an unnamed platform";
    kiln_cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    cl_device_id ids[MAX_LISTED];
    cl_uint count = 0;
    cl_int code = kiln_cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, ids, &count);
    if (code != CL_SUCCESS) {
        kiln_opencl_fail(code, "it lists no device");
        skip(self, name);
        return;
    }
    for (cl_uint i = 0; i < count && i < MAX_LISTED; i++) {
        kiln_device_info info = {.name = "an unnamed device"};
        char version[100] = "";
        kiln_cl.clGetDeviceInfo(ids[i], CL_DEVICE_NAME, sizeof info.name, info.name, NULL);
        kiln_cl.clGetDeviceInfo(ids[i], CL_DRIVER_VERSION, sizeof version, version, NULL);
        snprintf(info.platform, sizeof info.platform, "%s %s", name, version);
        if (add_device(self->context, platform, ids[i], &info) == KILN_OK) {
            self->found++;
        } else {
            char label[sizeof info.name + sizeof name + sizeof " ()"];
            snprintf(label, sizeof label, "%s (%s)", info.name, name);
            skip(self, label);
        }
    }
}

static kiln_status search_all(search *self)
{
    cl_platform_id platforms[MAX_LISTED];
    cl_uint count = 0;
    cl_int code = kiln_cl.clGetPlatformIDs(MAX_LISTED, platforms, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && !count))
        return kiln_opencl_explain_no_runtime();
    if (code != CL_SUCCESS)
        return kiln_opencl_fail(code, "the OpenCL loader cannot list its runtimes");
    for (cl_uint i = 0; i < count && i < MAX_LISTED; i++)
        search_platform(self, platforms[i]);
    if (!self->found)
        return kiln_fail(KILN_ERROR_NOT_FOUND, "no OpenCL device is usable: %s", self->reasons);
    return KILN_OK;
}

kiln_status kiln_opencl_discover(kiln_context *context)
{
    /* Runtimes start up inside these calls, and not all of them survive two threads doing so. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    KILN_TRY(kiln_opencl_bind());
    pthread_mutex_lock(&lock);
    kiln_status status = search_all(&(search){.context = context});
    pthread_mutex_unlock(&lock);
    return status;
}

kiln_status kiln_opencl_open(kiln_device *device)
{
    kiln_opencl_device *state = kiln_opencl_state(device);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)state->platform, 0};
    cl_int code;
    state->context = kiln_cl.clCreateContext(properties, 1, &state->id, NULL, NULL, &code);
    if (!state->context)
        return kiln_opencl_fail(code, "cannot open %s", kiln_device_name(device));
    return KILN_OK;
}

void kiln_opencl_close(kiln_device *device)
{
    kiln_opencl_device *state = kiln_opencl_state(device);
    kiln_opencl_svm_destroy(&state->svm);
    if (state->context)
        kiln_cl.clReleaseContext(state->context);
    free(state);
}
