/* Removes what the front end's target and flags left on the IR.
 *
 *   before:  define spir_func void @f() noinline optnone sspstrong "target-cpu"="znver3"
 *   after:   define void @f() convergent nounwind "no-builtins"
 *
 * Any function may turn out to reach a barrier, so all are convergent. "no-builtins" keeps the
 * optimiser from inventing calls to a C library that no device has. */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/debug.h"
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <string.h>

enum { FUNCTION = LLVMAttributeFunctionIndex };

/* Hints that some target cannot take, and that change nothing by going. */
static bool drop_hint(LLVMValueRef call)
{
    static const char *const hints[] = {"llvm.var.annotation", "llvm.prefetch", "llvm.fake.use",
                                        "llvm.donothing"};
    static const char *const identities[] = {"llvm.annotation", "llvm.ptr.annotation",
                                             "llvm.threadlocal.address", "llvm.arithmetic.fence"};
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (kiln_ir_calls_intrinsic(call, hints[i])) {
            LLVMInstructionEraseFromParent(call);
            return true;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
        if (kiln_ir_calls_intrinsic(call, identities[i])) {
            kiln_ir_replace(call, LLVMGetOperand(call, 0));
            return true;
        }
    return false;
}

static void strip_instruction(LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction) ||
        (LLVMIsAIntrinsicInst(instruction) && drop_hint(instruction)))
        return;
    kiln_ir_clear_function_attributes(instruction);
    LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
    LLVMSetTailCall(instruction, false);
}

static void strip_definition(LLVMValueRef function)
{
    static const char no_builtins[] = "no-builtins";
    LLVMContextRef context = LLVMGetValueContext(function);
    kiln_ir_add_attribute(function, FUNCTION, "convergent", 0);
    LLVMAddAttributeAtIndex(
        function, FUNCTION,
        LLVMCreateStringAttribute(context, no_builtins, strlen(no_builtins), "", 0));
    KILN_EACH_INSTRUCTION_IN (instruction, function)
        strip_instruction(instruction);
}

static bool is_pure(const char *name)
{
    kiln_builtin builtin = kiln_builtin_named(name);
    return g_str_has_prefix(name, KILN_MATH_PREFIX) ||
           (builtin != KILN_BUILTIN_NONE && builtin != KILN_BUILTIN_BARRIER &&
            !kiln_is_exchange(builtin));
}

void kiln_dialect_strip_function(LLVMValueRef function)
{
    bool kernel = kiln_is_kernel(function), stepped = kiln_debug_is_stepped(function);
    kiln_ir_strip_function(function);
    kiln_ir_clear_function_attributes(function);
    kiln_set_kernel(function, kernel);
    if (stepped)
        kiln_debug_set_stepped(function);
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    kiln_ir_add_attribute(function, FUNCTION, "nounwind", 0);

    if (!LLVMIsDeclaration(function))
        strip_definition(function);
    else if (is_pure(kiln_ir_name(function)))
        kiln_declare_pure(function);
    else
        kiln_declare_convergent(function);
}

void kiln_dialect_strip_host(kiln_unit *unit)
{
    LLVMSetModuleInlineAsm2(unit->module, "", 0);
    kiln_ir_strip_module(unit->module);
    KILN_EACH_FUNCTION (function, unit->module)
        if (!LLVMGetIntrinsicID(function))
            kiln_dialect_strip_function(function);
}
