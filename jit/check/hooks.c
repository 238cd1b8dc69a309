/* Puts a hook before every access, and on both sides of every barrier.
 *
 *   before:  %x = load float, ptr %p
 *   after:   %real = call ptr %link.access(%link.run, i32 site, %item, %p.origin, %p, 0)
 *            %x = load float, ptr %real */
#include "jit/check/parts.h"
#include "jit/ir/builtins.h"
#include "jit/ir/reductions.h"
#include "jit/vectorise/rules.h"
#include "jit/vectorise/shim.h"

#include <string.h>

#define FIELD(name) offsetof(kiln_check_link, name)

static LLVMValueRef read_link(const kiln_instrumenter *in, LLVMTypeRef type, size_t field)
{
    return LLVMBuildLoad2(in->builder, type, kiln_ir_offset(in->builder, in->link, field), "");
}

static LLVMValueRef call_hook(const kiln_instrumenter *in, size_t hook, LLVMValueRef site,
                              LLVMValueRef *more, unsigned more_count)
{
    enum { COMMON = 3, MOST = 8 };
    LLVMValueRef args[MOST] = {read_link(in, in->pointer, FIELD(run)), site, in->item};
    LLVMTypeRef types[MOST] = {in->pointer, in->i32, in->i32};
    for (unsigned i = 0; i < more_count; i++) {
        args[COMMON + i] = more[i];
        types[COMMON + i] = in->i64;
    }
    LLVMTypeRef result =
        hook == FIELD(access) ? in->pointer : LLVMVoidTypeInContext(in->unit->context);
    return LLVMBuildCall2(in->builder, LLVMFunctionType(result, types, COMMON + more_count, false),
                          read_link(in, in->pointer, hook), args, COMMON + more_count, "");
}

/* The value's bits in an i64, or NULL if it has no such form. */
static LLVMValueRef bits_of(const kiln_instrumenter *in, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(in->builder, value, in->i64, "");
    uint64_t bits = LLVMSizeOfTypeInBits(in->layout, type);
    if (bits > 64 || (!kiln_ir_is_real(kiln_ir_element(type)) &&
                      LLVMGetTypeKind(kiln_ir_element(type)) != LLVMIntegerTypeKind))
        return NULL;
    value = LLVMBuildBitCast(in->builder, value, LLVMIntTypeInContext(in->unit->context, bits), "");
    return LLVMBuildZExt(in->builder, value, in->i64, "");
}

static uint32_t ordering_flags(const kiln_instrumenter *in, LLVMValueRef atomic)
{
    LLVMAtomicOrdering order = LLVMIsAAtomicCmpXchgInst(atomic)
                                   ? LLVMGetCmpXchgSuccessOrdering(atomic)
                                   : LLVMGetOrdering(atomic);
    uint32_t flags = 0;
    if (order >= LLVMAtomicOrderingAcquire && order != LLVMAtomicOrderingRelease &&
        !LLVMIsAStoreInst(atomic))
        flags |= KILN_SITE_ACQUIRES;
    if (LLVMIsAAtomicCmpXchgInst(atomic) &&
        LLVMGetCmpXchgFailureOrdering(atomic) >= LLVMAtomicOrderingAcquire)
        flags |= KILN_SITE_ACQUIRES;
    if (order >= LLVMAtomicOrderingRelease && !LLVMIsALoadInst(atomic))
        flags |= KILN_SITE_RELEASES;
    unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
    if (scope != LLVMGetSyncScopeID(in->unit->context, "", 0) &&
        scope != LLVMGetSyncScopeID(in->unit->context, "device", strlen("device")))
        flags |= KILN_SITE_NARROW;
    return flags;
}

/* The type of the field that a GEP ends at, if that is not its struct's last, which C lets run on.
 */
