/* Resolves function pointers and array sizes that are constant once the calls are inlined. A
 * pointer with several possible targets becomes a choice among direct calls.
 *
 *   before:  %f = load ptr, ptr %entry_of_table      after:  br (%f == 1), label %one, label %two
 *            call void %f()                                  one: call void @first()
 *                                                            two: call void @second()
 *
 * What cannot be resolved stays, and validation reports it. */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"
#include "jit/passes/passes.h"

/* Each round resolves one level of callbacks that pass on callbacks. */
enum { MAX_ROUNDS = 32 };

static bool is_callee(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    return (LLVMIsACallInst(user) || LLVMIsAInvokeInst(user)) &&
           LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) == use;
}

static bool is_address_taken(LLVMValueRef function)
{
    KILN_EACH_USE (use, function)
        if (!is_callee(use))
            return true;
    return false;
}

/* Leaves the direct calls as they are. */
static void replace_address(LLVMValueRef function, LLVMValueRef address)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    KILN_EACH_USE (use, function)
        if (is_callee(use))
            g_ptr_array_add(calls, LLVMGetUser(use));
    LLVMReplaceAllUsesWith(function, address);
    for (unsigned i = 0; i < calls->len; i++)
        kiln_ir_set_callee(calls->pdata[i], function);
}

static void wrap(kiln_unit *unit, LLVMValueRef function)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    LLVMValueRef wrapper = LLVMAddFunction(unit->module, kiln_ir_name(function), type);
    LLVMSetLinkage(wrapper, LLVMInternalLinkage);
    replace_address(function, wrapper);

    g_autofree LLVMValueRef *args = g_new(LLVMValueRef, LLVMCountParams(wrapper));
    LLVMGetParams(wrapper, args);
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, wrapper, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    LLVMValueRef result =
        LLVMBuildCall2(unit->builder, type, function, args, LLVMCountParams(wrapper), "");
    if (LLVMGetTypeKind(LLVMTypeOf(result)) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(unit->builder);
    else
        LLVMBuildRet(unit->builder, result);
}

void kiln_dialect_wrap_declarations(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function) &&
            !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) && is_address_taken(function))
            wrap(unit, function);
}

/* ---- Where a pointer comes from. The search does not tell the fields of an object apart. */

static void push_written(GPtrArray *work, LLVMValueRef memory)
{
    KILN_EACH_USE (use, memory) {
        LLVMValueRef user = LLVMGetUser(use), first = LLVMGetOperand(user, 0);
        if (LLVMIsAGetElementPtrInst(user))
            push_written(work, user);
        else if (LLVMIsAStoreInst(user) &&
                 LLVMGetTypeKind(kiln_ir_element(LLVMTypeOf(first))) == LLVMPointerTypeKind)
            g_ptr_array_add(work, first);
        else if ((LLVMIsAMemCpyInst(user) || LLVMIsAMemMoveInst(user)) && first == memory)
            g_ptr_array_add(work, LLVMGetOperand(user, 1));
    }
}

/* Gives false if the value may come from outside the module. */
static bool push_sources(GPtrArray *work, LLVMValueRef value)
{
    if (LLVMIsAAllocaInst(value)) {
        push_written(work, value);
    } else if (LLVMIsALoadInst(value) || LLVMIsAGetElementPtrInst(value) ||
               LLVMIsACastInst(value)) {
        g_ptr_array_add(work, LLVMGetOperand(value, 0));
    } else if (LLVMIsAConstant(value) || LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
        for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
            g_ptr_array_add(work, LLVMGetOperand(value, i));
    } else {
        return false;
    }
    return true;
}

static bool find_targets(LLVMValueRef call, GPtrArray *targets)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, LLVMGetCalledValue(call));
    for (unsigned i = 0; i < work->len; i++) {
        LLVMValueRef value = work->pdata[i];
        if (!g_hash_table_add(seen, value))
            continue;
        if (!LLVMIsAFunction(value) && !push_sources(work, value))
            return false;
        if (LLVMIsAFunction(value) &&
            LLVMGlobalGetValueType(value) == LLVMGetCalledFunctionType(call))
            g_ptr_array_add(targets, value);
    }
    return targets->len > 0;
}

static bool is_indirect_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) && !LLVMIsAFunction(LLVMGetCalledValue(value)) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(value));
}

static void make_direct(LLVMValueRef call)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    if (!find_targets(call, targets))
        return;
    for (unsigned i = 1; i < targets->len; i++)
        kiln_ir_promote_call(call, targets->pdata[i]);
    kiln_ir_set_callee(call, targets->pdata[0]);
}

/* ---- Arrays */

