/* Leaves only scalars. SPIR-V has vectors of five lengths and none of pointers or in-memory bits,
 * and drivers vectorise across work-items, for which they start from scalars anyway.
 *
 *   before:  %m = bitcast <2 x i1> %v to i2      after:  %m = or i2 (zext %v0), (shl (zext %v1), 1)
 *
 * LLVM's scalarizer does whatever works lane by lane. The rules here do the rest. */
#include "jit/target/spirv/passes.h"

static bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

/* A scalar counts as a vector with one lane. */
static unsigned lane_count(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef lane_type(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

static LLVMValueRef lane(kiln_unit *unit, LLVMValueRef value, unsigned i)
{
    if (!is_vector(LLVMTypeOf(value)))
        return value;
    return LLVMBuildExtractElement(unit->builder, value, kiln_spirv_const(unit, 32, i), "");
}

static LLVMValueRef with_lane(kiln_unit *unit, LLVMValueRef vector, unsigned i, LLVMValueRef value)
{
    if (!is_vector(LLVMTypeOf(vector)))
        return value;
    return LLVMBuildInsertElement(unit->builder, vector, value, kiln_spirv_const(unit, 32, i), "");
}

/* The bits of value from first on, as an integer. Lane 0 holds the lowest. */
static LLVMValueRef gather_bits(kiln_unit *unit, LLVMValueRef value, unsigned first, unsigned count)
{
    LLVMBuilderRef b = unit->builder;
    unsigned lane_bits = kiln_spirv_bits(unit, lane_type(LLVMTypeOf(value)));
    LLVMValueRef bits = kiln_spirv_const(unit, count, 0);
    for (unsigned at = first; at < first + count; at += lane_bits - at % lane_bits) {
        LLVMValueRef part = lane(unit, value, at / lane_bits);
        part = LLVMBuildBitCast(b, part, kiln_spirv_int(unit, lane_bits), "");
        part = LLVMBuildLShr(b, part, kiln_spirv_like(part, at % lane_bits), "");
        part = LLVMBuildIntCast2(b, part, LLVMTypeOf(bits), false, "");
        part = LLVMBuildShl(b, part, kiln_spirv_like(part, at - first), "");
        bits = LLVMBuildOr(b, part, bits, "");
    }
    return bits;
}

static LLVMValueRef reinterpret(kiln_unit *unit, LLVMValueRef value, LLVMTypeRef type)
{
    unsigned lane_bits = kiln_spirv_bits(unit, lane_type(type));
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < lane_count(type); i++) {
        LLVMValueRef bits = gather_bits(unit, value, i * lane_bits, lane_bits);
        result =
            with_lane(unit, result, i, LLVMBuildBitCast(unit->builder, bits, lane_type(type), ""));
    }
    return result;
}

/* Lanes are packed in memory, so those of a width such as 1 or 24 have no addresses. */
static bool has_addressable_lanes(const kiln_unit *unit, LLVMTypeRef type)
{
    return kiln_spirv_is_plain(kiln_spirv_int(unit, kiln_spirv_bits(unit, lane_type(type))));
}

static LLVMValueRef split_load(kiln_unit *unit, LLVMValueRef load)
{
    LLVMTypeRef type = LLVMTypeOf(load);
    if (!has_addressable_lanes(unit, type)) {
        LLVMTypeRef packed = kiln_spirv_int(unit, kiln_spirv_bits(unit, type));
        return reinterpret(unit, kiln_spirv_load_part(unit, load, 0, packed), type);
    }
    uint64_t bytes = kiln_spirv_bits(unit, lane_type(type)) / 8;
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned i = 0; i < lane_count(type); i++)
        result = with_lane(unit, result, i,
                           kiln_spirv_load_part(unit, load, i * bytes, lane_type(type)));
    return result;
}

static LLVMValueRef split_store(kiln_unit *unit, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!has_addressable_lanes(unit, type))
        return kiln_spirv_store_part(unit, store, 0,
                                     gather_bits(unit, value, 0, kiln_spirv_bits(unit, type)));
    uint64_t bytes = kiln_spirv_bits(unit, lane_type(type)) / 8;
    for (unsigned i = 0; i < lane_count(type); i++)
        kiln_spirv_store_part(unit, store, i * bytes, lane(unit, value, i));
    return store;
}

/* expand-reductions passes over odd lengths, and over fmin and fmax where NaNs may occur. */
static const struct reduction {
    const char *name;
    LLVMOpcode opcode;
    const char *intrinsic; /* in place of an opcode */
} reductions[] = {
    {"llvm.vector.reduce.add", LLVMAdd, NULL},
    {"llvm.vector.reduce.mul", LLVMMul, NULL},
    {"llvm.vector.reduce.and", LLVMAnd, NULL},
    {"llvm.vector.reduce.or", LLVMOr, NULL},
    {"llvm.vector.reduce.xor", LLVMXor, NULL},
    {"llvm.vector.reduce.fadd", LLVMFAdd, NULL},
    {"llvm.vector.reduce.fmul", LLVMFMul, NULL},
    {"llvm.vector.reduce.smin", LLVMCall, "llvm.smin"},
    {"llvm.vector.reduce.smax", LLVMCall, "llvm.smax"},
    {"llvm.vector.reduce.umin", LLVMCall, "llvm.umin"},
    {"llvm.vector.reduce.umax", LLVMCall, "llvm.umax"},
    {"llvm.vector.reduce.fmin", LLVMCall, "llvm.minnum"},
    {"llvm.vector.reduce.fmax", LLVMCall, "llvm.maxnum"},
    {"llvm.vector.reduce.fminimum", LLVMCall, "llvm.minimum"},
    {"llvm.vector.reduce.fmaximum", LLVMCall, "llvm.maximum"},
};

static LLVMValueRef reduce(kiln_unit *unit, LLVMValueRef call, const struct reduction *reduction)
{
    bool has_start = LLVMGetNumArgOperands(call) == 2;
    LLVMValueRef vector = LLVMGetOperand(call, has_start);
    LLVMValueRef total = lane(unit, LLVMGetOperand(call, 0), 0);
    for (unsigned i = !has_start; i < lane_count(LLVMTypeOf(vector)); i++) {
        LLVMValueRef next = lane(unit, vector, i);
        total = reduction->intrinsic
                    ? kiln_ir_intrinsic(unit->builder, reduction->intrinsic,
                                        KILN_TYPES(LLVMTypeOf(total)), KILN_VALUES(total, next))
                    : LLVMBuildBinOp(unit->builder, reduction->opcode, total, next, "");
    }
    return total;
}

static LLVMValueRef split_call(kiln_unit *unit, LLVMValueRef call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reductions); i++)
        if (kiln_ir_calls_intrinsic(call, reductions[i].name))
            return reduce(unit, call, &reductions[i]);
    return NULL;
}

static bool touches_vector(LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (is_vector(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            return true;
    return is_vector(LLVMTypeOf(instruction));
}

static LLVMValueRef split(kiln_unit *unit, LLVMValueRef instruction)
{
    if (!touches_vector(instruction))
        return NULL;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMBitCast:
        return reinterpret(unit, LLVMGetOperand(instruction, 0), LLVMTypeOf(instruction));
    case LLVMLoad:
        return split_load(unit, instruction);
    case LLVMStore:
        return split_store(unit, instruction);
    case LLVMCall:
        return split_call(unit, instruction);
    default:
        return NULL;
    }
}

kiln_status kiln_spirv_split_vectors(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, split);
    return kiln_unit_run(unit, "scalarizer<variable-insert-extract>,instsimplify,dce");
}