static LLVMTypeRef inner_field(LLVMValueRef gep)
{
    if (!LLVMIsAGetElementPtrInst(gep) || LLVMGetNumOperands(gep) != 3)
        return NULL;
    LLVMTypeRef record = LLVMGetGEPSourceElementType(gep);
    if (LLVMGetTypeKind(record) != LLVMStructTypeKind)
        return NULL;
    unsigned field = LLVMConstIntGetZExtValue(LLVMGetOperand(gep, 2));
    /* clang may add bytes of padding after the last. */
    unsigned count = LLVMCountStructElementTypes(record);
    LLVMTypeRef last = LLVMStructGetTypeAtIndex(record, count - 1);
    bool padded = LLVMGetTypeKind(last) == LLVMArrayTypeKind &&
                  LLVMGetElementType(last) == LLVMInt8TypeInContext(LLVMGetTypeContext(last));
    return field + 1 + padded < count ? LLVMStructGetTypeAtIndex(record, field) : NULL;
}

/* s->array[i] stays inside its allocation long after it has left its array. */
static void hook_member_index(kiln_instrumenter *in, LLVMValueRef access, LLVMValueRef element,
                              uint32_t flags)
{
    if (!LLVMIsAGetElementPtrInst(element) || LLVMGetNumOperands(element) != 3 ||
        !LLVMIsNull(LLVMGetOperand(element, 1)))
        return;
    LLVMTypeRef array = LLVMGetGEPSourceElementType(element);
    if (LLVMGetTypeKind(array) != LLVMArrayTypeKind ||
        inner_field(LLVMGetOperand(element, 0)) != array)
        return;
    kiln_check_site site = {.bytes = MIN(LLVMGetArrayLength2(array), UINT32_MAX), .flags = flags};
    call_hook(
        in, FIELD(index), kiln_check_add_site(in, access, site),
        KILN_VALUES(LLVMBuildIntCast2(in->builder, LLVMGetOperand(element, 2), in->i64, true, "")));
}

/* Struct arguments have been copied, so only the copies read them. */
static bool is_struct_argument(const kiln_instrumenter *in, LLVMValueRef pointer)
{
    LLVMValueRef root = kiln_check_root(pointer);
    for (unsigned i = 0; LLVMIsAArgument(root) && i < LLVMCountParams(in->kernel); i++)
        if (LLVMGetParam(in->kernel, i) == root)
            return kiln_ir_attribute(in->kernel, (int)i + 1, "byval");
    return false;
}

static kiln_check_site describe_access(const kiln_instrumenter *in, LLVMValueRef access)
{
    bool loads = LLVMIsALoadInst(access), stores = LLVMIsAStoreInst(access);
    LLVMTypeRef type = LLVMTypeOf(loads ? access : LLVMGetOperand(access, stores ? 0 : 1));
    kiln_check_site site = {
        .used = UINT64_MAX,
        .bytes = LLVMStoreSizeOfType(in->layout, type),
        .align = LLVMGetAlignment(access),
        .flags = (stores ? 0 : KILN_SITE_READS) | (loads ? 0 : KILN_SITE_WRITES),
    };
    if (LLVMIsAtomic(access))
        site.flags |= KILN_SITE_ATOMIC | ordering_flags(in, access);
    if (loads)
        kiln_check_find_uses(in, access, &site);
    else if (!LLVMGetFirstUse(access) && LLVMIsAAtomicRMWInst(access) &&
             LLVMGetAtomicRMWBinOp(access) == LLVMAtomicRMWBinOpXchg)
        site.used = 0;
    return site;
}

static void hook_access(kiln_instrumenter *in, LLVMValueRef access, kiln_check_site site)
{
    unsigned operand = LLVMIsAStoreInst(access) != NULL;
    LLVMValueRef pointer = LLVMGetOperand(access, operand);
    if (is_struct_argument(in, pointer))
        return;
    LLVMValueRef origin = kiln_check_origin(in, pointer), value = NULL;
    kiln_ir_build_before(in->builder, access);
    hook_member_index(in, access, pointer, site.flags);
    if (LLVMIsAStoreInst(access)) {
        LLVMValueRef unset = g_hash_table_lookup(in->unset, LLVMGetOperand(access, 0));
        if (unset)
            LLVMBuildStore(in->builder, unset, kiln_ir_offset(in->builder, in->link, FIELD(unset)));
        value = bits_of(in, LLVMGetOperand(access, 0));
        site.flags |= (unset ? KILN_SITE_CARRIES : 0) | (value ? KILN_SITE_HAS_VALUE : 0);
    }
    LLVMValueRef real = call_hook(
        in, FIELD(access), kiln_check_add_site(in, access, site),
        KILN_VALUES(origin, bits_of(in, pointer), value ? value : LLVMConstNull(in->i64)));
    if (LLVMIsALoadInst(access) && site.flags & KILN_SITE_CARRIES)
        g_hash_table_insert(in->unset, access, read_link(in, in->i64, FIELD(unset)));
    LLVMSetOperand(access, operand, real);
    if (!LLVMIsAtomic(access))
        LLVMSetAlignment(access, 1);
    kiln_shim_drop_metadata(access);
}

