#include "jit/dialect/report/report.h"
#include "jit/ir/builtins.h"
#include "jit/vectorise/shim.h"

#include <string.h>

LLVMValueRef kiln_report_word(const kiln_reporter *reporter, uint64_t value)
{
    return LLVMConstInt(LLVMInt64TypeInContext(reporter->unit->context), value, false);
}

LLVMValueRef kiln_report_text(kiln_reporter *reporter, const char *text)
{
    size_t offset = reporter->texts->len;
    g_string_append_len(reporter->texts, text, (gssize)strlen(text) + 1);
    return kiln_report_word(reporter, offset);
}

LLVMValueRef kiln_report_field(const kiln_reporter *reporter, size_t offset)
{
    return kiln_ir_offset(reporter->unit->builder, reporter->report, offset);
}

LLVMValueRef kiln_report_count(const kiln_reporter *reporter, size_t offset, LLVMValueRef amount)
{
    LLVMValueRef field = kiln_report_field(reporter, offset);
    return LLVMBuildAtomicRMWSyncScope(reporter->unit->builder, LLVMAtomicRMWBinOpAdd, field,
                                       amount, LLVMAtomicOrderingMonotonic,
                                       kiln_atomic_scope(field));
}

void kiln_report_build_if(const kiln_reporter *reporter, LLVMValueRef condition,
                          LLVMValueRef instruction)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    LLVMBasicBlockRef head = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef tail = kiln_shim_split_before(instruction);
    LLVMBasicBlockRef body = LLVMInsertBasicBlockInContext(reporter->unit->context, tail, "report");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMPositionBuilderAtEnd(builder, head);
    LLVMBuildCondBr(builder, condition, body, tail);
    LLVMPositionBuilderAtEnd(builder, body);
    LLVMPositionBuilderBefore(builder, LLVMBuildBr(builder, tail));
}
