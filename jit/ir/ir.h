/* Small conveniences over LLVM-C. */
#ifndef KILN_JIT_IR_IR_H
#define KILN_JIT_IR_IR_H

#include "common/bytes.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

/* These loops step ahead first, so the body may erase the current element. */
#define KILN_EACH(type, it, first, next)                            \
    for (type it = (first), it##_next = (it) ? next(it) : NULL; it; \
         (it) = it##_next, it##_next = (it) ? next(it) : NULL)
#define KILN_EACH_FUNCTION(it, module) \
    KILN_EACH(LLVMValueRef, it, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define KILN_EACH_GLOBAL(it, module) \
    KILN_EACH(LLVMValueRef, it, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define KILN_EACH_ALIAS(it, module) \
    KILN_EACH(LLVMValueRef, it, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias)
#define KILN_EACH_IFUNC(it, module) \
    KILN_EACH(LLVMValueRef, it, LLVMGetFirstGlobalIFunc(module), LLVMGetNextGlobalIFunc)
#define KILN_EACH_BLOCK(it, function) \
    KILN_EACH(LLVMBasicBlockRef, it, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define KILN_EACH_INSTRUCTION(it, block) \
    KILN_EACH(LLVMValueRef, it, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define KILN_EACH_INSTRUCTION_IN(it, function) \
    KILN_EACH(LLVMValueRef, it, kiln_ir_first(function), kiln_ir_next)
#define KILN_EACH_USE(it, value) KILN_EACH(LLVMUseRef, it, LLVMGetFirstUse(value), LLVMGetNextUse)
#define KILN_EACH_PHI(it, block)                                               \
    for (LLVMValueRef it = LLVMGetFirstInstruction(block); LLVMIsAPHINode(it); \
         (it) = LLVMGetNextInstruction(it))

/* Text from LLVM, for g_autoptr. */
typedef char kiln_message;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kiln_message, LLVMDisposeMessage)

/* Copies a buffer into a result, and disposes of it. */
kiln_bytes kiln_ir_take_buffer(LLVMMemoryBufferRef buffer);

/* A function's instructions, across its blocks. */
size_t kiln_ir_size(LLVMValueRef function);
LLVMValueRef kiln_ir_first(LLVMValueRef function);
LLVMValueRef kiln_ir_next(LLVMValueRef instruction);

const char *kiln_ir_name(LLVMValueRef value);
bool kiln_ir_is(LLVMValueRef value, LLVMOpcode opcode);
/* The name of the function that value calls, or "" if it is no direct call. */
const char *kiln_ir_callee_name(LLVMValueRef value);
/* Whether value calls that intrinsic, named without its type suffixes. */
bool kiln_ir_calls_intrinsic(LLVMValueRef value, const char *name);
/* Replaces an instruction's uses and erases it. */
void kiln_ir_replace(LLVMValueRef instruction, LLVMValueRef value);

/* Calls a function by name, declaring it if need be. */
LLVMValueRef kiln_ir_call(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                          LLVMValueRef *args, unsigned count);
LLVMValueRef kiln_ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                               unsigned overload_count, LLVMValueRef *args, unsigned count);

/* An array and its length, as the pair of arguments that LLVM-C takes. */
#define KILN_LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define KILN_VALUES(...) KILN_LIST(LLVMValueRef, __VA_ARGS__)
#define KILN_TYPES(...) KILN_LIST(LLVMTypeRef, __VA_ARGS__)

/* index is LLVM's: a parameter's number plus one, or LLVMAttributeFunctionIndex. */
void kiln_ir_add_attribute(LLVMValueRef function, int index, const char *name, uint64_t value);
LLVMAttributeRef kiln_ir_attribute(LLVMValueRef function, int index, const char *name);
void kiln_ir_remove_attribute(LLVMValueRef function, int index, const char *name);

/* The node attached to a function or global under that name, or NULL. */
LLVMValueRef kiln_ir_global_metadata(LLVMValueRef global, const char *name);
void kiln_ir_set_global_metadata(LLVMValueRef global, const char *name, LLVMMetadataRef *operands,
                                 size_t count);

#define KILN_IS_ONE_OF(name, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, name)

LLVMValueRef kiln_ir_function_of(LLVMValueRef instruction);
/* The call whose callee is that use, with the callee's own type; or NULL. */
LLVMValueRef kiln_ir_call_through(LLVMUseRef use);
/* Every such call of a function. The caller frees the array. */
GPtrArray *kiln_ir_calls_of(LLVMValueRef function);
bool kiln_ir_calls_declaration(LLVMValueRef value);
/* The defined function that value calls directly, or NULL. */
LLVMValueRef kiln_ir_called_definition(LLVMValueRef value);
void kiln_ir_set_callee(LLVMValueRef call, LLVMValueRef callee);
/* Whether an alloca runs once, with a constant size. */
bool kiln_ir_is_fixed_alloca(LLVMValueRef slot);

/* Builds before an instruction, at its place in the source. */
void kiln_ir_build_before(LLVMBuilderRef builder, LLVMValueRef instruction);
LLVMValueRef kiln_ir_entry_alloca(LLVMValueRef function, LLVMTypeRef type);
LLVMValueRef kiln_ir_offset(LLVMBuilderRef builder, LLVMValueRef pointer, uint64_t bytes);

/* These treat a scalar as a vector with that value in every lane. */
LLVMTypeRef kiln_ir_element(LLVMTypeRef type);
unsigned kiln_ir_lanes(LLVMTypeRef type);
bool kiln_ir_is_real(LLVMTypeRef type); /* half, float or double */
LLVMValueRef kiln_ir_lane(LLVMBuilderRef builder, LLVMValueRef vector, unsigned lane);
LLVMValueRef kiln_ir_set_lane(LLVMBuilderRef builder, LLVMValueRef vector, unsigned lane,
                              LLVMValueRef value);

/* count lanes of a, and then of b if there is one, from first on and round again. */
LLVMValueRef kiln_ir_slice(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, unsigned first,
                           unsigned count);

#endif
