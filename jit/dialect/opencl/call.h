/* A call of one of OpenCL C's built-in functions, and the families that are built as IR. */
#ifndef KILN_JIT_DIALECT_OPENCL_CALL_H
#define KILN_JIT_DIALECT_OPENCL_CALL_H

#include <llvm-c/Core.h>
#include <stdbool.h>

enum { KILN_CL_MAX_ARGS = 6 };

/* What a mangled name says that LLVM's types do not: signedness, and what pointers point to. */
typedef struct {
    char name[64];
    unsigned count;
    /* Per parameter, the Itanium letter of its scalar, element or pointee; 'H' for half. */
    char letters[KILN_CL_MAX_ARGS];
    unsigned first_lanes; /* of the first parameter, or of what it points to */
} kiln_cl_signature;

bool kiln_cl_demangle(const char *symbol, kiln_cl_signature *signature);
bool kiln_cl_is_signed(char letter);
unsigned kiln_cl_bytes(char letter);
/* The last letter of a name's _rte, _rtz, _rtp or _rtn; or 0. */
char kiln_cl_rounding(const char *name);

typedef struct {
    LLVMBuilderRef builder; /* placed before the call */
    LLVMModuleRef library;
    LLVMValueRef instruction;
    kiln_cl_signature signature;
    LLVMValueRef args[KILN_CL_MAX_ARGS];
    LLVMTypeRef result;
} kiln_cl_call;

/* Each gives the call's value (anything, if it has none), or NULL if it knows no such function. */
typedef LLVMValueRef kiln_cl_builder(const kiln_cl_call *call);
kiln_cl_builder kiln_cl_build_atomic, kiln_cl_build_collective, kiln_cl_build_conversion;
kiln_cl_builder kiln_cl_build_select, kiln_cl_build_any_all, kiln_cl_build_shuffle;
kiln_cl_builder kiln_cl_build_load, kiln_cl_build_store, kiln_cl_build_fence;
kiln_cl_builder kiln_cl_build_group_copy, kiln_cl_build_wait, kiln_cl_build_prefetch;

LLVMValueRef kiln_cl_top_bit(LLVMBuilderRef builder, LLVMValueRef integer);

#endif
