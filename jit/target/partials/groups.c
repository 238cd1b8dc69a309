/* Reductions on a GPU. Each work-item keeps a partial result in registers for as long as the
 * destination stays the same. At the kernel's end the group merges those that agree on it.
 *
 *   before:  call @kiln_reduce_add_f32(ptr %sum, float %x)
 *            ret void
 *   after:   call @kiln_partial_add(KIND, ptr %own, ptr %sum, %x)
 *            call @kiln_partial_finish(KIND, ptr %own, ptr addrspace(3) @table, i32 256)
 *            ret void */
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/target/gpu/gpu.h"
#include "jit/target/partials/library.h"
#include "jit/target/partials/partials.h"

/* Each costs registers and two barriers. Past this number, calls of one kind share one. */
enum { MAX_PARTIALS = 24 };

/* Unrolling gives each element of a short array its own partial result. */
static const char preparation[] =
    "sroa,early-cse,simplifycfg,loop-mssa(loop-rotate)," KILN_FULL_UNROLL ",early-cse,mergereturn";

typedef struct {
    LLVMValueRef kind, destination, variable;
} partial;

static bool reduces(LLVMValueRef function)
{
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (kiln_calls_reduction(instruction, NULL))
            return true;
    return false;
}

static LLVMTypeRef partials_type(const kiln_unit *unit, unsigned count)
{
    return LLVMArrayType2(LLVMInt64TypeInContext(unit->context),
                          count * sizeof(kiln_partial) / sizeof(uint64_t));
}

static LLVMValueRef variable_for(kiln_unit *unit, GArray *partials, LLVMValueRef call,
                                 LLVMValueRef kind)
{
    LLVMValueRef destination = LLVMGetOperand(call, 0);
    for (unsigned i = partials->len; i-- > 0;) {
        const partial *known = &g_array_index(partials, partial, i);
        if (known->kind == kind &&
            (known->destination == destination || partials->len >= MAX_PARTIALS))
            return known->variable;
    }
    LLVMTypeRef type = partials_type(unit, 1);
    LLVMValueRef variable = kiln_ir_entry_alloca(kiln_ir_function_of(call), type);
    kiln_ir_build_before(unit->builder, LLVMGetNextInstruction(variable));
    LLVMBuildStore(unit->builder, LLVMConstNull(type), variable);
    variable = LLVMBuildPointerCast(unit->builder, variable, LLVMTypeOf(destination), "");
    g_array_append_vals(partials, &(partial){kind, destination, variable}, 1);
    return variable;
}

static void hold_back(kiln_unit *unit, GArray *partials, LLVMValueRef call,
                      kiln_reduction reduction)
{
    LLVMValueRef kind = kiln_partials_kind(reduction, reduction.type);
    LLVMValueRef variable = variable_for(unit, partials, call, kind);
    kiln_ir_build_before(unit->builder, call);
    LLVMValueRef bits = kiln_partials_bits(unit->builder, LLVMGetOperand(call, 1));
    kiln_partials_call(unit, "add", KILN_VALUES(kind, variable, LLVMGetOperand(call, 0), bits));
    LLVMInstructionEraseFromParent(call);
}

/* The table takes only the local memory that the kernel leaves. */
static unsigned table_capacity(const kiln_unit *unit, LLVMValueRef entry, unsigned items)
{
    uint64_t used = kiln_gpu_local_bytes(entry), limit = unit->arch.processor->max_local_bytes;
    while (items && used + kiln_partial_table_length(items) * sizeof(kiln_partial) > limit)
        items /= 2;
    return items;
}

static void finish(kiln_unit *unit, const GArray *partials, LLVMValueRef end, unsigned capacity)
{
    LLVMTypeRef type = partials_type(unit, kiln_partial_table_length(capacity));
    LLVMValueRef table =
        LLVMAddGlobalInAddressSpace(unit->module, type, "kiln.partials", KILN_SPACE_LOCAL);
    LLVMSetLinkage(table, LLVMInternalLinkage);
    LLVMSetInitializer(table, LLVMGetUndef(type));
    LLVMSetAlignment(table, sizeof(uint64_t));
    LLVMValueRef room = LLVMConstInt(LLVMInt32TypeInContext(unit->context), capacity, false);
    kiln_ir_build_before(unit->builder, end);
    for (unsigned i = 0; i < partials->len; i++) {
        const partial *own = &g_array_index(partials, partial, i);
        kiln_partials_call(unit, "finish", KILN_VALUES(own->kind, own->variable, table, room));
    }
}

kiln_status kiln_partials_merge_in_groups(kiln_unit *unit, LLVMValueRef entry, unsigned items)
{
    if (!reduces(entry))
        return KILN_OK;
    KILN_TRY(kiln_unit_run_on(unit, entry, preparation));
    unsigned capacity = table_capacity(unit, entry, items);
    g_autoptr(GArray) partials = g_array_new(false, false, sizeof(partial));
    LLVMValueRef end = NULL;
    KILN_EACH_INSTRUCTION_IN (instruction, entry) {
        kiln_reduction reduction;
        if (LLVMIsAReturnInst(instruction))
            end = instruction;
        else if (kiln_calls_reduction(instruction, &reduction) && capacity)
            hold_back(unit, partials, instruction, reduction);
        else if (kiln_calls_reduction(instruction, NULL))
            kiln_reduction_make_atomic(unit->builder, instruction);
    }
    if (end && partials->len)
        finish(unit, partials, end, capacity);
    return KILN_OK;
}
