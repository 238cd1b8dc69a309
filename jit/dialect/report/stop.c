/* Stops a work-item that has failed. If no barrier lies ahead it returns. Otherwise its group would
 * wait for it for ever, and then use what it never wrote. So it raises a flag and skips to the next
 * place that the whole group must pass, where all look at the flag and return together.
 *
 *   before:  assert(ok);              after:  if (!ok) { failed = 1; goto meet; }
 *            tile[i] = x[i];                  tile[i] = x[i];
 *                                       meet: barrier(); stop = failed;
 *            barrier();                       barrier(); if (stop) return;
 *
 * Those places are the barriers, and the branches that decide which of them comes next: the weak
 * control closure of the barriers and the exit (Danicic and others, TCS 2011). From any other block
 * just one of them can come next. The entry and the header of a loop around them count too: an item
 * that skipped into its middle would be on another trip than its group, to a GPU's compiler. */
#include "jit/dialect/dialect.h"
#include "jit/dialect/report/report.h"
#include "jit/ir/builtins.h"
#include "jit/vectorise/shim.h"

typedef struct place {
    LLVMBasicBlockRef block;
    unsigned number;
    bool shared;         /* the whole group passes it together */
    bool meets;          /* the group looks at the flag there */
    struct place *entry; /* of a loop's header: the block before the loop */
    struct place *next;  /* the first shared place from here on; NULL if all paths fail */
} place;

typedef struct {
    kiln_unit *unit;
    LLVMValueRef kernel;
    GPtrArray *places;
    GHashTable *place_of;
    place exit, several; /* values of next */
    LLVMValueRef flag;
} stopper;

/* ---- Finding the places */

static LLVMValueRef after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

/* Each barrier gets a block to itself, as do the phis of each loop's header. */
static void add_places(stopper *state)
{
    KILN_EACH_INSTRUCTION_IN (instruction, state->kernel) {
        if (kiln_is_barrier(instruction)) {
            kiln_shim_split_before(instruction);
            kiln_shim_split_before(LLVMGetNextInstruction(instruction));
        }
    }
    g_autofree kiln_shim_loop *loops = g_new(kiln_shim_loop, LLVMCountBasicBlocks(state->kernel));
    unsigned loop_count = kiln_shim_find_loops(state->kernel, loops);
    for (unsigned i = 0; i < loop_count; i++)
        kiln_shim_split_before(after_phis(loops[i].header));

    KILN_EACH_BLOCK (block, state->kernel) {
        place here = {.block = block,
                      .number = state->places->len + 1,
                      .shared = kiln_is_barrier(LLVMGetFirstInstruction(block))};
        place *added = g_memdup2(&here, sizeof here);
        g_ptr_array_add(state->places, added);
        g_hash_table_insert(state->place_of, block, added);
    }
    loop_count = kiln_shim_find_loops(state->kernel, loops);
    for (unsigned i = 0; i < loop_count; i++) {
        place *header = g_hash_table_lookup(state->place_of, loops[i].header);
        header->entry = g_hash_table_lookup(state->place_of, loops[i].preheader);
    }
}

static place *successor(const stopper *state, const place *from, unsigned index)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from->block);
    return index < LLVMGetNumSuccessors(branch)
               ? g_hash_table_lookup(state->place_of, LLVMGetSuccessor(branch, index))
               : NULL;
}

static place *next_of(stopper *state, place *here)
{
    if (here->shared)
        return here;
    place *next = LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(here->block)) ? &state->exit : NULL;
    const place *to;
    for (unsigned i = 0; (to = successor(state, here, i)); i++)
        if (to->next && to->next != next)
            next = next ? &state->several : to->next;
    return next;
}

static void propagate(stopper *state)
{
    for (unsigned i = 0; i < state->places->len; i++)
        ((place *)state->places->pdata[i])->next = NULL;
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned i = state->places->len; i-- > 0;) {
            place *here = state->places->pdata[i], *next = next_of(state, here);
            changed |= next != here->next;
            here->next = next;
        }
    }
}

