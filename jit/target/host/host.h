/* The host target. A kernel is cut at its barriers into regions, each region is vectorised, and
 * one function loops over groups, regions and vectors. target.c lists the steps in order. */
#ifndef KILN_JIT_TARGET_HOST_HOST_H
#define KILN_JIT_TARGET_HOST_HOST_H

#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/vectorise/vectorise.h"

/* A vector multiplies a work-item's memory by its width, so past this a kernel stays scalar. */
enum { KILN_MAX_VECTORISED_PRIVATE_BYTES = 1 << 20 };

/* The frame: the parameters of every function that runs work-items. */
typedef enum {
    KILN_FRAME_RANGE,
    KILN_FRAME_ARGS,
    KILN_FRAME_LOCAL,
    KILN_FRAME_PRIVATE,      /* a block of private memory */
    KILN_FRAME_UNIFORMS_IN,  /* what the whole group kept across the last barrier */
    KILN_FRAME_UNIFORMS_OUT, /* and what it keeps across the next */
    KILN_FRAME_LANES,        /* the vectors of reductions, which become registers */
    KILN_FRAME_TOTALS,       /* and their other partial results */
    KILN_FRAME_BLOCK_ITEMS,  /* how many work-items share a private block */
    KILN_FRAME_BLOCK_START,  /* the local id of the first of them */
    KILN_FRAME_ROW_END,      /* the local id in dimension 0 at which the group ends */
    KILN_FRAME_GROUP_ID,
    KILN_FRAME_LOCAL_ID = KILN_FRAME_GROUP_ID + 3,
    KILN_FRAME_COUNT = KILN_FRAME_LOCAL_ID + 3,
} kiln_frame_param;

/* A value that lives across a barrier. */
typedef struct {
    LLVMValueRef variable; /* the alloca that its definition and uses go through */
    LLVMBasicBlockRef defined_in;
    LLVMTypeRef stored_as;
    bool uniform;    /* it has one slot among the uniforms, not one in each item's private memory */
    uint64_t offset; /* of that slot */
    bool has_stride;
    int64_t stride; /* how it probably differs from lane to lane */
} kiln_kept_value;

/* What runs from the kernel's start, or from one barrier, up to the next barriers. Its functions
 * return the number of the region to run next, or KILN_FINISHED. */
typedef struct {
    LLVMBasicBlockRef start;
    GPtrArray *live;                 /* the kept values it starts with */
    GPtrArray *saves;                /* the uniform ones that it may change */
    GArray *exits;                   /* the numbers it can return, as unsigned */
    LLVMValueRef function, fallback; /* the second runs where the first cannot */
    unsigned width, fallback_width;
    bool ragged; /* a row may end within a vector */
    bool within; /* the width is 1, and each work-item has vectors of its own */
} kiln_region;

/* No barrier leads back to region 0, so its number is free. */
enum { KILN_FINISHED = 0 };

typedef struct kiln_host_reductions kiln_host_reductions;

typedef struct {
    kiln_unit *unit;
    const char *name;
    LLVMTargetDataRef layout;
    LLVMTypeRef i8, i32, i64, pointer;
    kiln_vector_isa isa;
    uint32_t local_size[3]; /* zeros unless it is fixed, and the kernel can tell */
    bool stepped;           /* it is for a debugger: see debug.c */

    LLVMValueRef item; /* the kernel with the frame as its parameters */
    uint64_t arg_bytes, local_bytes, uniform_bytes;
    uint64_t private_bytes; /* for each work-item */
    unsigned private_align, uniform_align;

    kiln_host_reductions *reductions; /* NULL if there are none */
    GPtrArray *kept;
    kiln_region *regions;
    unsigned region_count;
    /* Items may stop at different barriers, or finish early. Each then notes its next region and
     * keeps all its own values, and region 1's functions stand for every later region too. */
    bool items_part;
    unsigned function_count; /* the regions that have functions */
    uint64_t next_region_offset;
    unsigned block_items;
    bool one_row;       /* a group of any shape runs as a single row: see subgroups.c */
    LLVMValueRef turns; /* if lanes exchange values one at a time, the call that begins that */
} kiln_host_kernel;

static inline LLVMValueRef kiln_host_int(const kiln_host_kernel *k, uint64_t number)
{
    return LLVMConstInt(k->i64, number, false);
}

/* machine.c */
kiln_status kiln_host_create_machine(kiln_unit *unit);
bool kiln_host_fuses(const kiln_unit *unit);
kiln_vector_isa kiln_host_isa(const kiln_unit *unit);

