#include "jit/dialect/report/report.h"
#include "jit/ir/builtins.h"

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
