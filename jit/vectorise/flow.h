/* Partial linearisation of control flow, after Moll and Hack (PLDI 2018).
 *
 * Blocks run in a fixed order. Lanes that branch to a later block than the next one to run wait
 * there, so each block has a set of blocks at which lanes may be waiting while it runs. From those
 * sets follow where control goes next, which blocks need a mask, and which phis merge lanes. */
#ifndef KILN_JIT_VECTORISE_FLOW_H
#define KILN_JIT_VECTORISE_FLOW_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

typedef struct kiln_block kiln_block;
typedef struct kiln_loop kiln_loop;

/* Its blocks are those from header to latch. */
struct kiln_loop {
    kiln_loop *parent;
    kiln_block *header, *latch;
    unsigned depth;
    bool divergent; /* lanes may leave in different iterations */
    bool uneven;    /* data decides when they leave it, or a loop around it */
};

/* Blocks lie in one array, in the order they run, so their addresses compare. */
struct kiln_block {
    LLVMBasicBlockRef ref;
    kiln_loop *loop;
    kiln_block *successors[2];
    unsigned successor_count;
    GPtrArray *waiting; /* sorted; empty if all lanes are on */
    bool divergent;     /* its branch may split the lanes */
    bool may_be_empty;  /* control may arrive with no lane on */
    bool joins;         /* lanes may arrive by different edges, or at different times */
    bool after_effect;  /* a side effect may have happened before it starts */
    double share;       /* a guess at the part of the lanes that pass through it */
};

typedef struct {
    kiln_block *blocks;
    unsigned count;
    GHashTable *by_ref;
    GPtrArray *loops;
} kiln_flow;

/* Starts from the belief that no branch diverges. */
void kiln_flow_init(kiln_flow *flow, LLVMValueRef function);
void kiln_flow_clear(kiln_flow *flow);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(kiln_flow, kiln_flow_clear)
kiln_block *kiln_flow_block(const kiln_flow *flow, LLVMBasicBlockRef ref);

/* Passes what is known of a block on to those that run next. Call it on the blocks in order, and
 * again on all of them for as long as one call returns true. */
bool kiln_flow_advance(kiln_block *block, bool has_effect);

/* A guess at how often the block runs for one call of its function. */
double kiln_block_frequency(const kiln_block *block);
/* Whether the block makes a call that is marked as rare. */
bool kiln_block_is_cold(const kiln_block *block);
bool kiln_block_is_masked(const kiln_block *block);
bool kiln_block_awaits(const kiln_block *block, const kiln_block *other);
/* Where control goes when the block's lanes make for target, which is NULL if it has none. */
kiln_block *kiln_block_next(const kiln_block *block, kiln_block *target);
bool kiln_loop_contains(const kiln_loop *loop, const kiln_block *block);
/* Whether the value is an instruction of the loop. */
bool kiln_loop_defines(const kiln_flow *flow, const kiln_loop *loop, LLVMValueRef value);
/* What a phi of the header will be on the next trip. */
LLVMValueRef kiln_loop_next_value(const kiln_loop *loop, LLVMValueRef phi);

#endif
