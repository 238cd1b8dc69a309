/* The steps that turn kernels into code for the CPU. */
#include "jit/target/target.h"
#include "jit/ir/debug.h"
#include "jit/ir/kernel.h"
#include "jit/target/emit.h"
#include "jit/target/host/tuning.h"
#include "jit/target/partials/partials.h"

#include <inttypes.h>
#include <string.h>

/* For a work-item. The launch enforces the lower, adjustable limit on a group. */
enum { MAX_PRIVATE_BYTES = 1 << 30 };
/* Interleaving stops before the private memory of one vector outgrows the first cache. */
enum { CACHED_PRIVATE_BYTES = 16 << 10 };
/* A longer region gets only the version that assumes nothing, and compiles in half the time. */
enum { MAX_COPIED_INSTRUCTIONS = 5000 };

#define COMBINE "instcombine<no-verify-fixpoint>"

/* For one work-item. Unrolling a loop can fix the trips of those inside it, so it comes twice.
 * Nothing here may make vectors or library calls, or widen an index: a gather
 * with 32-bit indices is twice as fast. */
static const char scalar_passes[] =
    "function(sroa,early-cse,scalarizer<load-store>," COMBINE ",simplifycfg,"
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg," COMBINE
    "," KILN_FULL_UNROLL ",instsimplify,simplifycfg," KILN_FULL_UNROLL ",sroa,gvn<no-pre>,"
    "scalarizer<load-store>," COMBINE ",dse,loop-mssa(licm),adce,simplifycfg)";

/* sroa alone would leave a variable of an odd width in memory. */
static const char region_passes[] =
    "mem2reg,sroa,early-cse," COMBINE ",simplifycfg,loop-mssa(licm),early-cse,adce";

static const char final_passes[] =
    "function(sroa,early-cse,adce,simplifycfg),always-inline,globaldce,ipsccp,deadargelim,"
    "cgscc(function-attrs),function(sroa,early-cse,jump-threading," COMBINE ",simplifycfg,"
    "loop-mssa(licm,simple-loop-unswitch),loop(indvars,loop-deletion),early-cse<memssa>," COMBINE
    ",loop-mssa(licm),adce,simplifycfg)";

/* Combining and the loop passes take time as the square of a function's branches. */
enum { HUGE_INSTRUCTIONS = 20000 };
static const char final_passes_if_huge[] =
    "function(mem2reg,adce,simplifycfg),always-inline,globaldce,ipsccp,"
    "function(sroa,early-cse,adce,simplifycfg)";

static bool sees_group(const kiln_host_kernel *k)
{
    KILN_EACH_INSTRUCTION_IN (instruction, k->item) {
        kiln_builtin builtin = kiln_builtin_called(instruction);
        if (builtin && builtin != KILN_BUILTIN_GLOBAL_ID && builtin != KILN_BUILTIN_GLOBAL_SIZE)
            return true;
    }
    return LLVMGetFirstUse(LLVMGetParam(k->item, KILN_FRAME_LOCAL));
}

static kiln_vector_options options_for(const kiln_host_kernel *k, const kiln_region *region,
                                       unsigned width, bool optimistic)
{
    return (kiln_vector_options){.isa = k->isa,
                                 .width = width,
                                 .optimistic = optimistic,
                                 .private_memory =
                                     LLVMGetParam(region->function, KILN_FRAME_PRIVATE),
                                 .private_is_scratch = k->region_count == 1};
}

/* A register's worth of 32-bit lanes, unless rows are known to be shorter. */
static unsigned narrow_width(const kiln_host_kernel *k)
{
    unsigned width = k->isa.register_bytes / 4;
    while (k->local_size[0] && width / 2 >= k->local_size[0])
        width /= 2;
    return width;
}

