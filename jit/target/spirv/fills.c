/* Keeps a driver from finding a memset in stores to private memory. Intel's CPU runtime does one
 * that covers part of an array for only some of a vector's lanes.
 *
 *   before:  store i32 0, ptr %p      after:  %zero = zext (local_id > global_id) to i32
 *                                             store i32 (xor 0, %zero), ptr %p
 *
 * Volatile stores would do too, but would keep the array out of registers. */
#include "jit/ir/builtins.h"
#include "jit/target/spirv/passes.h"

/* Any byte does, and a constant whose bytes are all the same. */
static bool could_fill(kiln_unit *unit, LLVMValueRef value)
{
    if (LLVMTypeOf(value) == kiln_spirv_int(unit, 8))
        return true;
    if (LLVMIsAConstantFP(value))
        value = kiln_spirv_as_bits(unit, value);
    if (!LLVMIsAConstantInt(value))
        return false;
    uint64_t bits = LLVMConstIntGetZExtValue(value);
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(value));
    return bits == (bits & 0xff) * (UINT64_C(0x0101010101010101) >> (64 - width));
}

static LLVMValueRef disguise(kiln_unit *unit, LLVMValueRef store)
{
    if (!LLVMIsAStoreInst(store))
        return NULL;
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef value = LLVMGetOperand(store, 0);
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(LLVMGetOperand(store, 1)));
    if ((space != KILN_SPIRV_PRIVATE && space != KILN_SPIRV_GENERIC) || !could_fill(unit, value))
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(value), bits = kiln_spirv_int(unit, kiln_spirv_bits(unit, type));
    LLVMValueRef local = kiln_spirv_ask(unit, KILN_BUILTIN_LOCAL_ID);
    LLVMValueRef never =
        LLVMBuildICmp(b, LLVMIntUGT, local, kiln_spirv_ask(unit, KILN_BUILTIN_GLOBAL_ID), "");
    value = LLVMBuildBitCast(b, value, bits, "");
    value = LLVMBuildXor(b, value, LLVMBuildZExt(b, never, bits, ""), "");
    LLVMSetOperand(store, 0, LLVMBuildBitCast(b, value, type, ""));
    return NULL;
}

kiln_status kiln_spirv_disguise_fills(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, disguise);
    return KILN_OK;
}
