/* Builds the function that the CPU driver calls (common/cpu_abi.h):
 *
 *   for each group from first to end:
 *       next = region 0
 *       until next is KILN_FINISHED:
 *           for each row of the group, and each vector of the row:
 *               next = regions[next](frame), or its fallback's at a row's end or if it bails out */
#include "common/cpu_abi.h"
#include "jit/target/host/host.h"

/* Past these, inlining gains nothing, and LLVM's time would grow as the square of the code. */
enum { MAX_INLINED_REGIONS = 16, MAX_INLINED_INSTRUCTIONS = 4000 };

typedef struct {
    const kiln_host_kernel *k;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    LLVMValueRef frame[KILN_FRAME_COUNT];
    LLVMValueRef private_memory;
    LLVMValueRef extent[3]; /* of the current group */
    LLVMValueRef next;      /* a variable */
} looper;

/* A loop that runs at least once. */
typedef struct {
    LLVMValueRef index;
    LLVMBasicBlockRef header;
} loop;

static LLVMBasicBlockRef new_block(const looper *l)
{
    return LLVMAppendBasicBlockInContext(l->k->unit->context, l->function, "");
}

static loop begin_loop(const looper *l, LLVMValueRef first)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(l->builder), header = new_block(l);
    LLVMBuildBr(l->builder, header);
    LLVMPositionBuilderAtEnd(l->builder, header);
    LLVMValueRef index = LLVMBuildPhi(l->builder, l->k->i64, "");
    LLVMAddIncoming(index, &first, &before, 1);
    return (loop){index, header};
}

static void end_loop(const looper *l, loop open, unsigned step, LLVMValueRef end)
{
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(l->builder), after = new_block(l);
    LLVMValueRef next = LLVMBuildNUWAdd(l->builder, open.index, kiln_host_int(l->k, step), "");
    LLVMAddIncoming(open.index, &next, &latch, 1);
    LLVMBuildCondBr(l->builder, LLVMBuildICmp(l->builder, LLVMIntULT, next, end, ""), open.header,
                    after);
    LLVMPositionBuilderAtEnd(l->builder, after);
}

static LLVMValueRef call(const looper *l, LLVMValueRef function)
{
    return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function,
                          (LLVMValueRef *)l->frame, KILN_FRAME_COUNT, "");
}

static LLVMValueRef extreme(const looper *l, const char *which, LLVMValueRef a, LLVMValueRef b)
{
    return kiln_ir_intrinsic(l->builder, which, KILN_TYPES(LLVMTypeOf(a)), KILN_VALUES(a, b));
}

static void note_next(const looper *l, LLVMValueRef region)
{
    LLVMValueRef old = LLVMBuildLoad2(l->builder, l->k->i32, l->next, "");
    LLVMBuildStore(l->builder, extreme(l, "llvm.umax", old, region), l->next);
}

static void mark(LLVMValueRef function, const char *inlining)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, inlining, 0);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
}

static void inline_unless_huge(LLVMValueRef function)
{
    mark(function, kiln_ir_size(function) > MAX_INLINED_INSTRUCTIONS ? "noinline" : "alwaysinline");
}

/* Starts a function of the frame that returns the next region. */
static looper begin_function(const kiln_host_kernel *k, const char *name, const char *inlining)
{
    looper l = {.k = k, .builder = k->unit->builder, .function = kiln_host_add_function(k, name)};
    mark(l.function, inlining);
    LLVMGetParams(l.function, l.frame);
    LLVMPositionBuilderAtEnd(l.builder, new_block(&l));
    l.next = LLVMBuildAlloca(l.builder, k->i32, "");
    LLVMBuildStore(l.builder, LLVMConstNull(k->i32), l.next);
    return l;
}

static LLVMValueRef end_function(const looper *l)
{
    LLVMBuildRet(l->builder, LLVMBuildLoad2(l->builder, l->k->i32, l->next, ""));
    return l->function;
}

/* Runs one wide vector as several narrow ones. Out of line, to leave the fast loop its registers.
 */