static unsigned choose_width(const kiln_host_kernel *k, const kiln_region *region)
{
    unsigned narrow = narrow_width(k), row = k->local_size[0];
    if (k->private_bytes > KILN_MAX_VECTORISED_PRIVATE_BYTES)
        return 1;
    kiln_vector_options options = options_for(k, region, narrow, true);
    if (k->unit->variant.vector_width == 1 || !kiln_vectorise_possible(region->function, &options))
        return 1;
    if (k->unit->variant.vector_width || narrow == 1)
        return MAX(k->unit->variant.vector_width, 1);
    unsigned width = kiln_vectorise_width(region->function, &options);
    while (width > narrow &&
           (row % width > row / 8 || width * k->private_bytes > CACHED_PRIVATE_BYTES))
        width /= 2;
    return width;
}

/* fixed is the width that sub-groups need, or 0. */
static kiln_status lay_vectors_across(kiln_host_kernel *k, kiln_region *region, unsigned fixed)
{
    kiln_vector_options options = options_for(k, region, narrow_width(k), true);
    if (k->unit->variant.vector_width != 1 && !k->turns) {
        KILN_TRY(kiln_vectorise_unroll_rows(k->unit, region->function, &options));
        KILN_TRY(kiln_host_finish_dead_ends(k, region->function));
    }
    region->width = fixed ? fixed : choose_width(k, region);
    k->block_items = MAX(k->block_items, region->width);
    if (k->unit->remarks)
        kiln_host_explain(k, region, options);
    if (region->width == 1)
        return KILN_OK;

    bool optimistic = kiln_ir_size(region->function) <= MAX_COPIED_INSTRUCTIONS,
         may_bail_out = false;
    options = options_for(k, region, region->width, optimistic);
    LLVMValueRef wide = NULL;
    if (optimistic) {
        KILN_TRY(kiln_vectorise_pace_loops(k->unit, region->function, &options));
        wide = kiln_vectorise(k->unit, region->function, &options, &may_bail_out);
    }
    region->ragged = !k->local_size[0] || k->local_size[0] % region->width;
    if (region->ragged) {
        kiln_host_guard_row_end(k, region);
        KILN_TRY(kiln_unit_run_on(k->unit, region->function, KILN_VECTORISE_PREPARATION));
    }
    if (!optimistic) {
        wide = kiln_vectorise(k->unit, region->function, &options, &may_bail_out);
    } else if (may_bail_out || region->ragged) {
        region->fallback_width = fixed ? fixed : MIN(region->width, narrow_width(k));
        options = options_for(k, region, region->fallback_width, false);
        region->fallback = kiln_vectorise(k->unit, region->function, &options, &may_bail_out);
    }
    LLVMDeleteFunction(region->function);
    region->function = wide;
    return KILN_OK;
}

/* A kernel that cannot tell its work-items apart is meant to have just one. */
static bool tells_items_apart(const kiln_host_kernel *k)
{
    KILN_EACH_INSTRUCTION_IN (instruction, k->item) {
        kiln_builtin builtin = kiln_builtin_called(instruction);
        if (builtin == KILN_BUILTIN_GLOBAL_ID || builtin == KILN_BUILTIN_LOCAL_ID)
            return true;
    }
    return false;
}

static kiln_status try_vectors_within(kiln_host_kernel *k, kiln_region *region)
{
    bool across = narrow_width(k) > 1 && k->private_bytes <= KILN_MAX_VECTORISED_PRIVATE_BYTES &&
                  tells_items_apart(k);
    kiln_vector_options options =
        options_for(k, region, across ? narrow_width(k) : k->isa.register_bytes / 4, true);
    LLVMValueRef better;
    KILN_TRY(kiln_vectorise_within(k->unit, region->function, &options, across, &better));
    if (!better)
        return KILN_OK;
    LLVMDeleteFunction(region->function);
    region->function = better;
    region->within = true;
    region->width = 1;
    k->block_items = MAX(k->block_items, 1);
    if (k->unit->remarks)
        kiln_host_explain(k, region, options);
    return KILN_OK;
}

