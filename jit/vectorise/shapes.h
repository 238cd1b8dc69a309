/* Finds how each value differs between lanes, together with the control flow that follows. */
#ifndef KILN_JIT_VECTORISE_SHAPES_H
#define KILN_JIT_VECTORISE_SHAPES_H

#include "jit/vectorise/flow.h"
#include "jit/vectorise/vectorise.h"

/* From most to least knowledge; the analysis only moves down the list. */
typedef enum {
    KILN_SHAPE_UNSET,
    KILN_SHAPE_LINEAR, /* base + stride * lane, wrapping; a stride of 0 is uniform */
    KILN_SHAPE_LIKELY, /* the same, whenever a test made at run time holds */
    KILN_SHAPE_VARYING,
} kiln_shape_kind;

typedef struct {
    kiln_shape_kind kind;
    bool wide; /* sign-extended to 64 bits it is still linear: it does not wrap */
    int64_t stride;
} kiln_shape;

/* The work-items that are compared: a vector's, or a whole group's. */
typedef enum { KILN_ACROSS_LANES, KILN_ACROSS_GROUP } kiln_extent;

typedef struct {
    kiln_vector_options options;
    kiln_extent extent;
    LLVMTargetDataRef layout;
    kiln_flow flow;
    GHashTable *by_value;
    GHashTable *bundles; /* by access (bundles.h) */
} kiln_shapes;

void kiln_shapes_init(kiln_shapes *shapes, LLVMValueRef function, kiln_extent extent,
                      const kiln_vector_options *options);
void kiln_shapes_clear(kiln_shapes *shapes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_shapes, kiln_shapes_clear)

kiln_shape kiln_shape_of(const kiln_shapes *shapes, LLVMValueRef value);
bool kiln_is_uniform(const kiln_shapes *shapes, LLVMValueRef value);
kiln_block *kiln_block_of(const kiln_shapes *shapes, LLVMValueRef instruction);

/* How many a load or store moves for one lane. */
int64_t kiln_access_bytes(const kiln_shapes *shapes, LLVMValueRef access);

/* Whether an address is reached from the lanes' own memory by offsets alone. */
bool kiln_is_private(const kiln_shapes *shapes, LLVMValueRef address);

#endif