static LLVMValueRef build_fallback(const kiln_host_kernel *k, const kiln_region *region)
{
    looper l = begin_function(k, "fallback", "noinline");
    inline_unless_huge(region->fallback);
    LLVMValueRef first = l.frame[KILN_FRAME_LOCAL_ID];
    LLVMValueRef end = LLVMBuildAdd(l.builder, first, kiln_host_int(k, region->width), "");
    end = extreme(&l, "llvm.umin", end, l.frame[KILN_FRAME_ROW_END]);
    loop part = begin_loop(&l, first);
    l.frame[KILN_FRAME_LOCAL_ID] = part.index;
    note_next(&l, call(&l, region->fallback));
    end_loop(&l, part, region->fallback_width, end);
    return end_function(&l);
}

/* Between barriers each block of items has its own memory. With none, one block serves in turn. */
static void find_private_block(looper *l)
{
    const kiln_host_kernel *k = l->k;
    LLVMBuilderRef builder = l->builder;
    LLVMValueRef *id = &l->frame[KILN_FRAME_LOCAL_ID], items = kiln_host_int(k, k->block_items);
    l->frame[KILN_FRAME_PRIVATE] = l->private_memory;
    l->frame[KILN_FRAME_BLOCK_START] = id[0];
    if (k->region_count == 1)
        return;
    LLVMValueRef column = LLVMBuildUDiv(builder, id[0], items, "");
    LLVMValueRef per_row =
        LLVMBuildAdd(builder, l->extent[0], kiln_host_int(k, k->block_items - 1), "");
    per_row = LLVMBuildUDiv(builder, per_row, items, "");
    LLVMValueRef row =
        LLVMBuildAdd(builder, LLVMBuildMul(builder, id[2], l->extent[1], ""), id[1], "");
    LLVMValueRef block = LLVMBuildAdd(builder, LLVMBuildMul(builder, row, per_row, ""), column, "");
    LLVMValueRef offset =
        LLVMBuildMul(builder, block, kiln_host_int(k, k->private_bytes * k->block_items), "");
    l->frame[KILN_FRAME_PRIVATE] = LLVMBuildGEP2(builder, k->i8, l->private_memory, &offset, 1, "");
    l->frame[KILN_FRAME_BLOCK_START] = LLVMBuildMul(builder, column, items, "");
}

static void run_vector(looper *l, const kiln_region *region, LLVMValueRef fallback)
{
    LLVMBuilderRef builder = l->builder;
    find_private_block(l);
    if (!fallback) {
        note_next(l, call(l, region->function));
        return;
    }
    LLVMBasicBlockRef whole = new_block(l), done = new_block(l), rare = new_block(l),
                      join = new_block(l);
    LLVMValueRef end = LLVMBuildNUWAdd(builder, l->frame[KILN_FRAME_LOCAL_ID],
                                       kiln_host_int(l->k, region->width), "");
    LLVMValueRef fits = region->ragged
                            ? LLVMBuildICmp(builder, LLVMIntULE, end, l->extent[0], "")
                            : LLVMConstAllOnes(LLVMInt1TypeInContext(l->k->unit->context));
    LLVMBuildCondBr(builder, fits, whole, rare);
    LLVMPositionBuilderAtEnd(builder, whole);
    LLVMValueRef next = call(l, region->function),
                 bailed_out = LLVMConstInt(l->k->i32, KILN_BAILED_OUT, true);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntNE, next, bailed_out, ""), done, rare);
    LLVMPositionBuilderAtEnd(builder, done);
    note_next(l, next);
    LLVMBuildBr(builder, join);
    LLVMPositionBuilderAtEnd(builder, rare);
    note_next(l, call(l, fallback));
    LLVMBuildBr(builder, join);
    LLVMPositionBuilderAtEnd(builder, join);
}

/* Every vector must read the same uniform values, so they change only once all have run. */
static void commit_uniforms(const looper *l, const kiln_region *region)
{
    for (unsigned i = 0; i < region->saves->len; i++) {
        const kiln_kept_value *kept = region->saves->pdata[i];
        LLVMValueRef from = kiln_host_offset(l->k, l->frame[KILN_FRAME_UNIFORMS_OUT], kept->offset);
        LLVMValueRef to = kiln_host_offset(l->k, l->frame[KILN_FRAME_UNIFORMS_IN], kept->offset);
        LLVMBuildStore(l->builder, LLVMBuildLoad2(l->builder, kept->stored_as, from, ""), to);
    }
}

