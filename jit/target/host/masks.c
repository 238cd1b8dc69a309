/* Without mask registers, keeps the masks that cross blocks in ordinary vectors of all-ones lanes.
 * LLVM would pack each into bytes at the end of one block and unpack it at the start of the next.
 *
 *   before:  %m = phi <8 x i1> ...             after:  %m = phi <8 x i32> ...
 *            %x = select <8 x i1> %m, ...              %x = select (icmp slt %m, 0), ...
 *
 * Runs last: instcombine would undo it. */
#include "jit/target/host/host.h"
#include "jit/vectorise/shim.h"

typedef struct {
    LLVMBuilderRef builder;
    LLVMTypeRef lane;
    unsigned register_lanes;
    GHashTable *wide; /* by narrow mask */
    GPtrArray *phis;  /* narrow ones, whose wide twins lack their incoming values */
} widener;

static bool is_mask(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
           LLVMGetElementType(type) == LLVMInt1TypeInContext(LLVMGetTypeContext(type));
}

static bool is_logic(LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && is_mask(value) &&
           (kiln_ir_is(value, LLVMAnd) || kiln_ir_is(value, LLVMOr) || kiln_ir_is(value, LLVMXor) ||
            LLVMIsASelectInst(value) || LLVMIsAPHINode(value) || LLVMIsAFreezeInst(value));
}

static LLVMTypeRef wide_type(const widener *w, LLVMValueRef mask)
{
    return LLVMVectorType(w->lane, LLVMGetVectorSize(LLVMTypeOf(mask)));
}

static LLVMValueRef narrow(const widener *w, LLVMValueRef wide)
{
    return LLVMBuildICmp(w->builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), "");
}

static LLVMValueRef widen(widener *w, LLVMValueRef mask);

/* Machine code has no poison for a select to keep out, but freezing says so to LLVM. */
static LLVMValueRef widen_select(widener *w, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    LLVMValueRef a = widen(w, LLVMGetOperand(select, 1)), b = widen(w, LLVMGetOperand(select, 2));
    LLVMValueRef c = is_mask(condition) ? widen(w, condition) : NULL;
    LLVMPositionBuilderBefore(w->builder, select);
    if (!c)
        return LLVMBuildSelect(w->builder, condition, a, b, "");
    a = LLVMBuildAnd(w->builder, c, LLVMBuildFreeze(w->builder, a, ""), "");
    b = LLVMBuildAnd(w->builder, LLVMBuildNot(w->builder, c, ""),
                     LLVMBuildFreeze(w->builder, b, ""), "");
    return LLVMBuildOr(w->builder, a, b, "");
}

static LLVMValueRef widen_logic(widener *w, LLVMValueRef mask)
{
    if (LLVMIsASelectInst(mask))
        return widen_select(w, mask);
    if (LLVMIsAPHINode(mask)) {
        g_ptr_array_add(w->phis, mask);
        LLVMPositionBuilderBefore(w->builder, mask);
        return LLVMBuildPhi(w->builder, wide_type(w, mask), "");
    }
    LLVMValueRef a = widen(w, LLVMGetOperand(mask, 0));
    LLVMValueRef b = LLVMIsAFreezeInst(mask) ? NULL : widen(w, LLVMGetOperand(mask, 1));
    LLVMPositionBuilderBefore(w->builder, mask);
    return b ? LLVMBuildBinOp(w->builder, LLVMGetInstructionOpcode(mask), a, b, "")
             : LLVMBuildFreeze(w->builder, a, "");
}

/* A condition that all lanes share is extended before it is broadcast. */
static LLVMValueRef extend(const widener *w, LLVMValueRef mask)
{
    LLVMValueRef shared = LLVMIsAInstruction(mask) ? kiln_shim_splat_value(mask) : NULL;
    LLVMTypeRef type = wide_type(w, mask);
    if (!shared)
        return LLVMBuildSExt(w->builder, mask, type, "");
    return LLVMBuildShuffleVector(
        w->builder,
        LLVMBuildInsertElement(w->builder, LLVMGetPoison(type),
                               LLVMBuildSExt(w->builder, shared, w->lane, ""),
                               LLVMConstNull(w->lane), ""),
        LLVMGetPoison(type),
        LLVMConstNull(LLVMVectorType(LLVMInt32TypeInContext(LLVMGetTypeContext(type)),
                                     LLVMGetVectorSize(type))),
        "");
}

