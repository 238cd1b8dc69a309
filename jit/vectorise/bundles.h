/* A bundle is several loads, or several stores, that each lane makes to neighbouring bytes: the
 * fields of a struct, or the trips of an unrolled loop along the lane's own row. One wide access
 * for each lane, and a transposition, beats a gather for each of them. */
#ifndef KILN_JIT_VECTORISE_BUNDLES_H
#define KILN_JIT_VECTORISE_BUNDLES_H

#include "jit/vectorise/shapes.h"

/* In elements. Up to this stride, shuffling whole vectors beats fetching what each lane wants. */
enum { KILN_SHORT_STRIDE = 4 };
enum { KILN_BUNDLE_BYTES = 16, KILN_BUNDLE_FIELDS = 16 };

typedef struct {
    LLVMValueRef access;
    unsigned offset, bytes;
} kiln_field;

typedef struct {
    kiln_field fields[KILN_BUNDLE_FIELDS]; /* by offset; stores leave no gap */
    unsigned count;
    kiln_field leader;          /* stands for them all: the first load, or the last store */
    unsigned word_bytes, words; /* no field straddles two words */
    /* Equal stores that fill the lanes' stride, however long: together they are contiguous. */
    bool is_record;
} kiln_bundle;

/* Fills shapes->bundles. */
void kiln_find_bundles(kiln_shapes *shapes);
const kiln_bundle *kiln_bundle_of(const kiln_shapes *shapes, LLVMValueRef access);

/* Whether the access is one that a bundle would make cheaper. */
bool kiln_wants_bundle(const kiln_shapes *shapes, LLVMValueRef access);

#endif
