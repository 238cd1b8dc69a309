/* Removes the checks and counters that clang's front end writes for the host's sake.
 *
 *   before:  br i1 %ok, label %next, label %bad       after:  br i1 true, label %next, label %bad
 *          bad:                                             bad:
 *            call void @__ubsan_handle_..._abort()            unreachable
 *            unreachable
 *
 * The other sanitizers are passes that run later, on the host's module alone. */
#include "jit/ir/ir.h"
#include "tools/cc/plugin/plugin.h"

static bool is_instrumentation(LLVMValueRef instruction)
{
    static const char *const prefixes[] = {
        "__ubsan_handle_",
        "__asan_handle_no_return", /* before a failed assert, under ASan and UBSan together */
        "llvm.ubsantrap",          /* -fsanitize-trap and -ftrapv */
        "llvm.instrprof.",         /* -fprofile-instr-generate */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(kiln_ir_callee_name(instruction), prefixes[i]))
            return true;
    return false;
}

/* Left alone, a branch to "unreachable" would promise that the check holds, and some checks are
 * about behaviour that C defines, such as unsigned overflow. */
static void branch_around(LLVMBasicBlockRef block)
{
    LLVMValueRef label = LLVMBasicBlockAsValue(block);
    LLVMTypeRef flag = LLVMInt1TypeInContext(LLVMGetValueContext(label));
    KILN_EACH_USE (use, label) {
        LLVMValueRef branch = LLVMIsABranchInst(LLVMGetUser(use));
        if (branch && LLVMIsConditional(branch))
            LLVMSetCondition(branch,
                             LLVMConstInt(flag, LLVMGetSuccessor(branch, 0) != block, false));
    }
}

bool kiln_strip_instrumentation(LLVMValueRef function)
{
    bool found = false;
    KILN_EACH_INSTRUCTION_IN (instruction, function) {
        if (!is_instrumentation(instruction))
            continue;
        if (LLVMIsAUnreachableInst(LLVMGetNextInstruction(instruction)))
            branch_around(LLVMGetInstructionParent(instruction));
        LLVMInstructionEraseFromParent(instruction);
        found = true;
    }
    return found;
}
