/* Makes volatile the accesses that a runtime for the CPU would optimise wrongly.
 *
 * Rather than keep a value across a barrier, PoCL 7 may load it again, from memory that has since
 * been written. Intel's runtime overlooks dependences between the trips of a loop over a private
 * array, as in SHA-1's schedule, and fills part of such an array for only some of a vector's lanes.
 */
#include "lib/opencl/opencl.h"
#include "lib/opencl/spirv.h"

#include <stdlib.h>

static bool has_barriers(const uint32_t *words, size_t count)
{
    for (size_t at = SPIRV_HEADER_WORDS; at < count; at += kiln_spirv_length(words[at]))
        if (kiln_spirv_opcode(words[at]) == SPIRV_OP_CONTROL_BARRIER)
            return true;
    return false;
}

/* The loads or stores to mark: those of one kind of storage or another, as bits. */
typedef struct {
    unsigned opcode, storages;
} accesses;

static const accesses shared_loads = {SPIRV_OP_LOAD, 1 << SPIRV_STORAGE_WORKGROUP |
                                                         1 << SPIRV_STORAGE_CROSS_WORKGROUP |
                                                         1 << SPIRV_STORAGE_GENERIC};
static const accesses private_stores = {SPIRV_OP_STORE,
                                        1 << SPIRV_STORAGE_FUNCTION | 1 << SPIRV_STORAGE_GENERIC};

/* What an id is. An instruction that gives a value names the type first, and then the value. */
enum { OTHER, CHOSEN_POINTER_TYPE, CHOSEN_POINTER };

static void visit(const accesses *chosen, uint32_t *instruction, unsigned length, uint8_t *kinds,
                  uint32_t bound)
{
    unsigned opcode = kiln_spirv_opcode(*instruction);
    uint32_t *operands = instruction + 1;
    if (length < 3 || operands[0] >= bound)
        return;
    if (opcode == SPIRV_OP_TYPE_POINTER && operands[1] <= SPIRV_STORAGE_GENERIC &&
        chosen->storages >> operands[1] & 1)
        kinds[operands[0]] = CHOSEN_POINTER_TYPE;
    else if (kinds[operands[0]] == CHOSEN_POINTER_TYPE && operands[1] < bound)
        kinds[operands[1]] = CHOSEN_POINTER;
    /* Each access states its alignment, so the word for its flags is there. */
    unsigned pointer = opcode == SPIRV_OP_LOAD ? 2 : 0, flags = opcode == SPIRV_OP_LOAD ? 3 : 2;
    if (opcode == chosen->opcode && length > flags + 1 && operands[pointer] < bound &&
        kinds[operands[pointer]] == CHOSEN_POINTER)
        operands[flags] |= SPIRV_ACCESS_VOLATILE;
}

kiln_status kiln_opencl_avoid_faults(const kiln_device *device, const kiln_program *program,
                                     kiln_bytes module)
{
    uint32_t *words = module.data;
    size_t count = module.size / sizeof *words;
    kiln_opencl_fault fault = kiln_opencl_state(device)->fault;
    if (!fault || (fault == KILN_OPENCL_RELOADS_VALUES && !has_barriers(words, count)))
        return KILN_OK;
    const accesses *chosen = fault == KILN_OPENCL_RELOADS_VALUES ? &shared_loads : &private_stores;
    uint8_t *kinds = calloc(words[SPIRV_BOUND_WORD], sizeof *kinds);
    if (!kinds)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory to load kernel '%s'",
                         program->info->name);
    for (size_t at = SPIRV_HEADER_WORDS; at < count; at += kiln_spirv_length(words[at]))
        if (kiln_spirv_length(words[at]) <= count - at)
            visit(chosen, words + at, kiln_spirv_length(words[at]), kinds, words[SPIRV_BOUND_WORD]);
    free(kinds);
    return KILN_OK;
}