static kiln_status vectorise(kiln_host_kernel *k, kiln_region *region)
{
    if (k->stepped) {
        region->width = k->block_items = 1;
        return KILN_OK;
    }
    KILN_TRY(kiln_unit_run_on(k->unit, region->function, region_passes));
    KILN_TRY(kiln_unit_run_on(k->unit, region->function, KILN_VECTORISE_PREPARATION));
    KILN_TRY(kiln_host_finish_dead_ends(k, region->function));
    unsigned fixed;
    KILN_TRY(kiln_host_subgroup_width(k, region->function, &fixed));
    if (!fixed && !k->unit->variant.vector_width && !k->turns)
        KILN_TRY(try_vectors_within(k, region));
    return region->within ? KILN_OK : lay_vectors_across(k, region, fixed);
}

static kiln_status check_private_memory(const kiln_host_kernel *k, const char *name)
{
    if (k->private_bytes > MAX_PRIVATE_BYTES)
        return kiln_fail(
            KILN_ERROR_COMPILE,
            "%s: kernel '%s' needs %s%" PRIu64 " bytes of private memory for each "
            "work-item, and the limit on %s is %d; move its large arrays to device memory",
            k->unit->name, name, k->private_bytes >= UINT32_MAX ? "over " : "", k->private_bytes,
            kiln_arch_print(&k->unit->arch).text, MAX_PRIVATE_BYTES);
    if (k->private_align > KILN_BLOCK_ALIGN)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: kernel '%s' aligns a variable to %u bytes, and the limit on %s is %d",
                         k->unit->name, name, k->private_align,
                         kiln_arch_print(&k->unit->arch).text, KILN_BLOCK_ALIGN);
    return KILN_OK;
}

static bool has_loop(LLVMValueRef function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    KILN_EACH_BLOCK (block, function) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        g_hash_table_add(seen, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (g_hash_table_contains(seen, LLVMGetSuccessor(branch, i)))
                return true;
    }
    return false;
}

/* Streams like long rows. A kernel with loops tends to share what it reads with its neighbours in
 * every dimension, and its items may take unequal times. */
static void suggest_tile(bool loops, kiln_entry *entry)
{
    entry->tile[0] = loops ? 128 : 2048;
    entry->tile[1] = loops ? 8 : 2;
    entry->tile[2] = 1;
}

