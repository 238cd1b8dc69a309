/* Fits a module's atomics, fences and barriers to the orders and scopes that a device offers, which
 * are all that its SPIR-V may name. Two can give way with no change of meaning:
 *
 * - The system's scope becomes the device's, on a device that can order nothing beyond itself.
 * - A barrier becomes acquire-release, which is all that it promises.
 *
 * Doing that here lets one module, compiled ahead of time, serve every device. */
#include "lib/opencl/opencl.h"
#include "lib/opencl/spirv.h"

#include <stdlib.h>
#include <string.h>

/* The constants that a module may gain. Their ids follow its own. */
enum { DEVICE_SCOPE, BARRIER_SEMANTICS, SPARES, CONSTANT_WORDS = 4 };

typedef struct {
    const kiln_device *device;
    const kiln_program *program;
    uint32_t *words;
    size_t count;
    uint32_t bound;    /* on the module's own ids */
    uint32_t *values;  /* by id: of its constants, and otherwise 0 */
    uint32_t int_type; /* of 32 bits */
    size_t functions;  /* where they start, and the constants end */
    bool uses_spares;
} fitter;

static uint32_t value_of(const fitter *self, uint32_t id)
{
    return id < self->bound ? self->values[id] : 0;
}

static uint32_t spare(fitter *self, unsigned which)
{
    self->uses_spares = true;
    return self->bound + which;
}

/* The operands are a scope, and then semantics. */
static kiln_status fit(fitter *self, uint32_t *operands, bool is_fence)
{
    const kiln_opencl_device *state = kiln_opencl_state(self->device);
    cl_device_atomic_capabilities offered = is_fence ? state->fences : state->atomics;
    uint32_t scope = value_of(self, operands[0]), semantics = value_of(self, operands[1]);
    if (scope == SPIRV_SCOPE_CROSS_DEVICE && !(offered & CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES))
        operands[0] = spare(self, DEVICE_SCOPE);

    const char *missing = NULL;
    bool ordered = semantics & (SPIRV_ONE_OR_BOTH_WAYS | SPIRV_SEQUENTIAL);
    if (semantics & SPIRV_SEQUENTIAL && !(offered & CL_DEVICE_ATOMIC_ORDER_SEQ_CST))
        missing = is_fence ? "sequentially consistent fences" : "sequentially consistent atomics";
    else if (semantics & SPIRV_ONE_OR_BOTH_WAYS && !(offered & CL_DEVICE_ATOMIC_ORDER_ACQ_REL))
        missing = is_fence ? "acquire and release fences" : "acquire and release atomics";
    /* Relaxed ones across the device are OpenCL 1.2's, which every later version keeps. */
    else if (ordered && scope <= SPIRV_SCOPE_DEVICE && !(offered & CL_DEVICE_ATOMIC_SCOPE_DEVICE))
        missing = is_fence ? "fences between groups" : "ordered atomics between groups";
    return missing ? kiln_opencl_refuse(self->device, self->program, missing) : KILN_OK;
}

static kiln_status visit(fitter *self, uint32_t *instruction, unsigned length)
{
    unsigned opcode = kiln_spirv_opcode(*instruction);
    uint32_t *operands = instruction + 1;
    if (opcode == SPIRV_OP_FUNCTION && !self->functions)
        self->functions = (size_t)(instruction - self->words);
    else if (opcode == SPIRV_OP_TYPE_INT && length > 2 && operands[1] == 32)
        self->int_type = operands[0];
    else if (opcode == SPIRV_OP_CONSTANT && length == CONSTANT_WORDS && operands[1] < self->bound)
        self->values[operands[1]] = operands[2];
    else if (opcode == SPIRV_OP_CONTROL_BARRIER && length > 3 &&
             !(kiln_opencl_state(self->device)->fences & CL_DEVICE_ATOMIC_ORDER_SEQ_CST))
        operands[2] = spare(self, BARRIER_SEMANTICS);
    else if (opcode == SPIRV_OP_MEMORY_BARRIER && length > 2)
        return fit(self, operands, true);
    else if (opcode == SPIRV_OP_ATOMIC_STORE && length > 3)
        return fit(self, operands + 1, false);
    else if (opcode >= SPIRV_OP_ATOMIC_LOAD && opcode <= SPIRV_OP_ATOMIC_XOR && length > 5)
        return fit(self, operands + 3, false);
    return KILN_OK;
}

static void define_spares(fitter *self)
{
    const uint32_t start = CONSTANT_WORDS << 16 | SPIRV_OP_CONSTANT;
    const uint32_t spares[SPARES][CONSTANT_WORDS] = {
        {start, self->int_type, self->bound + DEVICE_SCOPE, SPIRV_SCOPE_DEVICE},
        {start, self->int_type, self->bound + BARRIER_SEMANTICS,
         SPIRV_ACQUIRE_RELEASE | SPIRV_LOCAL_AND_GLOBAL_MEMORY},
    };
    uint32_t *gap = self->words + self->functions;
    memmove((char *)gap + sizeof spares, gap, (self->count - self->functions) * sizeof *gap);
    memcpy(gap, spares, sizeof spares);
    self->count += sizeof spares / sizeof *gap;
    self->words[SPIRV_BOUND_WORD] += SPARES;
}

static kiln_status fit_all(fitter *self)
{
    for (size_t at = SPIRV_HEADER_WORDS; at < self->count;) {
        unsigned length = kiln_spirv_length(self->words[at]);
        if (length <= self->count - at)
            KILN_TRY(visit(self, self->words + at, length));
        at += length;
    }
    if (self->uses_spares)
        define_spares(self);
    return KILN_OK;
}

kiln_status kiln_opencl_fit_atomics(const kiln_device *device, const kiln_program *program,
                                    kiln_bytes *fitted)
{
    fitter self = {.device = device, .program = program};
    self.count = program->code.size / sizeof *self.words;
    self.words = calloc(self.count + ((size_t)SPARES * CONSTANT_WORDS), sizeof *self.words);
    if (self.words) {
        memcpy(self.words, program->code.data, self.count * sizeof *self.words);
        self.bound = self.words[SPIRV_BOUND_WORD];
        self.values = calloc((size_t)self.bound + 1, sizeof *self.values);
    }
    kiln_status status = self.values
                             ? fit_all(&self)
                             : kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory to load kernel '%s'",
                                         program->info->name);
    free(self.values);
    if (status == KILN_OK)
        *fitted = (kiln_bytes){self.words, self.count * sizeof *self.words};
    else
        free(self.words);
    return status;
}
