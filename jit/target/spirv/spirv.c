/* The SPIR-V target, for OpenCL devices. It optimises little, as their drivers do so anyway. */
#include "jit/target/emit.h"
#include "jit/target/gpu/gpu.h"
#include "jit/target/partials/partials.h"
#include "jit/target/spirv/passes.h"
#include "jit/target/target.h"

#include <llvm-c/DebugInfo.h>
#include <spirv-tools/libspirv.h>
#include <string.h>

enum { MAX_SYMBOL_LENGTH = 100 }; /* PoCL makes file names of them */

static kiln_status lower_reductions(kiln_unit *unit)
{
    enum { USUAL_GROUP = 1024 }; /* the largest that the driver chooses */
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_TRY(kiln_partials_merge_in_groups(unit, function, USUAL_GROUP));
    return kiln_partials_link(unit);
}

static const struct {
    const char *name;
    kiln_status (*run)(kiln_unit *unit);
} passes[] = {
    {"spirv-leavers", kiln_spirv_keep_leavers},
    {"spirv-entry-points", kiln_spirv_wrap_kernels},
    {"spirv-arrays", kiln_spirv_dissolve_arrays},
    {"spirv-reductions", lower_reductions},
    {"spirv-subgroups", kiln_spirv_require_subgroups},
    {"spirv-hints", kiln_spirv_drop_hints},
    {"spirv-block-moves", kiln_spirv_expand_block_moves},
    {"spirv-aggregates", kiln_spirv_split_aggregates},
    {"spirv-vectors", kiln_spirv_split_vectors},
    {"spirv-tables", kiln_spirv_flatten_tables},
    {"spirv-addresses", kiln_spirv_simplify_addresses},
    {"spirv-storage", kiln_spirv_flatten_storage},
    {"spirv-spaces", kiln_spirv_assign_spaces},
    {"spirv-atomics", kiln_spirv_lower_atomics},
    {"spirv-float-intrinsics", kiln_spirv_expand_float_intrinsics},
    {"spirv-integer-intrinsics", kiln_spirv_expand_integer_intrinsics},
    {"spirv-wide-integers", kiln_spirv_expand_wide_integers},
    {"spirv-half", kiln_spirv_emulate_half},
    {"spirv-veils", kiln_spirv_veil_branches},
    {"spirv-control-flow", kiln_spirv_simplify_control_flow},
    {"spirv-integers", kiln_spirv_legalise_integers},
    {"spirv-alignment", kiln_spirv_align_accesses},
    {"spirv-walks", kiln_spirv_mark_walks},
    {"spirv-builtins", kiln_spirv_lower_builtins},
    {"spirv-cast-chains", kiln_spirv_break_cast_chains},
};

static bool wants_first_version(const kiln_unit *unit)
{
    return unit->variant.flags & KILN_VARIANT_SPIRV_1_0;
}

/* Only 1.4 can say that an index does not wrap, which drivers need to vectorise well. */
static kiln_status create_machine(kiln_unit *unit)
{
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
    const char *triple =
        wants_first_version(unit) ? "spirv64v1.0-unknown-unknown" : "spirv64v1.4-unknown-unknown";
    return kiln_target_create_machine(unit, triple, "", "", LLVMCodeGenLevelNone);
}

static bool fuses(G_GNUC_UNUSED const kiln_unit *unit)
{
    return true;
}

/* OpenCL states no limit on private memory, and a runtime for a CPU puts it on a stack. This is the
 * most that a GPU allows. */
enum { MAX_PRIVATE_BYTES = 512 * 1024 };

static kiln_status check_limits(const kiln_unit *unit, kiln_entry *entry)
{
    LLVMValueRef kernel = LLVMGetNamedFunction(unit->module, entry->name);
    KILN_TRY(kiln_gpu_check_private_bytes(unit, entry, kernel, MAX_PRIVATE_BYTES));
    entry->local_bytes = kiln_gpu_local_bytes(kernel);
    return kiln_gpu_check_local_bytes(unit, entry);
}

/* A kernel keeps its name if that is an ordinary identifier, and otherwise gets a number.
 * PoCL takes printf for its own. */
static void name_symbol(kiln_entry *entry, unsigned number)
{
    const char *name = entry->name;
    bool ordinary = g_ascii_isalpha(*name) && strlen(name) <= MAX_SYMBOL_LENGTH &&
                    !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] &&
                    !g_str_has_prefix(name, "kiln_kernel_") && !g_str_equal(name, "printf");
    entry->symbol = ordinary ? g_strdup(name) : g_strdup_printf("kiln_kernel_%u", number);
}

