/* Makes a work-item that fails an assertion, or traps, say so in the report and stop. A real trap
 * would take the application's CUDA context, or its process, with it.
 *
 *   before:  call void @kiln.report.fail(ptr @"i < n", ptr @"k.c", i32 4, ptr @"void k()")
 *            unreachable
 *   after:   %earlier = atomicrmw add ptr %failures, i64 1
 *            if %earlier is 0: store the text and the global id
 *            ret void
 */
#include "common/report.h"
#include "jit/dialect/dialect.h"
#include "jit/dialect/report/report.h"
#include "jit/ir/builtins.h"
#include "jit/ir/shim.h"
#include "jit/ir/where.h"
#include "jit/vectorise/shim.h"

enum { EXPRESSION, FILE_NAME, LINE, FUNCTION };

static char *describe_trap(LLVMValueRef call)
{
    g_autofree char *where = kiln_ir_where(call);
    return g_strdup_printf("%s%strapped", where, *where ? ": " : "");
}

static char *describe(LLVMValueRef call)
{
    if (g_str_equal(kiln_ir_callee_name(call), KILN_REPORT_TRAP))
        return describe_trap(call);
    if (LLVMIsNull(LLVMGetOperand(call, EXPRESSION)))
        return kiln_report_describe_panic(LLVMGetOperand(call, FILE_NAME),
                                          LLVMGetOperand(call, FUNCTION));
    g_autoptr(kiln_message) expression = kiln_ir_constant_string(LLVMGetOperand(call, EXPRESSION));
    g_autoptr(kiln_message) file = kiln_ir_constant_string(LLVMGetOperand(call, FILE_NAME));
    g_autoptr(kiln_message) function = kiln_ir_constant_string(LLVMGetOperand(call, FUNCTION));
    LLVMValueRef line = LLVMIsAConstantInt(LLVMGetOperand(call, LINE));
    return g_strdup_printf("%s:%llu: %s%sassertion '%s' failed", file ? file : "?",
                           line ? LLVMConstIntGetZExtValue(line) : 0, function ? function : "",
                           function ? ": " : "", expression ? expression : "?");
}

static void build_record(kiln_reporter *reporter, LLVMValueRef call)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    kiln_ir_build_before(builder, call);
    LLVMValueRef earlier =
        kiln_report_count(reporter, offsetof(kiln_report, failures), kiln_report_word(reporter, 1));
    kiln_shim_build_if(builder, LLVMBuildIsNull(builder, earlier, ""), call);

    g_autofree char *text = describe(call);
    LLVMBuildStore(builder, kiln_report_text(reporter, text),
                   kiln_report_field(reporter, offsetof(kiln_report, assertion)));
    for (unsigned dim = 0; dim < 3; dim++) {
        LLVMValueRef which =
            LLVMConstInt(LLVMInt32TypeInContext(reporter->unit->context), dim, false);
        LLVMValueRef id = kiln_ir_call(builder, kiln_builtin_name(KILN_BUILTIN_GLOBAL_ID),
                                       LLVMTypeOf(earlier), &which, 1);
        kiln_dialect_strip_function(LLVMGetCalledValue(id));
        size_t offset = offsetof(kiln_report, item) + (dim * sizeof(uint64_t));
        LLVMBuildStore(builder, id, kiln_report_field(reporter, offset));
    }
}

/* IR need not have said that the call never returns. */
static LLVMValueRef end_block_at(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
    kiln_shim_split_before(call);
    LLVMInstructionEraseFromParent(call);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    LLVMPositionBuilderAtEnd(builder, block);
    return LLVMBuildUnreachable(builder);
}

void kiln_report_lower_asserts(kiln_reporter *reporter, const GPtrArray *calls)
{
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    for (unsigned i = 0; i < calls->len; i++) {
        build_record(reporter, calls->pdata[i]);
        g_ptr_array_add(ends, end_block_at(reporter->unit->builder, calls->pdata[i]));
    }
    if (ends->len)
        kiln_report_stop_at(reporter->unit, reporter->kernel, ends);
}