static kiln_status build_kernel(kiln_host_kernel *k, LLVMValueRef kernel, kiln_entry *entry)
{
    uint32_t local_size[3];
    if (!kiln_kernel_required_local(kernel, local_size))
        memcpy(local_size, k->unit->variant.local_size, sizeof local_size);
    kiln_host_enter_frame(k, kernel);
    if (sees_group(k))
        memcpy(k->local_size, local_size, sizeof local_size);
    if (k->unit->remarks)
        kiln_host_assume_range(k, sees_group(k));
    suggest_tile(has_loop(k->item), entry);
    kiln_host_expand_copies(k, k->item);
    kiln_host_narrow_scopes(k);
    kiln_host_find_reductions(k);
    kiln_host_place_private(k);
    KILN_TRY(kiln_host_arrange_subgroups(k));
    KILN_TRY(kiln_host_find_regions(k));
    entry->row_dimension = kiln_host_choose_rows(k);
    kiln_host_mark_streams(k);
    KILN_TRY(check_private_memory(k, entry->name));
    k->private_bytes =
        (k->private_bytes + k->private_align - 1) / k->private_align * k->private_align;
    kiln_host_space_turns(k);

    for (unsigned i = 0; i < k->function_count; i++) {
        kiln_region *region = &k->regions[i];
        kiln_host_extract_region(k, i);
        KILN_TRY(vectorise(k, region));
        LLVMValueRef functions[] = {region->function, region->fallback};
        for (size_t j = 0; j < G_N_ELEMENTS(functions) && functions[j]; j++) {
            kiln_host_lower_ids(k, functions[j]);
            kiln_host_unlock_atomics(functions[j]);
            kiln_host_lower_reductions(k, functions[j], functions[j] == region->function);
        }
    }

    /* A prefix keeps a kernel's name apart from the libraries'. */
    g_autofree char *symbol = g_strcanon(g_strconcat("kernel_", entry->name, NULL),
                                         G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    LLVMValueRef loops = kiln_host_build_loops(k, symbol);
    kiln_host_end_streams(k, loops);
    kiln_host_describe(k, loops);
    LLVMDeleteFunction(k->item);
    entry->symbol = g_strdup(kiln_ir_name(loops));
    entry->local_bytes = k->local_bytes;
    entry->private_bytes = k->private_bytes * k->block_items;
    entry->vector_width = k->block_items;
    return KILN_OK;
}

static kiln_status compile_kernel(kiln_unit *unit, LLVMValueRef kernel, kiln_entry *entry)
{
    kiln_host_kernel k = {.unit = unit,
                          .name = entry->name,
                          .layout = LLVMGetModuleDataLayout(unit->module),
                          .i8 = LLVMInt8TypeInContext(unit->context),
                          .i32 = LLVMInt32TypeInContext(unit->context),
                          .i64 = LLVMInt64TypeInContext(unit->context),
                          .pointer = LLVMPointerTypeInContext(unit->context, KILN_SPACE_GENERIC),
                          .isa = kiln_host_isa(unit),
                          .stepped = kiln_debug_is_stepped(kernel),
                          .private_align = 1,
                          .uniform_align = 1,
                          .kept = g_ptr_array_new_with_free_func(g_free)};
    kiln_status status = build_kernel(&k, kernel, entry);
    for (unsigned i = 0; i < k.region_count; i++) {
        g_ptr_array_unref(k.regions[i].live);
        g_ptr_array_unref(k.regions[i].saves);
        g_array_unref(k.regions[i].exits);
    }
    g_free(k.regions);
    g_free(k.reductions);
    g_ptr_array_unref(k.kept);
    return status;
}

static kiln_status optimise_items(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_debug_is_stepped(function))
            kiln_host_forbid_optimisation(function);
    KILN_TRY(kiln_host_inline_math(unit));
    /* Each copy of a barrier would start a region of its own. */
    LLVMValueRef barrier =
        LLVMGetNamedFunction(unit->module, kiln_builtin_name(KILN_BUILTIN_BARRIER));
    if (barrier)
        kiln_ir_add_attribute(barrier, LLVMAttributeFunctionIndex, "noduplicate", 0);
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            kiln_host_separate_arguments(unit, function, function);
    KILN_TRY(kiln_unit_run(unit, scalar_passes));
    return kiln_unit_checkpoint(unit, "scalar");
}

static kiln_status compile(kiln_unit *unit, kiln_binary *binary)
{
    unsigned width = unit->variant.vector_width;
    if (width > KILN_MAX_WIDTH || width & (width - 1))
        return kiln_fail(KILN_ERROR_INVALID_ARGUMENT,
                         "the vector width is %u, and must be a power of two from 1 to %d", width,
                         KILN_MAX_WIDTH);
    kiln_target_adopt_module(unit);
    KILN_TRY(optimise_items(unit));

    kiln_entry *entry = binary->entries;
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function))
            KILN_TRY(compile_kernel(unit, function, entry++));
    KILN_TRY(kiln_partials_link(unit));
    KILN_TRY(kiln_host_link_turns(unit));
    kiln_host_call_sleef(unit);
    KILN_TRY(kiln_unit_checkpoint(unit, "vectorised"));
    bool huge = false;
    KILN_EACH_FUNCTION (function, unit->module)
        huge |= kiln_ir_size(function) > HUGE_INSTRUCTIONS;
    KILN_TRY(kiln_unit_run(unit, huge ? final_passes_if_huge : final_passes));
    kiln_host_expand_permutes(unit);
    if (!kiln_host_isa(unit).mask_registers) {
        KILN_EACH_FUNCTION (function, unit->module)
            kiln_host_widen_masks(unit, function);
        KILN_TRY(kiln_unit_run(unit, "adce"));
    }
    KILN_EACH_FUNCTION (function, unit->module)
        kiln_debug_adopt_lines(function);
    KILN_TRY(kiln_unit_checkpoint(unit, "final"));
    return kiln_host_link(unit, &binary->code);
}

const kiln_target kiln_target_host = {
    .create_machine = kiln_host_create_machine,
    .fuses = kiln_host_fuses,
    .compile = compile,
};
