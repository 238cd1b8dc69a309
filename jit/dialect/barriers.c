/* Makes barriers order every access. restrict promises that nothing else touches the memory, yet
 * other work-items do so between barriers; left in place, it would let loads move across them.
 *
 *   before:  define void @k(ptr noalias %p)          after:  define void @k(ptr %p)
 *              call void @kiln_barrier(), !noalias !1          call void @kiln_barrier()
 */
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"

#include <string.h>

static void drop_noalias(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        kiln_ir_remove_attribute(function, (int)i + 1, "noalias");
}

/* Gives false if the barrier may also be reached through a function pointer. */
static bool protect_callers(kiln_unit *unit, LLVMValueRef barrier)
{
    unsigned scopes = LLVMGetMDKindIDInContext(unit->context, "noalias", strlen("noalias"));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GQueue work = G_QUEUE_INIT;
    bool direct = true;
    for (LLVMValueRef callee = barrier; callee; callee = g_queue_pop_head(&work)) {
        drop_noalias(callee);
        KILN_EACH_USE (use, callee) {
            LLVMValueRef call = kiln_ir_call_through(use);
            direct = direct && call;
            if (!call)
                continue;
            LLVMSetMetadata(call, scopes, NULL);
            if (g_hash_table_add(seen, kiln_ir_function_of(call)))
                g_queue_push_tail(&work, kiln_ir_function_of(call));
        }
    }
    return direct;
}

static void protect(kiln_unit *unit, kiln_builtin kind)
{
    LLVMValueRef barrier = LLVMGetNamedFunction(unit->module, kiln_builtin_name(kind));
    if (!barrier || protect_callers(unit, barrier))
        return;
    KILN_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function))
            drop_noalias(function);
}

void kiln_dialect_protect_barriers(kiln_unit *unit)
{
    protect(unit, KILN_BUILTIN_BARRIER);
    protect(unit, KILN_BUILTIN_SUBGROUP_BARRIER);
}
