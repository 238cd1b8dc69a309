/* A sub-group is a warp. Since sm_70 its lanes meet again after a branch only where an instruction
 * names them, so the active ones are worked out from the control flow:
 *
 *   before:  br i1 %c, label %then, label %join        then:  call @kiln_subgroup_shuffle_u32(...)
 *   after:   %some = vote.sync.ballot(%lanes, %c)      then:  shfl.sync.idx(%some, ...)
 *
 * A block has the lanes of an earlier one if all of those come to it, or else the lanes of its one
 * way in. Where neither holds, the kernel is first given structured control flow. */
#include "jit/ir/subgroups.h"
#include "jit/ir/ir.h"
#include "jit/target/nvptx/passes.h"
#include "jit/vectorise/flow.h"
#include "jit/vectorise/vectorise.h"

enum { WARP = 32, MAX_UNIFORM_DEPTH = 8 };

typedef struct {
    const kiln_block *first_way_in; /* the earliest block that branches forwards to it */
    unsigned ways_in;
    const kiln_block *like; /* an earlier block with the same lanes */
    bool known;             /* its lanes can be worked out */
    LLVMValueRef lanes;
} block_facts;

typedef struct {
    kiln_unit *unit;
    LLVMTypeRef i32;
    uint32_t local[3];
    kiln_flow flow;
    block_facts *facts;
} tracker;

static block_facts *facts_of(const tracker *t, const kiln_block *block)
{
    return &t->facts[block - t->flow.blocks];
}

static const kiln_block *block_of(const tracker *t, LLVMValueRef instruction)
{
    return kiln_flow_block(&t->flow, LLVMGetInstructionParent(instruction));
}

static bool is_header(const kiln_block *block)
{
    return block->loop && block->loop->header == block;
}

/* The start of the shortest run of blocks that is entered only there and left only for this one. */
static const kiln_block *find_like(const tracker *t, const kiln_block *block)
{
    const kiln_block *start = facts_of(t, block)->first_way_in;
    for (const kiln_block *at = block - 1; start && at >= start; at--) {
        for (unsigned i = 0; i < at->successor_count; i++)
            if (at->successors[i] > block)
                return NULL;
        if (at > start || at->loop != block->loop)
            start = MIN(start, facts_of(t, at)->first_way_in);
    }
    return start;
}

static void follow(const tracker *t, const kiln_block *block)
{
    block_facts *facts = facts_of(t, block);
    const kiln_block *from = facts->first_way_in;
    facts->like = is_header(block) ? NULL : find_like(t, block);
    if (!from || facts->like)
        facts->known = !from || facts_of(t, facts->like)->known;
    else if (facts->ways_in == 1 && (is_header(block) || from->loop == block->loop))
        facts->known = facts_of(t, from)->known;
}

static void analyse(tracker *t, LLVMValueRef kernel)
{
    kiln_flow_init(&t->flow, kernel);
    t->facts = g_new0(block_facts, t->flow.count);
    for (const kiln_block *block = t->flow.blocks; block < t->flow.blocks + t->flow.count;
         block++) {
        follow(t, block);
        for (unsigned i = 0; i < block->successor_count; i++) {
            block_facts *next = facts_of(t, block->successors[i]);
            if (block->successors[i] > block && next->ways_in++ == 0)
                next->first_way_in = block;
        }
    }
}

static void forget(tracker *t)
{
    kiln_flow_clear(&t->flow);
    g_free(t->facts);
}

/* A loop's lanes are those that its latch sends round again. */
static bool is_known(const tracker *t, const kiln_block *block)
{
    for (const kiln_loop *loop = block->loop; loop; loop = loop->parent)
        if (!facts_of(t, loop->latch)->known)
            return false;
    return facts_of(t, block)->known;
}

static bool all_known(const tracker *t, LLVMValueRef kernel)
{
    g_autoptr(GPtrArray) calls = kiln_subgroup_exchanges(kernel);
    for (unsigned i = 0; i < calls->len; i++)
        if (!is_known(t, block_of(t, calls->pdata[i])))
            return false;
    return true;
}

/* Whether the active lanes surely agree, so that a branch needs no vote. A loop's own phis are
 * taken on trust while their next values are looked at. */
