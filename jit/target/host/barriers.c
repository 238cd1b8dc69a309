/* Finds a kernel's regions, and decides how each value gets across the barriers between them:
 *
 *   recomputed after the barrier    if it follows cheaply from ids, arguments and uniform values
 *   one slot for the group          if it is uniform
 *   a slot in private memory        otherwise
 *
 * Afterwards no SSA value is live across a barrier: the kept ones pass through variables. */
#include "jit/target/host/host.h"
#include "jit/vectorise/rules.h"
#include "jit/vectorise/shim.h"

#include <string.h>

/* In instructions. Most of a longer chain is uniform and hoisted, so this can be generous. */
enum { MAX_RECOMPUTED = 24 };

typedef struct {
    kiln_host_kernel *k;
    kiln_shapes group, lanes;
    GPtrArray **predecessors; /* by block number */
    unsigned *region_at;      /* by block number; 0 if no barrier leads there */
    unsigned *visited, visit;
    GHashTable *cost; /* of the values that can be recomputed */
} finder;

static size_t number(const finder *f, LLVMBasicBlockRef block)
{
    return kiln_flow_block(&f->group.flow, block) - f->group.flow.blocks;
}

/* The block in which the use needs its value. */
static LLVMBasicBlockRef needed_in(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    for (unsigned i = 0; LLVMIsAPHINode(user); i++)
        if (LLVMGetOperandUse(user, i) == use)
            return LLVMGetIncomingBlock(user, i);
    return LLVMGetInstructionParent(user);
}

/* The numbers of the regions at whose start the value is live: walks back from each use. */
static GArray *live_regions(finder *f, LLVMValueRef value)
{
    GArray *regions = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    KILN_EACH_USE (use, value)
        g_ptr_array_add(pending, needed_in(use));
    f->visited[number(f, LLVMGetInstructionParent(value))] = ++f->visit;
    while (pending->len) {
        size_t block = number(f, g_ptr_array_steal_index(pending, pending->len - 1));
        if (f->visited[block] == f->visit)
            continue;
        f->visited[block] = f->visit;
        if (f->region_at[block])
            g_array_append_val(regions, f->region_at[block]);
        g_ptr_array_extend(pending, f->predecessors[block], NULL, NULL);
    }
    return regions;
}

static bool is_cheap(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return kiln_builtin_takes_dimension(kiln_builtin_called(instruction)) ||
               kiln_builtin_called(instruction) == KILN_BUILTIN_SUBGROUP_ID ||
               kiln_builtin_called(instruction) == KILN_BUILTIN_SUBGROUP_LANE ||
               !strcmp(kiln_ir_callee_name(instruction), KILN_ITEM_FUNCTION) ||
               (kiln_shim_is_lanewise(instruction) &&
                LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMIntegerTypeKind);
    if (LLVMIsABinaryOperator(instruction))
        return LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMIntegerTypeKind;
    return LLVMIsACastInst(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
           LLVMIsAICmpInst(instruction) || LLVMIsASelectInst(instruction) ||
           kiln_host_is_invariant(instruction);
}

static void price(finder *f, LLVMValueRef instruction)
{
    if (!is_cheap(instruction))
        return;
    size_t cost = 1;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(instruction, i));
        size_t part = GPOINTER_TO_SIZE(g_hash_table_lookup(f->cost, operand));
        if (operand && !part && !kiln_is_uniform(&f->group, operand))
            return;
        cost += part;
    }
    if (cost <= MAX_RECOMPUTED)
        g_hash_table_insert(f->cost, instruction, GSIZE_TO_POINTER(cost));
}

static LLVMValueRef recompute(const finder *f, LLVMValueRef value)
{
    if (!g_hash_table_contains(f->cost, value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, i, recompute(f, LLVMGetOperand(value, i)));
    LLVMInsertIntoBuilder(f->k->unit->builder, copy);
    return copy;
}

static void recompute_at_uses(const finder *f, LLVMValueRef value)
{
    KILN_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMBasicBlockRef block = needed_in(use);
        if (block == LLVMGetInstructionParent(value))
            continue;
        LLVMPositionBuilderBefore(f->k->unit->builder,
                                  LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(block) : user);
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperandUse(user, i) == use)
                LLVMSetOperand(user, i, recompute(f, value));
    }
}