/* copies.c, atomics.c */
void kiln_host_expand_copies(kiln_host_kernel *k, LLVMValueRef function);
void kiln_host_narrow_scopes(kiln_host_kernel *k);
void kiln_host_unlock_atomics(LLVMValueRef function);

/* debug.c */
void kiln_host_forbid_optimisation(LLVMValueRef function);
void kiln_host_describe(const kiln_host_kernel *k, LLVMValueRef entry);

/* explain.c */
void kiln_host_assume_range(const kiln_host_kernel *k, bool sees_group);
/* For a region whose width is chosen, and whose function is still scalar. */
void kiln_host_explain(const kiln_host_kernel *k, const kiln_region *region,
                       kiln_vector_options options);

/* frame.c */
LLVMValueRef kiln_host_add_function(const kiln_host_kernel *k, const char *name);
/* A parameter of the function that the builder is in. */
LLVMValueRef kiln_host_frame(const kiln_host_kernel *k, kiln_frame_param param);
LLVMValueRef kiln_host_offset(const kiln_host_kernel *k, LLVMValueRef base, uint64_t bytes);
void kiln_host_mark_invariant(LLVMValueRef load);
bool kiln_host_is_invariant(LLVMValueRef value);
void kiln_host_enter_frame(kiln_host_kernel *k, LLVMValueRef kernel);
/* Puts back the returns that an optimiser took out, on paths that it found undefined. The function
 * has had KILN_VECTORISE_PREPARATION, and stays in that form. */
kiln_status kiln_host_finish_dead_ends(const kiln_host_kernel *k, LLVMValueRef function);

/* private.c */
void kiln_host_place_private(kiln_host_kernel *k);
uint64_t kiln_host_reserve_private(kiln_host_kernel *k, uint64_t bytes, unsigned align);
/* This item's part of a reservation in which every item has `bytes` in a row. */
LLVMValueRef kiln_host_private_address(const kiln_host_kernel *k, LLVMValueRef offset,
                                       uint64_t bytes);
/* The instructions that compute addresses from root, root first, and all that use them otherwise.
 */
void kiln_host_trace_pointer(LLVMValueRef root, GPtrArray *addresses, GPtrArray *users);

/* joins.c, barriers.c, regions.c */
void kiln_host_cut_joins(kiln_host_kernel *k);
kiln_status kiln_host_find_regions(kiln_host_kernel *k);
void kiln_host_extract_region(kiln_host_kernel *k, unsigned number);
void kiln_host_guard_row_end(const kiln_host_kernel *k, const kiln_region *region);

/* reductions.c */
void kiln_host_find_reductions(kiln_host_kernel *k);
/* inlined: the function will be part of the loops over work-items. */
void kiln_host_lower_reductions(const kiln_host_kernel *k, LLVMValueRef function, bool inlined);
void kiln_host_start_reductions(const kiln_host_kernel *k, LLVMValueRef *frame);
void kiln_host_finish_reductions(const kiln_host_kernel *k, const LLVMValueRef *frame);

/* subgroups.c, turns.c, permutes.c */
kiln_status kiln_host_arrange_subgroups(kiln_host_kernel *k);
kiln_status kiln_host_subgroup_width(const kiln_host_kernel *k, LLVMValueRef function,
                                     unsigned *width);
void kiln_host_take_turns(kiln_host_kernel *k);
/* Once the size of private memory is settled. */
void kiln_host_space_turns(const kiln_host_kernel *k);
kiln_status kiln_host_link_turns(kiln_unit *unit);
void kiln_host_expand_permutes(kiln_unit *unit);

/* ids.c */
LLVMValueRef kiln_host_item(const kiln_host_kernel *k);
LLVMValueRef kiln_host_range_size(const kiln_host_kernel *k, LLVMValueRef range, kiln_builtin which,
                                  unsigned dimension);
void kiln_host_lower_ids(const kiln_host_kernel *k, LLVMValueRef function);

/* loops.c */
LLVMValueRef kiln_host_build_loops(const kiln_host_kernel *k, const char *name);

/* math.c, sleef.c, masks.c, link.c */
void kiln_host_widen_masks(kiln_unit *unit, LLVMValueRef function);
kiln_status kiln_host_inline_math(kiln_unit *unit);
void kiln_host_call_sleef(kiln_unit *unit);
kiln_status kiln_host_link(kiln_unit *unit, kiln_bytes *code);

#endif
