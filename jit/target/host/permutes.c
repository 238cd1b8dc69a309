/* Spells out the vectoriser's shuffles, once the optimiser has found which have constant lanes.
 *
 *   before:  call @kiln.permute.v4i32(%v, <1, 0, 3, 2>)      after:  shufflevector %v, <1, 0, 3, 2>
 */
#include "jit/target/host/host.h"
#include "jit/vectorise/subgroups.h"

/* The back end turns this into one instruction where the processor has it. */
static LLVMValueRef lane_by_lane(LLVMBuilderRef builder, LLVMValueRef values, LLVMValueRef lanes)
{
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(values));
    for (unsigned i = 0; i < kiln_ir_lanes(LLVMTypeOf(values)); i++) {
        LLVMValueRef source = kiln_ir_lane(builder, lanes, i);
        result = kiln_ir_set_lane(builder, result, i,
                                  LLVMBuildExtractElement(builder, values, source, ""));
    }
    return result;
}

static LLVMValueRef through_memory(kiln_unit *unit, LLVMValueRef call, GHashTable *buffers)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef buffer = g_hash_table_lookup(buffers, type), lanes = LLVMGetOperand(call, 1);
    if (!buffer) {
        buffer = kiln_ir_entry_alloca(kiln_ir_function_of(call), type);
        g_hash_table_insert(buffers, type, buffer);
    }
    LLVMBuildStore(builder, LLVMGetOperand(call, 0), buffer);
    LLVMValueRef addresses =
        LLVMBuildGEP2(builder, LLVMGetElementType(type), buffer, &lanes, 1, "");
    LLVMValueRef all =
        LLVMConstAllOnes(LLVMVectorType(LLVMInt1TypeInContext(unit->context), kiln_ir_lanes(type)));
    return kiln_ir_intrinsic(builder, "llvm.masked.gather", KILN_TYPES(type, LLVMTypeOf(addresses)),
                             KILN_VALUES(addresses, all, LLVMGetPoison(type)));
}

static void expand_in(kiln_unit *unit, LLVMValueRef function)
{
    g_autoptr(GHashTable) buffers = g_hash_table_new(NULL, NULL);
    KILN_EACH_INSTRUCTION_IN (call, function) {
        if (!g_str_has_prefix(kiln_ir_callee_name(call), KILN_PERMUTE_PREFIX))
            continue;
        LLVMValueRef values = LLVMGetOperand(call, 0), lanes = LLVMGetOperand(call, 1);
        uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), LLVMTypeOf(call));
        kiln_ir_build_before(unit->builder, call);
        if (LLVMIsAConstant(lanes))
            kiln_ir_replace(call,
                            LLVMBuildShuffleVector(unit->builder, values,
                                                   LLVMGetPoison(LLVMTypeOf(call)), lanes, ""));
        else if (bytes <= kiln_host_isa(unit).register_bytes)
            kiln_ir_replace(call, lane_by_lane(unit->builder, values, lanes));
        else
            kiln_ir_replace(call, through_memory(unit, call, buffers));
    }
}

void kiln_host_expand_permutes(kiln_unit *unit)
{
    bool any = false;
    KILN_EACH_FUNCTION (function, unit->module)
        any |= g_str_has_prefix(kiln_ir_name(function), KILN_PERMUTE_PREFIX);
    KILN_EACH_FUNCTION (function, unit->module)
        if (any)
            expand_in(unit, function);
}
