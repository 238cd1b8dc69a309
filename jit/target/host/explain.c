/* Says what the vectoriser made of a region, from the analysis that it works by. */
#include "jit/explain/explain.h"
#include "jit/ir/reductions.h"
#include "jit/target/host/host.h"
#include "jit/vectorise/bundles.h"
#include "jit/vectorise/emit.h"
#include "jit/vectorise/shim.h"

#include <stdlib.h>

/* With no launch to go by, each dimension that the kernel asks about counts as long. */
void kiln_host_assume_range(const kiln_host_kernel *k, bool sees_group)
{
    uint32_t *flags = &k->unit->variant.flags;
    *flags &= ~KILN_VARIANT_LONG;
    KILN_EACH_INSTRUCTION_IN (call, k->item)
        if (!sees_group && kiln_builtin_called(call) == KILN_BUILTIN_GLOBAL_ID)
            *flags |= KILN_VARIANT_LONG_0 << kiln_builtin_dimension(call);
}

static const char *about_access(const kiln_shapes *shapes, LLVMValueRef access)
{
    kiln_shape address = kiln_shape_of(shapes, kiln_access_address(access));
    bool store = LLVMIsAStoreInst(access);
    const kiln_bundle *bundle = kiln_bundle_of(shapes, access);
    if (bundle && bundle->is_record)
        return NULL;
    if (bundle)
        return store ? "scatter of whole records: each work-item writes several fields at once"
                     : "gather of whole records: each work-item reads several fields at once";
    if (address.kind == KILN_SHAPE_VARYING)
        return store ? "scatter: neighbouring work-items may write addresses far apart"
                     : "gather: neighbouring work-items may read addresses far apart";
    if (llabs(address.stride) <= kiln_access_bytes(shapes, access))
        return NULL;
    return store ? "strided store: neighbouring work-items write elements that are not adjacent"
                 : "strided load: neighbouring work-items read elements that are not adjacent";
}

/* Rare arguments of inlined math are not the author's branches. */
static bool leads_to_cold_call(const kiln_block *block)
{
    for (unsigned i = 0; i < block->successor_count; i++)
        if (kiln_block_is_cold(block->successors[i]))
            return true;
    return false;
}

/* A condition that is only likely to be uniform, such as i < n, splits one vector in a row. */
static const char *about_branch(const kiln_shapes *shapes, const kiln_block *block,
                                LLVMValueRef branch)
{
    if (!block->divergent || leads_to_cold_call(block) ||
        kiln_shape_of(shapes, LLVMGetCondition(branch)).kind != KILN_SHAPE_VARYING)
        return NULL;
    if (block->loop && MAX(block->successors[0], block->successors[1]) > block->loop->latch)
        return "divergent branch: work-items leave this loop at different times, and all wait for "
               "the last";
    return "divergent branch: neighbouring work-items may go different ways, and then both run";
}

static const char *about(const kiln_shapes *shapes, const kiln_block *block,
                         LLVMValueRef instruction)
{
    if (LLVMIsATerminatorInst(instruction))
        return about_branch(shapes, block, instruction);
    if (kiln_shape_of(shapes, instruction).kind == KILN_SHAPE_LINEAR || kiln_block_is_cold(block))
        return NULL;
    if (kiln_is_exchange(kiln_builtin_called(instruction)))
        return NULL;
    if (kiln_is_plain_access(instruction))
        return about_access(shapes, instruction);
    if (kiln_calls_reduction(instruction, NULL))
        return kiln_is_uniform(shapes, LLVMGetOperand(instruction, 0))
                   ? NULL
                   : "scattered reduction: work-items with different destinations take turns";
    if (LLVMIsACallInst(instruction))
        return kiln_is_vector_call(shapes, instruction) || !kiln_shim_has_effects(instruction)
                   ? NULL
                   : "serial call: it has no vector form, so work-items make it in turn";
    if (kiln_shim_has_effects(instruction) && !kiln_is_combined_atomic(shapes, instruction))
        return "serial access: work-items take turns at an atomic or volatile one";
    return NULL;
}

static const char *about_obstacle(LLVMValueRef instruction)
{
    if (LLVMIsAAtomicCmpXchgInst(instruction))
        return "a compare-and-swap has no vector form";
    if (LLVMIsAtomic(instruction))
        return "a loop may wait on an atomic, which another lane of the same vector would never "
               "get to change";
    return "a value that differs between work-items has a type with no vector form, such as a "
           "struct or long double";
}

static const char *why_scalar(const kiln_host_kernel *k, const kiln_shapes *shapes)
{
    if (k->unit->variant.vector_width == 1)
        return "a vector width of 1 was asked for";
    if (k->turns)
        return "part of the kernel has no vector form, so the lanes of a sub-group take turns";
    if (k->local_size[0] == 1)
        return "the group has one work-item in dimension 0, along which vectors lie";
    if (k->private_bytes > KILN_MAX_VECTORISED_PRIVATE_BYTES)
        return "each work-item has over 1 MiB of private memory";
    return kiln_vectorise_obstacle(shapes)
               ? about_obstacle(kiln_vectorise_obstacle(shapes))
               : "scalar code is estimated to be faster, given what vectors would need below";
}

static void remark_on_instructions(const kiln_host_kernel *k, const kiln_shapes *shapes,
                                   const char *prefix)
{
    const kiln_flow *flow = &shapes->flow;
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++)
        KILN_EACH_INSTRUCTION (instruction, block->ref) {
            const char *remark = about(shapes, block, instruction);
            g_autofree char *text = remark ? g_strconcat(prefix, remark, NULL) : NULL;
            if (text)
                kiln_remark_at(k->unit, k->name, instruction, text);
        }
}

void kiln_host_explain(const kiln_host_kernel *k, const kiln_region *region,
                       kiln_vector_options options)
{
    g_autofree char *part =
        k->function_count == 1
            ? g_strdup("")
            : g_strdup_printf("part %td of %u between barriers: ", region - k->regions + 1,
                              k->function_count);
    if (region->within) {
        kiln_remark(k->unit, k->name,
                    "%svectorised within each work-item, whose own data is adjacent", part);
        return;
    }
    options.optimistic = kiln_vectorise_possible(region->function, &options);
    g_auto(kiln_shapes) shapes;
    kiln_shapes_init(&shapes, region->function, KILN_ACROSS_LANES, &options);
    if (region->width > 1) {
        kiln_remark(k->unit, k->name, "%svectorised, %u work-items wide", part, region->width);
        remark_on_instructions(k, &shapes, "");
        return;
    }
    kiln_remark(k->unit, k->name, "%snot vectorised: %s", part, why_scalar(k, &shapes));
    if (k->unit->variant.vector_width == 1 || k->local_size[0] == 1 ||
        (k->turns && options.optimistic))
        return;
    if (options.optimistic)
        remark_on_instructions(k, &shapes, "would be a ");
    else
        kiln_remark_at(k->unit, k->name, kiln_vectorise_obstacle(&shapes),
                       "this keeps the code scalar");
}
