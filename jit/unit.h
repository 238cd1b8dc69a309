/* The state of one job, which every pass receives. */
#ifndef KILN_JIT_UNIT_H
#define KILN_JIT_UNIT_H

#include "arch/arch.h"
#include "common/error.h"
#include "common/job.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

typedef struct {
    const char *name;     /* the module's, for messages */
    const char *dump_dir; /* or NULL */
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    GString *errors; /* what LLVM has reported through its diagnostic handler */

    /* For kiln-cc, which prepares a module only to see whether it is refused. */
    bool incomplete;         /* other files may yet settle its function pointers and array sizes */
    LLVMMetadataRef culprit; /* the location of what was refused, if it has one */

    /* Set for a compile job only. */
    kiln_arch arch;
    const kiln_processor *seen_as; /* by the kernels: arch's, or the one that the CPU rehearses */
    kiln_variant variant;
    kiln_bytes constants;
    struct kiln_remarks *remarks; /* NULL unless an explanation is wanted */
    LLVMTargetMachineRef machine;
    const char *unsafe_pass; /* one of LLVM's that would miscompile the module, or NULL */
} kiln_unit;

void kiln_unit_init(kiln_unit *unit, const char *name, const char *dump_dir);
void kiln_unit_clear(kiln_unit *unit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_unit, kiln_unit_clear)

/* Run LLVM's own passes, spelled as for opt -passes. */
kiln_status kiln_unit_run(kiln_unit *unit, const char *passes);
kiln_status kiln_unit_run_on(kiln_unit *unit, LLVMValueRef function, const char *passes);

/* Sets which of LLVM's passes run and how far they search, to suit the size of the function or,
 * with NULL, of the module's largest. Whatever runs them does this first. */
void kiln_unit_tune_passes(const kiln_unit *unit, LLVMValueRef function);

/* Ends a stage of Kiln's own: dumps the module if asked to, and fails if it is no longer valid. */
kiln_status kiln_unit_checkpoint(kiln_unit *unit, const char *stage);

/* The pass that unrolls a loop only if it can do so completely. */
#define KILN_FULL_UNROLL "loop-unroll<O3;no-partial;no-peeling;no-runtime;no-upperbound>"

#endif