static void keep(finder *f, LLVMValueRef value, const GArray *regions)
{
    kiln_host_kernel *k = f->k;
    LLVMTypeRef type = LLVMTypeOf(value);
    kiln_shape shape = kiln_shape_of(&f->lanes, value);
    bool is_integer = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    bool is_flag = is_integer && LLVMGetIntTypeWidth(type) == 1;
    kiln_kept_value *kept = g_new(kiln_kept_value, 1);
    *kept = (kiln_kept_value){
        .defined_in = LLVMGetInstructionParent(value),
        .stored_as = is_flag ? k->i32 : type,
        .uniform = kiln_is_uniform(&f->group, value) && !k->items_part,
        .has_stride =
            shape.kind != KILN_SHAPE_VARYING &&
            (type == k->i32 || type == k->i64 || LLVMGetTypeKind(type) == LLVMPointerTypeKind),
        .stride = shape.stride,
    };
    uint64_t bytes = LLVMABISizeOfType(k->layout, kept->stored_as);
    unsigned align = LLVMABIAlignmentOfType(k->layout, kept->stored_as);
    if (kept->uniform) {
        kept->offset = (k->uniform_bytes + align - 1) / align * align;
        k->uniform_bytes = kept->offset + bytes;
        k->uniform_align = MAX(k->uniform_align, align);
    } else {
        kept->offset = kiln_host_reserve_private(k, bytes, align);
    }
    kept->variable = kiln_shim_demote(value);
    g_ptr_array_add(k->kept, kept);
    for (unsigned i = 0; i < regions->len; i++)
        g_ptr_array_add(k->regions[g_array_index(regions, unsigned, i)].live, kept);
}

static void carry_values(finder *f)
{
    const kiln_flow *flow = &f->group.flow;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (unsigned i = 0; i < flow->count; i++)
        KILN_EACH_INSTRUCTION (instruction, flow->blocks[i].ref) {
            g_ptr_array_add(values, instruction);
            price(f, instruction);
        }
    /* Users first: recomputing a value lengthens the lives of its operands. */
    for (unsigned i = values->len; i-- > 0;) {
        LLVMValueRef value = values->pdata[i];
        if (!LLVMGetFirstUse(value))
            continue;
        g_autoptr(GArray) regions = live_regions(f, value);
        if (regions->len && g_hash_table_contains(f->cost, value))
            recompute_at_uses(f, value);
        else if (regions->len)
            keep(f, value, regions);
    }
}

static void map_blocks(finder *f)
{
    const kiln_flow *flow = &f->group.flow;
    for (unsigned i = 0; i < flow->count; i++)
        f->predecessors[i] = g_ptr_array_new();
    for (const kiln_block *block = flow->blocks; block < flow->blocks + flow->count; block++)
        for (unsigned i = 0; i < block->successor_count; i++)
            g_ptr_array_add(f->predecessors[block->successors[i] - flow->blocks], block->ref);
    for (unsigned i = 1; i < f->k->region_count; i++) {
        size_t start = number(f, f->k->regions[i].start);
        f->region_at[start] = i;
        f->k->items_part |= kiln_block_is_masked(&flow->blocks[start]);
    }
}

static void cross_barriers(kiln_host_kernel *k)
{
    unsigned count = LLVMCountBasicBlocks(k->item);
    kiln_vector_options options = {.width = k->isa.register_bytes / 4,
                                   .private_memory = LLVMGetParam(k->item, KILN_FRAME_PRIVATE)};
    finder f = {.k = k,
                .predecessors = g_new0(GPtrArray *, count),
                .region_at = g_new0(unsigned, count),
                .visited = g_new0(unsigned, count),
                .cost = g_hash_table_new(NULL, NULL)};
    kiln_shapes_init(&f.group, k->item, KILN_ACROSS_GROUP, &options);
    kiln_shapes_init(&f.lanes, k->item, KILN_ACROSS_LANES, &options);
    map_blocks(&f);
    carry_values(&f);
    if (k->items_part)
        k->next_region_offset = kiln_host_reserve_private(k, sizeof(uint32_t), sizeof(uint32_t));

    for (unsigned i = 0; i < f.group.flow.count; i++)
        g_ptr_array_unref(f.predecessors[i]);
    g_free(f.predecessors);
    g_free(f.region_at);
    g_free(f.visited);
    g_hash_table_unref(f.cost);
    kiln_shapes_clear(&f.group);
    kiln_shapes_clear(&f.lanes);
}

kiln_status kiln_host_find_regions(kiln_host_kernel *k)
{
    KILN_TRY(kiln_unit_run_on(k->unit, k->item, KILN_VECTORISE_PREPARATION));
    kiln_host_cut_joins(k);
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_ptr_array_add(starts, LLVMGetEntryBasicBlock(k->item));
    KILN_EACH_INSTRUCTION_IN (instruction, k->item)
        if (kiln_is_barrier(instruction))
            g_ptr_array_add(starts, kiln_shim_split_before(LLVMGetNextInstruction(instruction)));

    k->region_count = starts->len;
    k->regions = g_new(kiln_region, starts->len);
    for (unsigned i = 0; i < starts->len; i++)
        k->regions[i] = (kiln_region){.start = starts->pdata[i],
                                      .live = g_ptr_array_new(),
                                      .saves = g_ptr_array_new(),
                                      .exits = g_array_new(false, false, sizeof(unsigned))};
    if (k->region_count > 1)
        cross_barriers(k);
    k->function_count = k->items_part ? 2 : k->region_count;
    return KILN_OK;
}
