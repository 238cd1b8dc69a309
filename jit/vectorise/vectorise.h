/* The whole-function vectoriser: turns a function for one work-item into one for several, which
 * are consecutive along dimension 0 and take one lane each. docs/architecture.md has the design.
 *
 * The function holds no barrier and no alloca. Its parameters are the same for all lanes, and it
 * returns an i32. In the result, work-item queries are those of lane 0, and the value returned is
 * the largest of the lanes'. */
#ifndef KILN_JIT_VECTORISE_VECTORISE_H
#define KILN_JIT_VECTORISE_VECTORISE_H

#include "jit/unit.h"

/* What a function must have been through before it is analysed or vectorised. fix-irreducible
 * breaks phis if one branch leads to two entries of a cycle, so such edges are split first. */
#define KILN_VECTORISE_PREPARATION                                                         \
    "lower-switch,unreachableblockelim,mergereturn,break-crit-edges,fix-irreducible,loop-" \
    "simplify,lcssa"

/* i64 (): the local id in dimension 0, with no promise that it lies within the group. */
#define KILN_ITEM_FUNCTION "kiln.item"

enum { KILN_MAX_WIDTH = 64 };

/* What an optimistic function returns, having changed nothing, when an assumption is false. */
enum { KILN_BAILED_OUT = -1 };

/* What the vectoriser knows of the processor. */
typedef struct {
    unsigned register_bytes;
    bool mask_registers; /* any access can be masked, and at no cost */
    bool masked_memory;  /* contiguous accesses to elements of 4 or 8 bytes can be masked */
    bool gathers;
} kiln_vector_isa;

typedef struct {
    kiln_vector_isa isa;
    unsigned width;
    /* Until its first side effect the function may assume that the lanes stay in step. */
    bool optimistic;
    LLVMValueRef private_memory; /* the parameter that points to the lanes' own memory */
    bool private_is_scratch;     /* that memory holds nothing when the function starts */
} kiln_vector_options;

/* The width at which the function should run fastest; 1 if it is better left scalar. */
unsigned kiln_vectorise_width(LLVMValueRef function, const kiln_vector_options *options);
/* Gives a copy for one work-item that has vectors of its own, or NULL if that would not be faster
 * than scalar code and, if they are an option, vectors across work-items. */
kiln_status kiln_vectorise_within(kiln_unit *unit, LLVMValueRef function,
                                  const kiln_vector_options *options, bool across,
                                  LLVMValueRef *better);
/* Unrolls the loops in which each lane walks along a row of its own. */
kiln_status kiln_vectorise_unroll_rows(kiln_unit *unit, LLVMValueRef function,
                                       const kiln_vector_options *options);
/* Gives a loop whose lanes mostly stay in step a copy for the trips in which they do. */
kiln_status kiln_vectorise_pace_loops(kiln_unit *unit, LLVMValueRef function,
                                      const kiln_vector_options *options);
/* Whether the function can be vectorised at all. */
bool kiln_vectorise_possible(LLVMValueRef function, const kiln_vector_options *options);

/* Adds the vector function to the module. */
LLVMValueRef kiln_vectorise(kiln_unit *unit, LLVMValueRef function,
                            const kiln_vector_options *options, bool *may_bail_out);

#endif
