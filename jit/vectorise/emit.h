/* The state shared by the files that write the vector function. */
#ifndef KILN_JIT_VECTORISE_EMIT_H
#define KILN_JIT_VECTORISE_EMIT_H

#include "jit/ir/ir.h"
#include "jit/vectorise/rules.h"

/* What stands for a scalar value in the vector function. */
typedef struct {
    /* Linear or likely: lane 0's value, even if that lane is off. A strided integer's is an i64,
     * whose upper bits mean something only if the shape is wide. */
    LLVMValueRef base;
    LLVMValueRef holds;  /* likely: whether the base is right. NULL is true. */
    LLVMValueRef vector; /* likely or varying */
} kiln_form;

typedef struct {
    kiln_shapes shapes;
    unsigned width;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTypeRef i1, i32, i64;
    LLVMValueRef function;
    GHashTable *forms;
    LLVMValueRef mask; /* the lanes that are on; NULL if all are */
    LLVMBasicBlockRef bail_out;
} kiln_emitter;

/* ---- emit.c: a scalar value's forms, and masks */

kiln_form *kiln_form_of(kiln_emitter *e, LLVMValueRef scalar);
LLVMValueRef kiln_base(kiln_emitter *e, LLVMValueRef scalar);
LLVMValueRef kiln_base_i64(kiln_emitter *e, LLVMValueRef scalar);
LLVMValueRef kiln_vector(kiln_emitter *e, LLVMValueRef scalar);
/* The base if the value is uniform, for operands that may be either. */
LLVMValueRef kiln_base_or_vector(kiln_emitter *e, LLVMValueRef scalar);

LLVMTypeRef kiln_vector_type(const kiln_emitter *e, LLVMTypeRef scalar);
LLVMValueRef kiln_int64(const kiln_emitter *e, int64_t number);
LLVMValueRef kiln_splat(kiln_emitter *e, LLVMValueRef value);
/* base + stride * lane */
LLVMValueRef kiln_ramp(kiln_emitter *e, LLVMValueRef base, int64_t stride);

/* a and b, where NULL is true and poison in b counts only where a is true. */
LLVMValueRef kiln_both(kiln_emitter *e, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef kiln_mask_or_all(const kiln_emitter *e);
LLVMValueRef kiln_mask_bits(kiln_emitter *e, LLVMValueRef mask);
LLVMValueRef kiln_any(kiln_emitter *e, LLVMValueRef mask);
LLVMValueRef kiln_all(kiln_emitter *e, LLVMValueRef mask);

LLVMBasicBlockRef kiln_new_block(kiln_emitter *e);
LLVMValueRef kiln_new_variable(kiln_emitter *e, LLVMTypeRef type);
/* Branches, telling the optimiser that the condition is nearly always true. */
void kiln_branch_expecting(kiln_emitter *e, LLVMValueRef condition, LLVMBasicBlockRef usual,
                           LLVMBasicBlockRef rare);

/* ---- One kind of instruction each */

void kiln_emit_linear(kiln_emitter *e, LLVMValueRef instruction);
/* These give the vector of results, or NULL if there is none. */
LLVMValueRef kiln_emit_wide(kiln_emitter *e, LLVMValueRef instruction);
LLVMValueRef kiln_emit_access(kiln_emitter *e, LLVMValueRef instruction);
LLVMValueRef kiln_emit_bundled(kiln_emitter *e, LLVMValueRef access);
LLVMValueRef kiln_emit_each_lane(kiln_emitter *e, LLVMValueRef instruction);

/* ---- What the cost model must know of those */

/* Whether the call becomes one call on vectors. */
bool kiln_is_vector_call(const kiln_shapes *shapes, LLVMValueRef call);
/* Whether the lanes' atomic updates are combined into one. */
bool kiln_is_combined_atomic(const kiln_shapes *shapes, LLVMValueRef instruction);

/* The first instruction that cannot be vectorised, or NULL. */
LLVMValueRef kiln_vectorise_obstacle(const kiln_shapes *shapes);

#endif
