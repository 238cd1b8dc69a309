/* Finds float expressions that C quietly computes in double, such as x * 0.5 and sqrt(x).
 *
 * IR does not say which conversions were casts. So one counts as a slip if the float meets a double
 * or a math function, and the result goes straight back to less than a double. Accumulating in
 * double, storing one, and (double)a * b are all taken to be meant. */
#include "jit/explain/explain.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <llvm-c/DebugInfo.h>

#define WARNING "warning: float promoted to double, which is much slower: "

static bool has_kind(LLVMValueRef value, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(kiln_ir_element(LLVMTypeOf(value))) == kind;
}

/* Kiln's libraries have no debug information. */
static bool is_math_call(LLVMValueRef value)
{
    LLVMValueRef callee = LLVMIsACallInst(value) ? LLVMGetCalledValue(value) : NULL;
    return callee && LLVMIsAFunction(callee) && !LLVMGetSubprogram(callee) &&
           has_kind(value, LLVMDoubleTypeKind) && !kiln_ir_calls_intrinsic(value, "llvm.fmuladd");
}

static bool is_arithmetic(LLVMValueRef value)
{
    return LLVMIsABinaryOperator(value) || kiln_ir_is(value, LLVMFNeg) ||
           LLVMIsASelectInst(value) || kiln_ir_calls_intrinsic(value, "llvm.fmuladd") ||
           is_math_call(value);
}

/* The phi of a ?: is followed, but not one that leads back round a loop. */
static bool is_narrowed(LLVMValueRef start)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_ptr_array_add(values, start);
    bool narrowed = LLVMIsAFCmpInst(start);
    for (unsigned i = 0; i < values->len; i++)
        KILN_EACH_USE (use, values->pdata[i]) {
            LLVMValueRef user = LLVMGetUser(use);
            if (user == start)
                return false;
            narrowed |= LLVMIsAFPTruncInst(user) || LLVMIsAFCmpInst(user) ||
                        LLVMIsAFPToSIInst(user) || LLVMIsAFPToUIInst(user);
            bool carries = is_arithmetic(user) || LLVMIsAPHINode(user);
            if (carries && has_kind(user, LLVMDoubleTypeKind) && g_hash_table_add(seen, user))
                g_ptr_array_add(values, user);
        }
    return narrowed;
}

static const char *warning_for(LLVMValueRef user)
{
    if (is_math_call(user))
        return WARNING "call the float function, such as sqrtf for sqrt";
    const char *warning = NULL;
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (!has_kind(operand, LLVMDoubleTypeKind) || LLVMIsAFPExtInst(operand))
            continue;
        if (LLVMIsAConstant(operand))
            return WARNING "write the constant with an f, as in 0.5f";
        /* A double that has been loaded or carried round a loop is one that the author chose. */
        if (!LLVMIsAFCmpInst(user) && !LLVMIsAPHINode(operand) && !LLVMIsALoadInst(operand))
            warning = WARNING "make the other operand a float";
    }
    return warning;
}

static void check(const kiln_unit *unit, const char *kernel, LLVMValueRef conversion)
{
    KILN_EACH_USE (use, conversion) {
        LLVMValueRef user = LLVMGetUser(use);
        const char *warning =
            is_arithmetic(user) || LLVMIsAFCmpInst(user) ? warning_for(user) : NULL;
        if (warning && is_narrowed(user))
            kiln_remark_at(unit, kernel, conversion, warning);
    }
}

static void search(const kiln_unit *unit, const char *kernel, LLVMValueRef function,
                   GHashTable *seen)
{
    KILN_EACH_INSTRUCTION_IN (instruction, function) {
        LLVMValueRef callee = kiln_ir_called_definition(instruction);
        if (callee && LLVMGetSubprogram(callee) && g_hash_table_add(seen, callee))
            search(unit, kernel, callee, seen);
        if (LLVMIsAFPExtInst(instruction) && has_kind(instruction, LLVMDoubleTypeKind))
            check(unit, kernel, instruction);
    }
}

void kiln_explain_promotions(const kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (kiln_is_kernel(function))
            search(unit, kiln_ir_name(function), function, seen);
    }
}
