/* Refuses constant tables that point at each other in a cycle: PTX cannot name one before it is
 * defined, and the back end aborts. */
#include "jit/ir/ir.h"
#include "jit/target/nvptx/passes.h"

typedef struct {
    GHashTable *entered, *finished;
} walk;

/* Gives a constant on a cycle that can be reached from this one, or NULL. */
static LLVMValueRef find_cycle(const walk *w, LLVMValueRef value)
{
    if (!LLVMIsAConstant(value) || LLVMIsAFunction(value) || !LLVMGetNumOperands(value) ||
        g_hash_table_contains(w->finished, value))
        return NULL;
    if (!g_hash_table_add(w->entered, value))
        return value;
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef found = find_cycle(w, LLVMGetOperand(value, i));
        if (found)
            return found;
    }
    g_hash_table_add(w->finished, value);
    return NULL;
}

kiln_status kiln_nvptx_check_tables(const kiln_unit *unit, const kiln_binary *binary)
{
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
    const walk w = {entered, finished};
    for (uint32_t k = 0; k < binary->entry_count; k++) {
        const kiln_entry *entry = &binary->entries[k];
        KILN_EACH_INSTRUCTION_IN (instruction, LLVMGetNamedFunction(unit->module, entry->symbol))
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                if (find_cycle(&w, LLVMGetOperand(instruction, i)))
                    return kiln_gpu_refuse(unit, entry,
                                           "its constant tables point at each other in a cycle, "
                                           "which PTX cannot express; use indices instead");
    }
    return KILN_OK;
}