/* If anything was unset, the read is shown again, this time with the bytes that are wanted. */
static void hook_later_use(kiln_instrumenter *in, const kiln_check_later_use *later)
{
    LLVMValueRef unset = g_hash_table_lookup(in->unset, later->load);
    if (!unset)
        return;
    LLVMValueRef origin = kiln_check_origin(in, later->pointer);
    LLVMValueRef site = kiln_check_add_site(in, later->place, later->site);
    kiln_ir_build_before(in->builder, later->place);
    kiln_shim_build_if(in->builder, LLVMBuildIsNotNull(in->builder, unset, ""), later->place);
    call_hook(in, FIELD(access), site,
              KILN_VALUES(origin, bits_of(in, later->pointer), LLVMConstNull(in->i64)));
}

static void hook_sum(kiln_instrumenter *in, LLVMValueRef call)
{
    LLVMValueRef pointer = LLVMGetOperand(call, 0), origin = kiln_check_origin(in, pointer);
    kiln_check_site site = {.used = UINT64_MAX,
                            .bytes = sizeof(float),
                            .align = sizeof(float),
                            .flags = KILN_SITE_READS | KILN_SITE_WRITES | KILN_SITE_ATOMIC |
                                     KILN_SITE_SUMS};
    kiln_ir_build_before(in->builder, call);
    call_hook(in, FIELD(access), kiln_check_add_site(in, call, site),
              KILN_VALUES(origin, bits_of(in, pointer), bits_of(in, LLVMGetOperand(call, 1))));
}

