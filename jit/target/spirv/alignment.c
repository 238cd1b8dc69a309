/* Cuts each load and store into pieces that are aligned to their size. OpenCL leaves any other
 * undefined, whatever alignment it states.
 *
 *   before:  %x = load i32, ptr %p, align 2      after:  %low = load i16, ptr %p
 *                                                        %high = load i16, ptr (%p + 2)
 *                                                        %x = or (zext %low), (zext %high << 16)
 *
 * Only plain scalars may be left in memory. */
#include "jit/target/spirv/passes.h"

static LLVMValueRef load_pieces(kiln_unit *unit, LLVMValueRef load, unsigned bits, unsigned each)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef whole = NULL;
    for (unsigned bit = 0; bit < bits; bit += each) {
        LLVMValueRef piece = kiln_spirv_load_part(unit, load, bit / 8, kiln_spirv_int(unit, each));
        piece = LLVMBuildZExt(b, piece, kiln_spirv_int(unit, bits), "");
        whole =
            bit ? LLVMBuildOr(b, whole, LLVMBuildShl(b, piece, kiln_spirv_like(piece, bit), ""), "")
                : piece;
    }
    return LLVMBuildBitCast(b, whole, LLVMTypeOf(load), "");
}

static LLVMValueRef store_pieces(kiln_unit *unit, LLVMValueRef store, unsigned bits, unsigned each)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef whole =
        LLVMBuildBitCast(b, LLVMGetOperand(store, 0), kiln_spirv_int(unit, bits), "");
    for (unsigned bit = 0; bit < bits; bit += each) {
        LLVMValueRef piece = LLVMBuildLShr(b, whole, kiln_spirv_like(whole, bit), "");
        kiln_spirv_store_part(unit, store, bit / 8,
                              LLVMBuildTrunc(b, piece, kiln_spirv_int(unit, each), ""));
    }
    return store;
}

static LLVMValueRef split(kiln_unit *unit, LLVMValueRef access)
{
    bool stores = LLVMIsAStoreInst(access);
    if (!stores && !LLVMIsALoadInst(access))
        return NULL;
    LLVMSetAlignment(access, MIN(LLVMGetAlignment(access), KILN_SPIRV_MAX_ALIGN));
    LLVMTypeRef type = LLVMTypeOf(stores ? LLVMGetOperand(access, 0) : access);
    if (!kiln_spirv_is_plain(type) || LLVMGetAlignment(access) >= kiln_spirv_bits(unit, type) / 8)
        return NULL;
    return (stores ? store_pieces : load_pieces)(unit, access, kiln_spirv_bits(unit, type),
                                                 8 * LLVMGetAlignment(access));
}

kiln_status kiln_spirv_align_accesses(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, split);
    return KILN_OK;
}
