/* Checks the declarations of reductions, and tells the optimiser how little they touch. It runs
 * once the front end's attributes are gone. */
#include "jit/ir/reductions.h"
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

/* LLVM's encoding of memory(argmem: readwrite, inaccessiblemem: readwrite). */
enum { ARGUMENT_AND_HIDDEN_MEMORY = 0xf };

static kiln_status check_type(kiln_unit *unit, LLVMValueRef function, kiln_reduction reduction)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(unit->context, KILN_SPACE_GENERIC);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(unit->context),
                                        KILN_TYPES(pointer, reduction.type), false);
    if (type == LLVMGlobalGetValueType(function))
        return KILN_OK;
    g_autoptr(kiln_message) given = LLVMPrintTypeToString(LLVMGlobalGetValueType(function));
    g_autoptr(kiln_message) expected = LLVMPrintTypeToString(type);
    return kiln_fail(KILN_ERROR_COMPILE, "%s declares '%s' as %s, but its type is %s", unit->name,
                     kiln_ir_name(function), given, expected);
}

kiln_status kiln_dialect_declare_reductions(kiln_unit *unit)
{
    enum { FUNCTION = LLVMAttributeFunctionIndex };
    KILN_EACH_FUNCTION (function, unit->module) {
        kiln_reduction reduction;
        if (!kiln_is_reduction(function, &reduction))
            continue;
        KILN_TRY(check_type(unit, function, reduction));
        kiln_ir_remove_attribute(function, FUNCTION, "convergent");
        kiln_ir_add_attribute(function, FUNCTION, "memory", ARGUMENT_AND_HIDDEN_MEMORY);
        kiln_ir_add_attribute(function, FUNCTION, "nosync", 0);
        kiln_ir_add_attribute(function, FUNCTION, "willreturn", 0);
    }
    return KILN_OK;
}