static LLVMValueRef add_block_site(kiln_instrumenter *in, LLVMValueRef call, unsigned operand,
                                   uint32_t flags)
{
    LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(
        call, operand + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    if (is_struct_argument(in, LLVMGetOperand(call, operand)))
        flags |= KILN_SITE_TRUSTED;
    return kiln_check_add_site(
        in, call,
        (kiln_check_site){.align = align ? LLVMGetEnumAttributeValue(align) : 1, .flags = flags});
}

static void hook_block(kiln_instrumenter *in, LLVMValueRef call)
{
    bool sets = LLVMIsAMemSetInst(call), is_piece = kiln_check_copies_piece(call);
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    LLVMValueRef to_origin = kiln_check_origin(in, to);
    LLVMValueRef from_origin = sets ? NULL : kiln_check_origin(in, from);
    LLVMValueRef site = add_block_site(in, call, 0, KILN_SITE_WRITES);
    kiln_ir_build_before(in->builder, call);
    to = bits_of(in, to);
    from = bits_of(in, from);
    LLVMValueRef bytes = bits_of(in, LLVMGetOperand(call, 2));
    if (sets) {
        call_hook(in, FIELD(set), site, KILN_VALUES(to_origin, to, from, bytes));
    } else {
        add_block_site(in, call, 1, KILN_SITE_READS | (is_piece ? KILN_SITE_PIECE : 0));
        call_hook(in, FIELD(move), site, KILN_VALUES(to_origin, to, from_origin, from, bytes));
    }
}

static void synchronise_before(kiln_instrumenter *in, LLVMValueRef before, LLVMValueRef instruction,
                               uint32_t flags)
{
    LLVMValueRef site = kiln_check_add_site(in, instruction, (kiln_check_site){.flags = flags});
    kiln_ir_build_before(in->builder, before);
    call_hook(in, FIELD(synchronise), site, NULL, 0);
}

static void hook_barrier(kiln_instrumenter *in, LLVMValueRef call, uint32_t flags)
{
    synchronise_before(in, call, call, flags | KILN_SITE_ARRIVES);
    synchronise_before(in, LLVMGetNextInstruction(call), call, flags | KILN_SITE_LEAVES);
}

/* Lanes may wait here while others pass an earlier one. A first copy gathers them, so that all
 * arrive at the second together. */
static void hook_subgroup_barrier(kiln_instrumenter *in, LLVMValueRef call)
{
    kiln_ir_build_before(in->builder, call);
    LLVMInsertIntoBuilder(in->builder, LLVMInstructionClone(call));
    hook_barrier(in, call, KILN_SITE_SUBGROUP);
}

/* A suppressed read gives 0, and dividing by that must not end the application. Only the most
 * negative number and 0 are their own negations, and either may as well be divided by 1. */
static void guard_division(const kiln_instrumenter *in, LLVMValueRef division)
{
    LLVMBuilderRef builder = in->builder;
    LLVMValueRef top = LLVMGetOperand(division, 0), bottom = LLVMGetOperand(division, 1);
    LLVMValueRef minus_one = LLVMConstAllOnes(LLVMTypeOf(bottom));
    kiln_ir_build_before(builder, division);
    LLVMValueRef traps = LLVMBuildIsNull(builder, bottom, "");
    if (kiln_ir_is(division, LLVMSDiv) || kiln_ir_is(division, LLVMSRem)) {
        LLVMValueRef overflows = LLVMBuildAnd(
            builder, LLVMBuildICmp(builder, LLVMIntEQ, bottom, minus_one, ""),
            LLVMBuildICmp(builder, LLVMIntEQ, top, LLVMBuildNeg(builder, top, ""), ""), "");
        traps = LLVMBuildOr(builder, traps, overflows, "");
    }
    LLVMSetOperand(division, 1,
                   LLVMBuildSelect(builder, traps, LLVMConstNeg(minus_one), bottom, ""));
}

static bool is_access(LLVMValueRef instruction)
{
    return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) ||
           LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

void kiln_check_hook_kernel(kiln_instrumenter *in)
{
    /* Hooks are users too, so every access is described before the first is added. */
    g_autoptr(GPtrArray) original = g_ptr_array_new();
    g_autoptr(GPtrArray) replaced = g_ptr_array_new();
    g_autoptr(GArray) accesses = g_array_new(false, false, sizeof(kiln_check_site));
    KILN_EACH_INSTRUCTION_IN (instruction, in->kernel) {
        g_ptr_array_add(original, instruction);
        if (is_access(instruction)) {
            kiln_check_site site = describe_access(in, instruction);
            g_array_append_val(accesses, site);
        }
    }
    for (unsigned i = 0, access = 0; i < original->len; i++) {
        LLVMValueRef instruction = original->pdata[i];
        if (is_access(instruction)) {
            hook_access(in, instruction, g_array_index(accesses, kiln_check_site, access++));
        } else if (LLVMIsAMemIntrinsic(instruction)) {
            hook_block(in, instruction);
            g_ptr_array_add(replaced, instruction);
        } else if (kiln_calls_reduction(instruction, NULL)) {
            hook_sum(in, instruction);
            g_ptr_array_add(replaced, instruction);
        } else if (LLVMIsAFenceInst(instruction)) {
            synchronise_before(in, instruction, instruction, ordering_flags(in, instruction));
        } else if (kiln_is_barrier(instruction)) {
            hook_barrier(in, instruction, 0);
        } else if (kiln_builtin_called(instruction) == KILN_BUILTIN_SUBGROUP_BARRIER) {
            hook_subgroup_barrier(in, instruction);
        } else if (kiln_is_division(instruction)) {
            guard_division(in, instruction);
        } else if (LLVMIsAGetElementPtrInst(instruction)) {
            LLVMGEPSetNoWrapFlags(instruction, 0);
        }
    }
    for (unsigned i = 0; i < in->later_uses->len; i++)
        hook_later_use(in, &g_array_index(in->later_uses, kiln_check_later_use, i));
    for (unsigned i = 0; i < replaced->len; i++)
        LLVMInstructionEraseFromParent(replaced->pdata[i]);
}