static bool is_uniform(const tracker *t, LLVMValueRef value, GPtrArray *open)
{
    if (!LLVMIsAInstruction(value) || g_ptr_array_find(open, value, NULL))
        return true;
    kiln_builtin builtin = kiln_builtin_called(value);
    if (builtin == KILN_BUILTIN_SUBGROUP_SHUFFLE_32)
        return LLVMIsAConstant(LLVMGetOperand(value, 1));
    if (builtin)
        return builtin != KILN_BUILTIN_GLOBAL_ID && builtin != KILN_BUILTIN_LOCAL_ID &&
               builtin != KILN_BUILTIN_SUBGROUP_LANE;
    bool computed = LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
                    LLVMIsACmpInst(value) || LLVMIsASelectInst(value) ||
                    kiln_ir_calls_intrinsic(value, "llvm.ctpop") ||
                    (LLVMIsAPHINode(value) && is_header(block_of(t, value)));
    bool uniform = computed && open->len < MAX_UNIFORM_DEPTH;
    g_ptr_array_add(open, value);
    for (int i = 0; uniform && i < LLVMGetNumOperands(value); i++)
        uniform = is_uniform(t, LLVMGetOperand(value, i), open);
    g_ptr_array_remove_index(open, open->len - 1);
    return uniform;
}

static bool splits_lanes(const tracker *t, const kiln_block *block)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    return block->successor_count == 2 &&
           !is_uniform(t, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->ref)), open);
}

static LLVMValueRef vote(const tracker *t, LLVMValueRef lanes, LLVMValueRef condition)
{
    if (LLVMIsAConstantInt(condition))
        return LLVMIsNull(condition) ? LLVMConstNull(t->i32) : lanes;
    return kiln_ir_intrinsic(t->unit->builder, "llvm.nvvm.vote.ballot.sync", NULL, 0,
                             KILN_VALUES(lanes, condition));
}

static LLVMValueRef lanes_of(const tracker *t, const kiln_block *block);

static LLVMValueRef lanes_along(const tracker *t, const kiln_block *from, const kiln_block *to)
{
    LLVMValueRef lanes = lanes_of(t, from), branch = LLVMGetBasicBlockTerminator(from->ref);
    if (!from->divergent)
        return lanes;
    LLVMPositionBuilderBefore(t->unit->builder, branch);
    LLVMValueRef taken = LLVMGetCondition(branch);
    return vote(t, lanes,
                from->successors[0] == to ? taken : LLVMBuildNot(t->unit->builder, taken, ""));
}

/* Those that the warp has at all. */
static LLVMValueRef first_lanes(const tracker *t)
{
    kiln_unit *unit = t->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef all = LLVMConstAllOnes(t->i32), one = LLVMConstInt(t->i32, 1, false), items = one;
    if (t->local[0] && t->local[0] * t->local[1] * t->local[2] % WARP == 0)
        return all;
    LLVMValueRef start = LLVMGetFirstInstruction(t->flow.blocks->ref);
    LLVMPositionBuilderBefore(builder, start);
    for (unsigned d = 0; d < 3; d++)
        items = LLVMBuildMul(builder, items, kiln_subgroup_local_size(unit, t->local, d), "");
    LLVMValueRef in_warp = LLVMConstInt(t->i32, WARP - 1, false);
    LLVMValueRef last = LLVMBuildOr(builder, kiln_subgroup_linear_id(unit, t->local), in_warp, "");
    LLVMValueRef missing =
        kiln_ir_intrinsic(builder, "llvm.usub.sat", KILN_TYPES(t->i32),
                          KILN_VALUES(last, LLVMBuildSub(builder, items, one, "")));
    return LLVMBuildLShr(builder, all, missing, "");
}

static LLVMValueRef lanes_of_loop(const tracker *t, const kiln_loop *loop)
{
    const kiln_block *header = loop->header, *latch = loop->latch;
    block_facts *facts = facts_of(t, header);
    const kiln_block *before = facts->first_way_in;
    LLVMValueRef entering = lanes_along(t, before, header);
    LLVMPositionBuilderBefore(t->unit->builder, LLVMGetFirstInstruction(header->ref));
    facts->lanes = LLVMBuildPhi(t->unit->builder, t->i32, "lanes");
    LLVMAddIncoming(facts->lanes, (LLVMValueRef[]){entering, lanes_along(t, latch, header)},
                    (LLVMBasicBlockRef[]){before->ref, latch->ref}, 2);
    return facts->lanes;
}