static LLVMValueRef widen(widener *w, LLVMValueRef mask)
{
    LLVMValueRef wide = g_hash_table_lookup(w->wide, mask);
    if (wide)
        return wide;
    if (is_logic(mask)) {
        wide = widen_logic(w, mask);
    } else {
        if (LLVMIsAInstruction(mask))
            LLVMPositionBuilderBefore(w->builder, LLVMGetNextInstruction(mask));
        wide = extend(w, mask);
    }
    g_hash_table_insert(w->wide, mask, wide);
    return wide;
}

/* Folds several registers into one before asking whether any lane is on, or all are. */
static void fold_test(widener *w, LLVMValueRef test)
{
    LLVMValueRef bits = LLVMGetOperand(test, 0), other = LLVMGetOperand(test, 1);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    bool all = LLVMIsAConstantInt(other) && other == LLVMConstAllOnes(LLVMTypeOf(other));
    if (!LLVMIsABitCastInst(bits) || !is_mask(LLVMGetOperand(bits, 0)) ||
        !(all || LLVMIsNull(other)) || (predicate != LLVMIntEQ && predicate != LLVMIntNE))
        return;
    LLVMValueRef lanes = widen(w, LLVMGetOperand(bits, 0));
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(lanes));
    LLVMPositionBuilderBefore(w->builder, test);
    for (; count > w->register_lanes && count % 2 == 0; count /= 2) {
        LLVMValueRef low = kiln_ir_slice(w->builder, lanes, NULL, 0, count / 2);
        LLVMValueRef high = kiln_ir_slice(w->builder, lanes, NULL, count / 2, count / 2);
        lanes = LLVMBuildBinOp(w->builder, all ? LLVMAnd : LLVMOr, low, high, "");
    }
    LLVMTypeRef type = LLVMIntTypeInContext(LLVMGetValueContext(test), count);
    LLVMSetOperand(test, 0, LLVMBuildBitCast(w->builder, narrow(w, lanes), type, ""));
    LLVMSetOperand(test, 1, all ? LLVMConstAllOnes(type) : LLVMConstNull(type));
}

static void widen_operands(widener *w, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef mask = LLVMIsAInstruction(LLVMGetOperand(user, i));
        if (!mask || !is_mask(mask) ||
            (!is_logic(mask) && LLVMGetInstructionParent(mask) == LLVMGetInstructionParent(user)))
            continue;
        LLVMValueRef wide = widen(w, mask);
        LLVMPositionBuilderBefore(w->builder, user);
        LLVMSetOperand(user, i, narrow(w, wide));
    }
}

/* Lanes as wide as most of the data that masks choose between. */
static unsigned lane_bytes(LLVMTargetDataRef layout, LLVMValueRef function)
{
    int doubles = 0;
    KILN_EACH_INSTRUCTION_IN (select, function)
        if (LLVMIsASelectInst(select) && is_mask(LLVMGetOperand(select, 0)) && !is_mask(select))
            doubles +=
                LLVMABISizeOfType(layout, LLVMGetElementType(LLVMTypeOf(select))) == 8 ? 1 : -1;
    return doubles > 0 ? 8 : 4;
}

void kiln_host_widen_masks(kiln_unit *unit, LLVMValueRef function)
{
    g_autoptr(GHashTable) wide = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) phis = g_ptr_array_new();
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    unsigned bytes = lane_bytes(LLVMGetModuleDataLayout(unit->module), function);
    widener w = {unit->builder, LLVMIntTypeInContext(unit->context, 8 * bytes),
                 kiln_host_isa(unit).register_bytes / bytes, wide, phis};

    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (!is_logic(instruction))
            g_ptr_array_add(users, instruction);
    for (unsigned i = 0; i < users->len; i++)
        if (LLVMIsAICmpInst(users->pdata[i]))
            fold_test(&w, users->pdata[i]);
    for (unsigned i = 0; i < users->len; i++)
        widen_operands(&w, users->pdata[i]);
    for (unsigned i = 0; i < phis->len; i++) {
        LLVMValueRef phi = phis->pdata[i];
        for (unsigned j = 0; j < LLVMCountIncoming(phi); j++)
            LLVMAddIncoming(widen(&w, phi),
                            (LLVMValueRef[]){widen(&w, LLVMGetIncomingValue(phi, j))},
                            (LLVMBasicBlockRef[]){LLVMGetIncomingBlock(phi, j)}, 1);
    }
}
