/* printf and assert become stores to a report, which the runtime reads (common/report.h). */
#ifndef KILN_JIT_DIALECT_REPORT_REPORT_H
#define KILN_JIT_DIALECT_REPORT_REPORT_H

#include "jit/ir/ir.h"
#include "jit/unit.h"

/* All that print and fail call these, from gathering until they are lowered. */
#define KILN_REPORT_PREFIX "kiln.report."
#define KILN_REPORT_PRINT KILN_REPORT_PREFIX "print" /* i32 (i1 to_stderr, ptr format, ...) */
#define KILN_REPORT_FAIL KILN_REPORT_PREFIX "fail"   /* as __assert_fail */
#define KILN_REPORT_TRAP "llvm.trap"

/* The lowering of one kernel. */
typedef struct {
    kiln_unit *unit;
    LLVMValueRef kernel;
    LLVMValueRef report; /* its last parameter */
    GString *texts;
} kiln_reporter;

/* ---- build.c */

LLVMValueRef kiln_report_word(const kiln_reporter *reporter, uint64_t value);
/* Adds to the kernel's texts, and gives the word that names this one. */
LLVMValueRef kiln_report_text(kiln_reporter *reporter, const char *text);
LLVMValueRef kiln_report_field(const kiln_reporter *reporter, size_t offset);
/* Adds atomically to a field, and gives what it held. */
LLVMValueRef kiln_report_count(const kiln_reporter *reporter, size_t offset, LLVMValueRef amount);

/* ---- panic.c */

/* A panic is a failure with no expression, and these two in place of its file and function. */
char *kiln_report_describe_panic(LLVMValueRef location, LLVMValueRef cause);

/* ---- print.c, assert.c: each replaces all such calls in the kernel. */

kiln_status kiln_report_lower_prints(kiln_reporter *reporter, const GPtrArray *calls);
void kiln_report_lower_asserts(kiln_reporter *reporter, const GPtrArray *calls);

/* ---- stop.c */

/* Gives each of these "unreachable" instructions a safe way out of the kernel instead. */
void kiln_report_stop_at(kiln_unit *unit, LLVMValueRef kernel, const GPtrArray *ends);

#endif