static void apply_symbols(kiln_unit *unit, const kiln_binary *binary)
{
    g_autofree LLVMValueRef *kernels = g_new(LLVMValueRef, binary->entry_count);
    for (unsigned i = 0; i < binary->entry_count; i++) {
        kernels[i] = LLVMGetNamedFunction(unit->module, binary->entries[i].name);
        LLVMSetValueName2(kernels[i], "", 0);
    }
    for (unsigned i = 0; i < binary->entry_count; i++)
        LLVMSetValueName2(kernels[i], binary->entries[i].symbol, strlen(binary->entries[i].symbol));
}

/* A function that uses the value, directly or through constants; or NULL. */
static LLVMValueRef using_function(LLVMValueRef value)
{
    KILN_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef function = LLVMIsAInstruction(user)    ? kiln_ir_function_of(user)
                                : LLVMIsAConstantExpr(user) ? using_function(user)
                                                            : NULL;
        if (function)
            return function;
    }
    return NULL;
}

/* PoCL gives each group its own copy of a local variable only if its name starts with its kernel's
 * and a dot. Otherwise all groups that run at once share one. */
static void name_local_variables(kiln_unit *unit)
{
    KILN_EACH_GLOBAL (global, unit->module) {
        LLVMValueRef kernel = using_function(global);
        if (!kernel || LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != KILN_SPIRV_LOCAL)
            continue;
        g_autofree char *name = g_strconcat(kiln_ir_name(kernel), ".local", NULL);
        LLVMSetValueName2(global, name, strlen(name));
    }
}

static kiln_status validate(const kiln_unit *unit, spv_context context, kiln_bytes code)
{
    spv_diagnostic diagnostic = NULL;
    if (spvValidateBinary(context, code.data, code.size / sizeof(uint32_t), &diagnostic) ==
        SPV_SUCCESS)
        return KILN_OK;
    kiln_error_set("%s: internal error: the code for spirv64 is not valid: %s", unit->name,
                   diagnostic ? diagnostic->error : "");
    spvDiagnosticDestroy(diagnostic);
    return KILN_ERROR_COMPILE;
}

static kiln_status disassemble(const kiln_unit *unit, spv_context context, kiln_bytes *code)
{
    spv_text text = NULL;
    if (spvBinaryToText(context, code->data, code->size / sizeof(uint32_t),
                        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                        &text, NULL) != SPV_SUCCESS)
        return kiln_fail(KILN_ERROR_COMPILE, "%s: cannot disassemble the SPIR-V", unit->name);
    g_free(code->data);
    *code = (kiln_bytes){g_strndup(text->str, text->length), text->length};
    spvTextDestroy(text);
    return KILN_OK;
}

static kiln_status emit(kiln_unit *unit, kiln_bytes *code)
{
    kiln_target_adopt_module(unit);
    KILN_TRY(kiln_unit_checkpoint(unit, "spirv"));
    KILN_TRY(kiln_target_emit(unit, LLVMObjectFile, code));
    spv_context context =
        spvContextCreate(wants_first_version(unit) ? SPV_ENV_UNIVERSAL_1_0 : SPV_ENV_UNIVERSAL_1_4);
    kiln_status status = validate(unit, context, *code);
    if (status == KILN_OK && unit->variant.flags & KILN_VARIANT_ASSEMBLY)
        status = disassemble(unit, context, code);
    spvContextDestroy(context);
    return status;
}

static kiln_status compile(kiln_unit *unit, kiln_binary *binary)
{
    LLVMStripModuleDebugInfo(unit->module);
    for (unsigned i = 0; i < binary->entry_count; i++) {
        KILN_TRY(check_limits(unit, &binary->entries[i]));
        name_symbol(&binary->entries[i], i);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        KILN_TRY(passes[i].run(unit));
        KILN_TRY(kiln_unit_checkpoint(unit, passes[i].name));
    }
    KILN_TRY(kiln_spirv_check_remains(unit));
    kiln_spirv_lower_exchanges(unit);
    apply_symbols(unit, binary);
    name_local_variables(unit);
    return emit(unit, &binary->code);
}

const kiln_target kiln_target_spirv = {create_machine, fuses, compile};
