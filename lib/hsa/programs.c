/* Loads a code object as an executable of its own, and finds its kernel. */
#include "lib/device/device.h"
#include "lib/hsa/hsa.h"

#include <stdio.h>
#include <stdlib.h>

static hsa_status_t load_code(hsa_agent_t gpu, kiln_bytes code, kiln_hsa_kernel *kernel)
{
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    hsa_profile_t profile;
    KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(gpu, HSA_AGENT_INFO_PROFILE, &profile));
    KILN_HSA_TRY(kiln_hsa.hsa_code_object_reader_create_from_memory(code.data, code.size, &reader));
    kernel->reader = reader;
    KILN_HSA_TRY(kiln_hsa.hsa_executable_create_alt(
        profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
    kernel->executable = executable;
    KILN_HSA_TRY(
        kiln_hsa.hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
    return kiln_hsa.hsa_executable_freeze(executable, NULL);
}

static hsa_status_t find_kernel(hsa_agent_t gpu, const char *name, kiln_hsa_kernel *kernel)
{
    char *descriptor = NULL;
    if (asprintf(&descriptor, "%s.kd", name) < 0)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    hsa_executable_symbol_t symbol;
    hsa_status_t code =
        kiln_hsa.hsa_executable_get_symbol_by_name(kernel->executable, descriptor, &gpu, &symbol);
    free(descriptor);
    KILN_HSA_TRY(code);
    const struct {
        hsa_executable_symbol_info_t attribute;
        void *value;
    } facts[] = {
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel->object},
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &kernel->kernarg_bytes},
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel->group_bytes},
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &kernel->private_bytes},
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        KILN_HSA_TRY(
            kiln_hsa.hsa_executable_symbol_get_info(symbol, facts[i].attribute, facts[i].value));
    return HSA_STATUS_SUCCESS;
}

/* The executable needs its reader, and the reader the program's code. */
static void destroy(kiln_hsa_kernel *kernel)
{
    if (kernel->executable.handle)
        kiln_hsa.hsa_executable_destroy(kernel->executable);
    if (kernel->reader.handle)
        kiln_hsa.hsa_code_object_reader_destroy(kernel->reader);
    free(kernel);
}

static kiln_status explain(const kiln_device *device, const kiln_program *program,
                           hsa_status_t code)
{
    const kiln_hsa_card *card = kiln_hsa_state(device)->card;
    const kiln_processor *processor = device->arch.processor;
    kiln_status status = KILN_ERROR_COMPILE;
    char why[256] = "";
    if (code == HSA_STATUS_ERROR_OUT_OF_RESOURCES) {
        status = KILN_ERROR_OUT_OF_MEMORY;
        kiln_append(why, sizeof why, ": there is no memory for its %zu bytes of code",
                    program->code.size);
    } else if (code == HSA_STATUS_ERROR_INVALID_CODE_OBJECT) {
        kiln_append(why, sizeof why, ": code object version %u needs ROCm %s or later",
                    processor->code_object_version,
                    processor->code_object_version > 5 ? "6.2" : "5.2");
    } else if (code == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS ||
               code == HSA_STATUS_ERROR_INVALID_ISA_NAME) {
        kiln_append(why, sizeof why, ": the ROCm runtime takes only code for %s", card->agent.isa);
        if (device->arch.stand_in)
            kiln_append(why, sizeof why, "; set %s=%u.%u.%u", KILN_HSA_OVERRIDE,
                        (processor->version >> 12) * 10 + (processor->version >> 8 & 0xf),
                        processor->version >> 4 & 0xf, processor->version & 0xf);
    }
    kiln_hsa_fail(status, code, "kernel %s, compiled for %s, cannot be loaded on %s%s",
                  program->info->name, device->arch_name.text, card->label, why);
    kiln_hsa_mention(KILN_HSA_OVERRIDE);
    return status;
}

kiln_status kiln_hsa_load(kiln_device *device, kiln_program *program)
{
    kiln_hsa_card *card = kiln_hsa_state(device)->card;
    KILN_TRY(kiln_hsa_check(card));
    kiln_hsa_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return kiln_no_memory("a kernel");
    hsa_status_t code = load_code(card->agent.gpu, program->code, kernel);
    if (code == HSA_STATUS_SUCCESS)
        code = find_kernel(card->agent.gpu, program->entry->symbol, kernel);
    if (code != HSA_STATUS_SUCCESS) {
        destroy(kernel);
        return explain(device, program, code);
    }
    program->state = kernel;
    return KILN_OK;
}

void kiln_hsa_unload(kiln_device *device, kiln_program *program)
{
    (void)device;
    destroy(program->state);
}