/* targets[KILN_FINISHED] is the end of the group. */
static void go_on(const looper *l, const kiln_region *region, LLVMValueRef next,
                  const LLVMBasicBlockRef *targets)
{
    const unsigned *exits = (const unsigned *)region->exits->data;
    unsigned count = region->exits->len;
    LLVMValueRef choice =
        LLVMBuildSwitch(l->builder, next, targets[count ? exits[0] : KILN_FINISHED], count);
    for (unsigned i = 1; i < count; i++)
        LLVMAddCase(choice, LLVMConstInt(l->k->i32, exits[i], false), targets[exits[i]]);
}

static LLVMValueRef size(const looper *l, kiln_builtin which, unsigned dimension)
{
    return kiln_host_range_size(l->k, l->frame[KILN_FRAME_RANGE], which, dimension);
}

static LLVMValueRef extent(const looper *l, unsigned d)
{
    LLVMValueRef local = size(l, KILN_BUILTIN_LOCAL_SIZE, d);
    if (l->k->local_size[d])
        return local;
    if (l->k->one_row) {
        for (unsigned other = 1; other < 3; other++)
            local = LLVMBuildMul(l->builder, local, size(l, KILN_BUILTIN_LOCAL_SIZE, other), "");
        return d == 0 ? local : kiln_host_int(l->k, 1);
    }
    LLVMValueRef done = LLVMBuildMul(l->builder, l->frame[KILN_FRAME_GROUP_ID + d], local, "");
    return extreme(l, "llvm.umin", local,
                   LLVMBuildSub(l->builder, size(l, KILN_BUILTIN_GLOBAL_SIZE, d), done, ""));
}

/* Runs the region for a whole group. The frame's private memory is the group's. */
static LLVMValueRef build_sweep(const kiln_host_kernel *k, const kiln_region *region)
{
    LLVMValueRef fallback = region->fallback ? build_fallback(k, region) : NULL;
    looper l = begin_function(
        k, "sweep", k->function_count > MAX_INLINED_REGIONS ? "noinline" : "alwaysinline");
    inline_unless_huge(region->function);
    l.private_memory = l.frame[KILN_FRAME_PRIVATE];
    for (unsigned d = 0; d < 3; d++)
        l.extent[d] = extent(&l, d);
    l.frame[KILN_FRAME_ROW_END] = l.extent[0];

    loop loops[3];
    for (unsigned d = 3; d-- > 0;) {
        loops[d] = begin_loop(&l, kiln_host_int(k, 0));
        l.frame[KILN_FRAME_LOCAL_ID + d] = loops[d].index;
    }
    run_vector(&l, region, fallback);
    for (unsigned d = 0; d < 3; d++)
        end_loop(&l, loops[d], d == 0 ? region->width : 1, l.extent[d]);
    commit_uniforms(&l, region);
    return end_function(&l);
}

static void run_group(looper *l, const LLVMValueRef *sweeps)
{
    const kiln_host_kernel *k = l->k;
    LLVMBasicBlockRef start = LLVMGetInsertBlock(l->builder);
    g_autofree LLVMBasicBlockRef *targets = g_new0(LLVMBasicBlockRef, k->function_count);
    for (unsigned i = 0; i < k->function_count; i++)
        targets[i] = new_block(l);

    for (unsigned i = 0; i < k->function_count; i++) {
        LLVMPositionBuilderAtEnd(l->builder, i ? targets[i] : start);
        go_on(l, &k->regions[i], call(l, sweeps[i]), targets);
    }
    LLVMPositionBuilderAtEnd(l->builder, targets[KILN_FINISHED]);
}

/* Divides to find the first group's ids, and from then on counts with carries. */
static void run_groups(looper *l, LLVMValueRef first, LLVMValueRef end, const LLVMValueRef *sweeps)
{
    LLVMBuilderRef builder = l->builder;
    LLVMValueRef ids[3], *id = &l->frame[KILN_FRAME_GROUP_ID], rest = first;
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef count = size(l, KILN_BUILTIN_GROUP_COUNT, d);
        ids[d] = d < 2 ? LLVMBuildURem(builder, rest, count, "") : rest;
        rest = LLVMBuildUDiv(builder, rest, count, "");
    }
    LLVMBasicBlockRef before = LLVMGetInsertBlock(builder);
    loop groups = begin_loop(l, first);
    for (unsigned d = 0; d < 3; d++) {
        id[d] = LLVMBuildPhi(builder, l->k->i64, "");
        LLVMAddIncoming(id[d], &ids[d], &before, 1);
    }
    run_group(l, sweeps);

    LLVMBasicBlockRef latch = LLVMGetInsertBlock(builder);
    LLVMValueRef carry = kiln_host_int(l->k, 1);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef next = LLVMBuildAdd(builder, id[d], carry, "");
        LLVMValueRef wraps =
            LLVMBuildICmp(builder, LLVMIntEQ, next, size(l, KILN_BUILTIN_GROUP_COUNT, d), "");
        next = LLVMBuildSelect(builder, wraps, kiln_host_int(l->k, 0), next, "");
        LLVMAddIncoming(id[d], &next, &latch, 1);
        carry = LLVMBuildZExt(builder, wraps, l->k->i64, "");
    }
    end_loop(l, groups, 1, end);
}

