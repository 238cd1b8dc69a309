/* Rewrites the OpenCL dialect as Kiln IR. Global, constant and generic pointers join address
 * space 0, and each built-in becomes IR, a function of normal form, or one of library/opencl.cl.
 *
 *   before:  call <2 x float> @clamp(<2 x float> %x, float %low, float %high)
 *   after:   call float @clamp(float %x0, float %low, float %high), and again for %x1
 *
 * The library is mostly scalar, which keeps it small enough to open in a fraction of a
 * millisecond. A call that nothing here knows stays, and validation reports it. */
#include "jit/dialect/dialect.h"
#include "jit/dialect/libm.h"
#include "jit/dialect/opencl/call.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/spaces.h"
#include "jit/library.h"

#include <string.h>

KILN_EMBED_LIBRARY(opencl_library, "jit/dialect/library/opencl.bc");

static const struct {
    const char *pattern;
    unsigned min_args;
    kiln_cl_builder *build;
} families[] = {
    {"all", 1, kiln_cl_build_any_all},
    {"any", 1, kiln_cl_build_any_all},
    {"async_work_group_*copy", 4, kiln_cl_build_group_copy},
    {"atom_*", 1, kiln_cl_build_atomic},
    {"atomic_*", 1, kiln_cl_build_atomic},
    {"convert_*", 1, kiln_cl_build_conversion},
    {"*mem_fence", 1, kiln_cl_build_fence},
    {"prefetch", 2, kiln_cl_build_prefetch},
    {"select", 3, kiln_cl_build_select},
    {"shuffle", 2, kiln_cl_build_shuffle},
    {"shuffle2", 3, kiln_cl_build_shuffle},
    {"sub_group_*", 1, kiln_cl_build_collective},
    {"vload*", 2, kiln_cl_build_load},
    {"vstore*", 3, kiln_cl_build_store},
    {"wait_group_events", 2, kiln_cl_build_wait},
    {"work_group_*", 1, kiln_cl_build_collective},
};

static bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

/* The library's scalar overload, whose pointers are private. */
static char *scalar_symbol(const kiln_cl_call *call, const char *name)
{
    GString *symbol = g_string_new("");
    g_string_printf(symbol, "_Z%zu%s", strlen(name), name);
    for (unsigned i = 0; i < call->signature.count; i++) {
        const char letter[] = {call->signature.letters[i], 0};
        g_string_append_printf(symbol, "%s%s", is_pointer(call->args[i]) ? "P" : "",
                               *letter == 'H' ? "Dh" : letter);
    }
    return g_string_free(symbol, false);
}

static LLVMValueRef scalar_argument(const kiln_cl_call *call, unsigned index, unsigned lane)
{
    LLVMValueRef value = call->args[index];
    if (!is_pointer(value))
        return kiln_ir_lane(call->builder, value, lane);
    LLVMTypeRef generic = LLVMPointerTypeInContext(LLVMGetValueContext(value), KILN_SPACE_GENERIC);
    uint64_t bytes = kiln_cl_bytes(call->signature.letters[index]);
    return kiln_ir_offset(call->builder, LLVMBuildPointerCast(call->builder, value, generic, ""),
                          lane * bytes);
}

static LLVMValueRef build_lanes(const kiln_cl_call *call, const char *name)
{
    g_autofree char *symbol = scalar_symbol(call, name);
    LLVMTypeRef type = kiln_library_find(call->library, symbol);
    if (!type)
        return NULL;
    /* A comparison gives 1 for scalars, but all ones for vectors. */
    bool mask = kiln_ir_lanes(call->result) > 1 &&
                (g_str_has_prefix(name, "is") || g_str_equal(name, "signbit"));
    LLVMValueRef result = LLVMGetPoison(call->result);
    for (unsigned lane = 0; lane < kiln_ir_lanes(call->result); lane++) {
        LLVMValueRef args[KILN_CL_MAX_ARGS];
        for (unsigned i = 0; i < call->signature.count; i++)
            args[i] = scalar_argument(call, i, lane);
        LLVMValueRef value = kiln_ir_call(call->builder, symbol, LLVMGetReturnType(type), args,
                                          call->signature.count);
        if (mask)
            value = LLVMBuildSExt(call->builder, LLVMBuildIsNotNull(call->builder, value, ""),
                                  kiln_ir_element(call->result), "");
        result = kiln_ir_set_lane(call->builder, result, lane, value);
    }
    return result;
}

/* native_ and half_ functions are the ordinary ones with leave to approximate. */
static LLVMValueRef build_elementwise(kiln_cl_call *call)
{
    const char *name = call->signature.name;
    if ((g_str_has_prefix(name, "native_") || g_str_has_prefix(name, "half_")) &&
        kiln_ir_is_real(call->result)) {
        name = strchr(name, '_') + 1;
        name = g_str_equal(name, "powr") ? "pow" : name;
        LLVMSetFastMathFlags(call->instruction, LLVMFastMathApproxFunc);
    }
    LLVMValueRef result =
        kiln_libm_build(call->builder, name, call->args, call->signature.count, call->instruction);
    return result ? result : build_lanes(call, name);
}

static LLVMValueRef build(kiln_cl_call *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (call->signature.count >= families[i].min_args &&
            g_pattern_match_simple(families[i].pattern, call->signature.name))
            return families[i].build(call);
    return build_elementwise(call);
}

static void lower_calls(kiln_unit *unit, LLVMModuleRef library, LLVMValueRef function)
{
    kiln_cl_call call = {.builder = unit->builder, .library = library};
    if (!kiln_cl_demangle(kiln_ir_name(function), &call.signature) ||
        call.signature.count != LLVMCountParams(function))
        return;
    g_autoptr(GPtrArray) calls = kiln_ir_calls_of(function);
    for (unsigned i = 0; i < calls->len; i++) {
        call.instruction = calls->pdata[i];
        call.result = LLVMTypeOf(call.instruction);
        for (unsigned arg = 0; arg < call.signature.count; arg++)
            call.args[arg] = LLVMGetOperand(call.instruction, arg);
        kiln_ir_build_before(unit->builder, call.instruction);
        LLVMValueRef value = build(&call);
        if (value && LLVMGetTypeKind(call.result) == LLVMVoidTypeKind)
            LLVMInstructionEraseFromParent(call.instruction);
        else if (value && LLVMTypeOf(value) == call.result)
            kiln_ir_replace(call.instruction, value);
    }
}

kiln_status kiln_dialect_lower_opencl(kiln_unit *unit)
{
    /* From private, global, constant, local and generic. */
    static const unsigned spaces[] = {KILN_SPACE_GENERIC, KILN_SPACE_GENERIC, KILN_SPACE_GENERIC,
                                      KILN_SPACE_LOCAL, KILN_SPACE_GENERIC};
    kiln_ir_remap_spaces(unit->module, spaces, G_N_ELEMENTS(spaces), KILN_SPACE_GENERIC);
    kiln_dialect_guard_divisions(unit);

    LLVMModuleRef library = kiln_library_open(unit, opencl_library);
    KILN_EACH_FUNCTION (function, unit->module)
        if (LLVMIsDeclaration(function) && !kiln_library_find(library, kiln_ir_name(function)))
            lower_calls(unit, library, function);
    return kiln_library_link(unit, library);
}
