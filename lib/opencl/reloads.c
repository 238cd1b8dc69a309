/* Rather than keep a value across a barrier, PoCL 7 may load it again, from memory that has since
 * been written. It repeats no volatile load, so in a kernel with barriers those from memory that
 * work-items share become volatile. */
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

static bool is_shared(uint32_t storage)
{
    return storage == SPIRV_STORAGE_WORKGROUP || storage == SPIRV_STORAGE_CROSS_WORKGROUP ||
           storage == SPIRV_STORAGE_GENERIC;
}

/* What an id is. An instruction that gives a value names the type first, and then the value. */
enum { OTHER, SHARED_POINTER_TYPE, SHARED_POINTER };

static void visit(uint32_t *instruction, unsigned length, uint8_t *kinds, uint32_t bound)
{
    unsigned opcode = kiln_spirv_opcode(*instruction);
    uint32_t *operands = instruction + 1;
    if (length < 3 || operands[0] >= bound)
        return;
    if (opcode == SPIRV_OP_TYPE_POINTER && is_shared(operands[1]))
        kinds[operands[0]] = SHARED_POINTER_TYPE;
    else if (kinds[operands[0]] == SHARED_POINTER_TYPE && operands[1] < bound)
        kinds[operands[1]] = SHARED_POINTER;
    /* Each load states its alignment, so the word for its flags is there. */
    if (opcode == SPIRV_OP_LOAD && length > 4 && operands[2] < bound &&
        kinds[operands[2]] == SHARED_POINTER)
        operands[3] |= SPIRV_ACCESS_VOLATILE;
}

kiln_status kiln_opencl_forbid_reloads(const kiln_program *program, kiln_bytes module)
{
    uint32_t *words = module.data;
    size_t count = module.size / sizeof *words;
    if (!has_barriers(words, count))
        return KILN_OK;
    uint8_t *kinds = calloc(words[SPIRV_BOUND_WORD], sizeof *kinds);
    if (!kinds)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory to load kernel '%s'",
                         program->info->name);
    for (size_t at = SPIRV_HEADER_WORDS; at < count; at += kiln_spirv_length(words[at]))
        if (kiln_spirv_length(words[at]) <= count - at)
            visit(words + at, kiln_spirv_length(words[at]), kinds, words[SPIRV_BOUND_WORD]);
    free(kinds);
    return KILN_OK;
}
