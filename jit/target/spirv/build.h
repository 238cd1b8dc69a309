/* What the SPIR-V passes share when they build IR. */
#ifndef KILN_JIT_TARGET_SPIRV_BUILD_H
#define KILN_JIT_TARGET_SPIRV_BUILD_H

#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/unit.h"

/* The back end's numbers for the storage classes. */
enum {
    KILN_SPIRV_PRIVATE,
    KILN_SPIRV_GLOBAL,
    KILN_SPIRV_CONSTANT,
    KILN_SPIRV_LOCAL,
    KILN_SPIRV_GENERIC,
    KILN_SPIRV_FUTURE_PRIVATE, /* stands for private while 0 still means generic */
};

/* Builds an instruction's replacement and returns it, or returns NULL to leave it alone.
 * The builder starts just before the instruction. */
typedef LLVMValueRef kiln_spirv_rule(kiln_unit *unit, LLVMValueRef instruction);

/* Applies a rule to the module's instructions, but not to those that it builds.
 * Returns whether anything was replaced. */
bool kiln_spirv_rewrite(kiln_unit *unit, kiln_spirv_rule *rule);

/* Calls a SPIR-V instruction by the name that the back end knows, such as __spirv_ocl_sin. */
LLVMValueRef kiln_spirv_call(kiln_unit *unit, const char *name, LLVMTypeRef result,
                             LLVMValueRef *args, unsigned count);

/* A work-item query, in dimension 0. */
LLVMValueRef kiln_spirv_ask(kiln_unit *unit, kiln_builtin query);

/* A new function with one empty block, which always-inline dissolves. */
LLVMValueRef kiln_spirv_helper(kiln_unit *unit, LLVMTypeRef type);
/* For a rule that needs control flow. Builds a call of a new helper, and moves the builder into
 * it. args become its parameters. */
LLVMValueRef kiln_spirv_outline(kiln_unit *unit, LLVMTypeRef result, LLVMValueRef *args,
                                unsigned count);
/* A new block in the function that the builder is in. */
LLVMBasicBlockRef kiln_spirv_block(kiln_unit *unit);
void kiln_spirv_position_after_phis(kiln_unit *unit, LLVMValueRef phi);

/* Loads or stores at a byte offset from where access does, as volatile and aligned as it is. */
LLVMValueRef kiln_spirv_load_part(kiln_unit *unit, LLVMValueRef access, uint64_t offset,
                                  LLVMTypeRef type);
LLVMValueRef kiln_spirv_store_part(kiln_unit *unit, LLVMValueRef access, uint64_t offset,
                                   LLVMValueRef value);

/* Keeps the alignment, and deletes the old one. */
void kiln_spirv_replace_global(kiln_unit *unit, LLVMValueRef old, LLVMValueRef fresh);

static inline LLVMTypeRef kiln_spirv_int(const kiln_unit *unit, unsigned bits)
{
    return LLVMIntTypeInContext(unit->context, bits);
}

static inline LLVMValueRef kiln_spirv_const(const kiln_unit *unit, unsigned bits, int64_t value)
{
    return LLVMConstInt(kiln_spirv_int(unit, bits), value, true);
}

/* An integer constant of the same type as like. */
static inline LLVMValueRef kiln_spirv_like(LLVMValueRef like, int64_t value)
{
    return LLVMConstInt(LLVMTypeOf(like), value, true);
}

static inline bool kiln_spirv_has_kind(LLVMValueRef value, LLVMTypeKind kind)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == kind;
}

LLVMValueRef kiln_spirv_largest(kiln_unit *unit, LLVMTypeRef type, bool is_signed);

unsigned kiln_spirv_bits(const kiln_unit *unit, LLVMTypeRef type);
/* Whether SPIR-V can keep a value of this type in memory, pointers aside. */
bool kiln_spirv_is_plain(LLVMTypeRef type);

/* The layout of half, float or double. Zeros for any other type. */
typedef struct {
    int bits, fraction_bits;
    int64_t bias;
} kiln_spirv_format;

kiln_spirv_format kiln_spirv_format_of(LLVMTypeRef type);
LLVMValueRef kiln_spirv_as_bits(kiln_unit *unit, LLVMValueRef real);

#endif