/* A branch decides if several places can follow it, but only one can follow one of its edges. */
static bool share_deciding_branches(stopper *state)
{
    bool found = false;
    for (unsigned i = 0; i < state->places->len; i++) {
        place *here = state->places->pdata[i];
        const place *to;
        for (unsigned j = 0; here->next == &state->several && (to = successor(state, here, j)); j++)
            if (to->next && to->next != &state->several)
                found = here->shared = true;
    }
    return found;
}

/* Whether an item can go round the loop without passing a shared place. */
static bool loops_alone(const stopper *state, place *header)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GQueue work = G_QUEUE_INIT;
    for (place *from = header, *to; from; from = g_queue_pop_head(&work))
        for (unsigned i = 0; (to = successor(state, from, i)); i++)
            if (!to->shared && g_hash_table_add(seen, to))
                g_queue_push_tail(&work, to);
    return g_hash_table_contains(seen, header);
}

static bool share_loops(stopper *state)
{
    bool found = false;
    for (unsigned i = 0; i < state->places->len; i++) {
        place *here = state->places->pdata[i];
        if (here->entry && !here->shared && !loops_alone(state, here))
            found = here->shared = here->entry->shared = true;
    }
    return found;
}

/* ---- Meeting there */

static LLVMValueRef number(const stopper *state, unsigned value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(state->unit->context), value, false);
}

static void build_barrier(const stopper *state)
{
    LLVMValueRef call = kiln_build_barrier(state->unit->builder);
    kiln_dialect_strip_function(LLVMGetCalledValue(call));
}

static void build_flag_store(const stopper *state, bool failed)
{
    LLVMValueRef store = LLVMBuildStore(state->unit->builder, number(state, failed), state->flag);
    LLVMSetOrdering(store, LLVMAtomicOrderingMonotonic);
    LLVMSetAtomicSyncScopeID(store, kiln_atomic_scope(state->flag));
}

static void add_flag(stopper *state)
{
    LLVMTypeRef type = LLVMInt32TypeInContext(state->unit->context);
    state->flag =
        LLVMAddGlobalInAddressSpace(state->unit->module, type, "kiln.failed", KILN_SPACE_LOCAL);
    LLVMSetInitializer(state->flag, LLVMGetUndef(type));
    LLVMSetLinkage(state->flag, LLVMInternalLinkage);
    LLVMValueRef first = kiln_ir_first(state->kernel);
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    kiln_ir_build_before(state->unit->builder, first);
    build_flag_store(state, false);
    build_barrier(state);
}

/* The second barrier keeps a fast item's next failure from a slow item's look at the flag. */
static void add_meeting(stopper *state, place *where)
{
    LLVMBuilderRef builder = state->unit->builder;
    LLVMValueRef first = after_phis(where->block);
    where->meets = true;
    LLVMValueRef resume = kiln_is_barrier(first) ? LLVMGetNextInstruction(first) : first;
    kiln_ir_build_before(builder, first);
    build_barrier(state);
    LLVMValueRef failed =
        LLVMBuildLoad2(builder, LLVMGlobalGetValueType(state->flag), state->flag, "failed");
    if (resume == first)
        build_barrier(state);

    LLVMBasicBlockRef rest = kiln_shim_split_before(resume);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(where->block));
    LLVMPositionBuilderAtEnd(builder, where->block);
    LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, failed, ""), rest, state->exit.block);
}

typedef struct {
    LLVMValueRef end; /* of a failing path */
    GPtrArray *forks; /* the places at which that path leaves those that can still succeed */
} failure;