static LLVMValueRef add_entry(const kiln_host_kernel *k, const char *name)
{
    LLVMTypeRef type = LLVMFunctionType(
        LLVMVoidTypeInContext(k->unit->context),
        KILN_TYPES(k->pointer, k->pointer, k->pointer, k->pointer, k->i64, k->i64), false);
    LLVMValueRef function = LLVMAddFunction(k->unit->module, name, type);
    kiln_ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    for (int param = 1; param <= 4; param++) {
        kiln_ir_add_attribute(function, param, "noalias", 0);
        kiln_ir_add_attribute(function, param, "align",
                              param == 1 ? _Alignof(kiln_cpu_range) : KILN_BLOCK_ALIGN);
    }
    kiln_ir_add_attribute(function, 1, "dereferenceable", sizeof(kiln_cpu_range));
    if (k->arg_bytes)
        kiln_ir_add_attribute(function, 2, "dereferenceable", k->arg_bytes);
    return function;
}

LLVMValueRef kiln_host_build_loops(const kiln_host_kernel *k, const char *name)
{
    LLVMSetCurrentDebugLocation2(k->unit->builder, NULL); /* These loops are on no line. */
    g_autofree LLVMValueRef *sweeps = g_new0(LLVMValueRef, k->function_count);
    for (unsigned i = 0; i < k->function_count; i++)
        sweeps[i] = build_sweep(k, &k->regions[i]);

    looper l = {.k = k, .builder = k->unit->builder, .function = add_entry(k, name)};
    LLVMValueRef first = LLVMGetParam(l.function, 4), end = LLVMGetParam(l.function, 5);
    LLVMPositionBuilderAtEnd(l.builder, new_block(&l));
    for (unsigned i = KILN_FRAME_UNIFORMS_IN; i <= KILN_FRAME_UNIFORMS_OUT; i++) {
        l.frame[i] =
            LLVMBuildAlloca(l.builder, LLVMArrayType2(k->i8, k->uniform_bytes), "uniforms");
        LLVMSetAlignment(l.frame[i], k->uniform_align);
    }
    l.frame[KILN_FRAME_RANGE] = LLVMGetParam(l.function, 0);
    l.frame[KILN_FRAME_ARGS] = LLVMGetParam(l.function, 1);
    l.frame[KILN_FRAME_LOCAL] =
        LLVMBuildAddrSpaceCast(l.builder, LLVMGetParam(l.function, 2),
                               LLVMPointerTypeInContext(k->unit->context, KILN_SPACE_LOCAL), "");
    l.frame[KILN_FRAME_BLOCK_ITEMS] = kiln_host_int(k, k->block_items);
    l.frame[KILN_FRAME_PRIVATE] = LLVMGetParam(l.function, 3);
    for (unsigned i = 0; i < KILN_FRAME_COUNT; i++)
        if (!l.frame[i]) /* The loops fill these in. */
            l.frame[i] = kiln_host_int(k, 0);
    kiln_host_start_reductions(k, l.frame);

    LLVMBasicBlockRef work = new_block(&l), done = new_block(&l);
    LLVMBuildCondBr(l.builder, LLVMBuildICmp(l.builder, LLVMIntULT, first, end, ""), work, done);
    LLVMPositionBuilderAtEnd(l.builder, work);
    run_groups(&l, first, end, sweeps);
    kiln_host_finish_reductions(k, l.frame);
    LLVMBuildBr(l.builder, done);
    LLVMPositionBuilderAtEnd(l.builder, done);
    LLVMBuildRetVoid(l.builder);
    return l.function;
}