static bool is_in_loop(LLVMBasicBlockRef block)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GQueue work = G_QUEUE_INIT;
    for (LLVMBasicBlockRef from = block; from; from = g_queue_pop_head(&work)) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (g_hash_table_add(seen, LLVMGetSuccessor(branch, i)))
                g_queue_push_tail(&work, LLVMGetSuccessor(branch, i));
    }
    return g_hash_table_contains(seen, block);
}

static bool is_loose_alloca(LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) && !kiln_ir_is_fixed_alloca(value);
}

/* Each trip of a loop needs memory of its own, unless the stack is saved and restored around it. */
static void hoist_allocas(kiln_unit *unit, LLVMValueRef kernel)
{
    KILN_EACH_BLOCK (block, kernel) {
        bool saved = false;
        KILN_EACH_INSTRUCTION (slot, block) {
            saved = saved || kiln_ir_calls_intrinsic(slot, "llvm.stacksave");
            if (!is_loose_alloca(slot) || !LLVMIsAConstantInt(LLVMGetOperand(slot, 0)) ||
                (!saved && is_in_loop(block)))
                continue;
            LLVMInstructionRemoveFromParent(slot);
            kiln_ir_build_before(unit->builder, kiln_ir_first(kernel));
            LLVMInsertIntoBuilder(unit->builder, slot);
        }
    }
}

/* ---- Rounds */

bool kiln_dialect_is_unresolved(LLVMValueRef instruction)
{
    return is_indirect_call(instruction) || is_loose_alloca(instruction);
}

static bool calls_definition(LLVMValueRef value)
{
    return kiln_ir_called_definition(value);
}

static GPtrArray *find_all(LLVMValueRef function, bool (*test)(LLVMValueRef))
{
    GPtrArray *found = g_ptr_array_new();
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        if (test(instruction))
            g_ptr_array_add(found, instruction);
    return found;
}

static bool contains(LLVMValueRef function, bool (*test)(LLVMValueRef))
{
    g_autoptr(GPtrArray) found = find_all(function, test);
    return found->len > 0;
}

/* Gives whether the kernel now has calls to inline. */
static bool resolve_kernel(kiln_unit *unit, LLVMValueRef kernel)
{
    if (contains(kernel, calls_definition))
        return true;
    hoist_allocas(unit, kernel);
    g_autoptr(GPtrArray) calls = find_all(kernel, is_indirect_call);
    for (unsigned i = 0; i < calls->len; i++)
        make_direct(calls->pdata[i]);
    return contains(kernel, calls_definition);
}

static kiln_status flatten(kiln_unit *unit)
{
    bool more = true;
    for (int round = 0; more && round < MAX_ROUNDS; round++) {
        KILN_TRY(kiln_dialect_validate_calls(unit));
        KILN_TRY(kiln_pass_inline(unit));
        KILN_TRY(kiln_unit_run(unit, "function(sccp,simplifycfg)"));
        more = false;
        KILN_EACH_FUNCTION (function, unit->module)
            if (kiln_is_kernel(function) && resolve_kernel(unit, function))
                more = true;
    }
    return KILN_OK;
}

/* No device need give functions addresses: those that are still compared or stored get numbers. */
static void number_functions(kiln_unit *unit)
{
    uint64_t count = 0;
    KILN_EACH_FUNCTION (function, unit->module)
        if (is_address_taken(function)) {
            LLVMValueRef number =
                LLVMConstInt(LLVMInt64TypeInContext(unit->context), ++count, false);
            replace_address(function, LLVMConstIntToPtr(number, LLVMTypeOf(function)));
        }
}

/* With no allocas left to free, these do nothing. */
static void drop_stack_marks(LLVMValueRef function)
{
    KILN_EACH_INSTRUCTION_IN (call, function)
        if (kiln_ir_calls_intrinsic(call, "llvm.stackrestore"))
            LLVMInstructionEraseFromParent(call);
        else if (kiln_ir_calls_intrinsic(call, "llvm.stacksave"))
            kiln_ir_replace(call, LLVMGetPoison(LLVMTypeOf(call)));
}

kiln_status kiln_dialect_resolve(kiln_unit *unit)
{
    bool needed = false;
    KILN_EACH_FUNCTION (function, unit->module)
        needed =
            needed || contains(function, kiln_dialect_is_unresolved) || is_address_taken(function);
    if (needed) {
        KILN_TRY(flatten(unit));
        number_functions(unit);
        KILN_TRY(kiln_unit_run(unit, "globaldce"));
    }
    KILN_EACH_FUNCTION (function, unit->module)
        drop_stack_marks(function);
    return KILN_OK;
}