static LLVMValueRef lanes_of(const tracker *t, const kiln_block *block)
{
    while (facts_of(t, block)->like)
        block = facts_of(t, block)->like;
    block_facts *facts = facts_of(t, block);
    const kiln_loop *loop = block->loop;
    if (!facts->lanes && loop && loop->header == block)
        return lanes_of_loop(t, loop);
    /* Asking for the loop first keeps the way back to its header from being asked for twice. */
    if (!facts->lanes && loop)
        lanes_of(t, loop->header);
    if (!facts->lanes)
        facts->lanes =
            facts->first_way_in ? lanes_along(t, facts->first_way_in, block) : first_lanes(t);
    return facts->lanes;
}

static LLVMValueRef lower(const tracker *t, LLVMValueRef call)
{
    LLVMBuilderRef builder = t->unit->builder;
    const kiln_block *block = block_of(t, call);
    LLVMValueRef lanes = is_known(t, block) ? lanes_of(t, block) : NULL;
    LLVMPositionBuilderBefore(builder, call);
    if (!lanes) /* only in a loop that never ends */
        lanes = kiln_ir_intrinsic(builder, "llvm.nvvm.activemask", NULL, 0, NULL, 0);
    switch (kiln_builtin_called(call)) {
    case KILN_BUILTIN_SUBGROUP_BALLOT:
        return LLVMBuildZExt(builder, vote(t, lanes, LLVMGetOperand(call, 0)), LLVMTypeOf(call),
                             "");
    case KILN_BUILTIN_SUBGROUP_BARRIER:
        return kiln_ir_intrinsic(builder, "llvm.nvvm.bar.warp.sync", NULL, 0, KILN_VALUES(lanes));
    default:
        return kiln_ir_intrinsic(builder, "llvm.nvvm.shfl.sync.idx.i32", NULL, 0,
                                 KILN_VALUES(lanes, LLVMGetOperand(call, 0),
                                             LLVMGetOperand(call, 1),
                                             LLVMConstInt(t->i32, WARP - 1, false)));
    }
}

static kiln_status shape(tracker *t, LLVMValueRef kernel)
{
    KILN_TRY(kiln_unit_run_on(t->unit, kernel, KILN_VECTORISE_PREPARATION));
    analyse(t, kernel);
    bool known = all_known(t, kernel);
    forget(t);
    return known ? KILN_OK
                 : kiln_unit_run_on(t->unit, kernel,
                                    "unify-loop-exits,structurizecfg,loop-simplify,lcssa");
}

static kiln_status prepare(tracker *t, LLVMValueRef kernel)
{
    /* Once every exchange names its lanes, no ballot need keep a loop in shape. */
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        if (kiln_builtin_called(instruction) == KILN_BUILTIN_SUBGROUP_BALLOT &&
            !LLVMGetFirstUse(instruction)) {
            LLVMInstructionEraseFromParent(instruction);
        } else if (LLVMIsAUnreachableInst(instruction)) {
            LLVMPositionBuilderBefore(t->unit->builder, instruction);
            kiln_ir_replace(instruction, LLVMBuildRetVoid(t->unit->builder));
        }
    KILN_TRY(shape(t, kernel));
    if (kiln_nvptx_leavers_may_hang(kernel)) {
        KILN_TRY(kiln_nvptx_keep_leavers(t->unit, kernel));
        KILN_TRY(shape(t, kernel));
    }
    analyse(t, kernel);
    return KILN_OK;
}

kiln_status kiln_nvptx_lower_subgroups(kiln_unit *unit, LLVMValueRef kernel)
{
    tracker t = {.unit = unit, .i32 = LLVMInt32TypeInContext(unit->context)};
    kiln_subgroup_known_local(unit, kernel, t.local);
    if (kiln_subgroup_has_exchanges(kernel)) {
        KILN_TRY(prepare(&t, kernel));
        kiln_subgroup_split_shuffles(unit, kernel);
        for (unsigned i = 0; i < t.flow.count; i++)
            t.flow.blocks[i].divergent = splits_lanes(&t, &t.flow.blocks[i]);
        g_autoptr(GPtrArray) calls = kiln_subgroup_exchanges(kernel);
        for (unsigned i = 0; i < calls->len; i++)
            kiln_ir_replace(calls->pdata[i], lower(&t, calls->pdata[i]));
        forget(&t);
    }
    kiln_subgroup_lower_ids(unit, kernel, t.local);
    return KILN_OK;
}