static GPtrArray *find_forks(const stopper *state, LLVMBasicBlockRef end)
{
    GPtrArray *forks = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GQueue work = G_QUEUE_INIT;
    for (LLVMBasicBlockRef block = end; block; block = g_queue_pop_head(&work)) {
        KILN_EACH_USE (use, LLVMBasicBlockAsValue(block)) {
            place *from =
                g_hash_table_lookup(state->place_of, LLVMGetInstructionParent(LLVMGetUser(use)));
            if (!g_hash_table_add(seen, from))
                continue;
            if (from->next)
                g_ptr_array_add(forks, from);
            else
                g_queue_push_tail(&work, from->block);
        }
    }
    return forks;
}

/* Items that fail at a shared place all do, and so wait for nobody. */
static place *meeting_after(const stopper *state, const place *fork)
{
    return fork->shared || fork->next == &state->exit ? NULL : fork->next;
}

/* Each fork notes where to meet, as several may share one failing path. Mostly the note folds. */
static void note_meetings(stopper *state, LLVMValueRef note, const GPtrArray *forks)
{
    for (unsigned i = 0; i < forks->len; i++) {
        const place *fork = forks->pdata[i], *where = meeting_after(state, fork);
        kiln_ir_build_before(state->unit->builder, LLVMGetBasicBlockTerminator(fork->block));
        LLVMBuildStore(state->unit->builder, number(state, where ? where->number : 0), note);
    }
}

static void leave(stopper *state, LLVMValueRef note, failure path)
{
    LLVMBuilderRef builder = state->unit->builder;
    kiln_ir_build_before(builder, path.end);
    LLVMValueRef noted = LLVMBuildLoad2(builder, LLVMGetAllocatedType(note), note, "");
    LLVMValueRef choice = LLVMBuildSwitch(builder, noted, state->exit.block, 1);
    LLVMInstructionEraseFromParent(path.end);

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < path.forks->len; i++) {
        place *where = meeting_after(state, path.forks->pdata[i]);
        if (!where || !g_hash_table_add(seen, where))
            continue;
        if (!state->flag)
            add_flag(state);
        if (!where->meets)
            add_meeting(state, where);
        LLVMAddCase(choice, number(state, where->number), where->block);
        LLVMBasicBlockRef from = LLVMGetInstructionParent(choice);
        KILN_EACH_PHI (phi, where->block)
            LLVMAddIncoming(phi, &(LLVMValueRef){LLVMGetPoison(LLVMTypeOf(phi))}, &from, 1);
    }
    kiln_ir_build_before(builder, choice);
    if (g_hash_table_size(seen))
        build_flag_store(state, true);
}

void kiln_report_stop_at(kiln_unit *unit, LLVMValueRef kernel, const GPtrArray *ends)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) place_of = g_hash_table_new(NULL, NULL);
    stopper state = {.unit = unit, .kernel = kernel, .places = places, .place_of = place_of};
    add_places(&state);
    do
        propagate(&state);
    while (share_deciding_branches(&state) || share_loops(&state));

    LLVMValueRef note = kiln_ir_entry_alloca(kernel, LLVMInt32TypeInContext(unit->context));
    kiln_ir_build_before(unit->builder, LLVMGetNextInstruction(note));
    LLVMBuildStore(unit->builder, number(&state, 0), note);
    g_autofree failure *paths = g_new(failure, ends->len);
    for (unsigned i = 0; i < ends->len; i++) {
        paths[i] =
            (failure){ends->pdata[i], find_forks(&state, LLVMGetInstructionParent(ends->pdata[i]))};
        note_meetings(&state, note, paths[i].forks);
    }

    state.exit.block = LLVMAppendBasicBlockInContext(unit->context, kernel, "stop");
    LLVMPositionBuilderAtEnd(unit->builder, state.exit.block);
    LLVMBuildRetVoid(unit->builder);
    for (unsigned i = 0; i < ends->len; i++) {
        leave(&state, note, paths[i]);
        g_ptr_array_unref(paths[i].forks);
    }
    kiln_shim_repair_ssa(kernel);
}
