/* Makes a failed assertion of each panic in IR from rustc, so that indexing, division and unwrap
 * work in kernels. A panic is a call of a function of Rust's core that never returns.
 *
 *   before:  call void @_ZN4core9panicking18panic_bounds_check17h...E(i64 %i, i64 8, ptr @place)
 *   after:   call void @kiln.report.fail(ptr null, ptr @place, i32 0, ptr @"index out of bounds")
 *
 * Rust's layouts are not stable, so what cannot be recognised is left out of the message. */
#include "jit/dialect/dialect.h"
#include "jit/dialect/report/report.h"

#include <string.h>

/* Both of Rust's manglings keep each part of a path, after its length. */
static bool is_panic(LLVMValueRef function)
{
    const char *name = kiln_ir_name(function);
    bool in_core = g_str_has_prefix(name, "_ZN4core") ||
                   (g_str_has_prefix(name, "_R") && strstr(name, "_4core"));
    return in_core && kiln_ir_attribute(function, LLVMAttributeFunctionIndex, "noreturn") &&
           LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) == LLVMVoidTypeKind;
}

static LLVMValueRef pointer_argument(LLVMValueRef call, unsigned index)
{
    LLVMTypeRef type = LLVMPointerTypeInContext(LLVMGetValueContext(call), 0);
    LLVMValueRef value = index < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, index) : NULL;
    return value && LLVMTypeOf(value) == type ? value : LLVMConstNull(type);
}

/* Those that are not known by name take their message first, if they have one. */
static LLVMValueRef cause_of(LLVMBuilderRef builder, LLVMValueRef call)
{
    static const char *const causes[][2] = {
        {"panic_bounds_check", "index out of bounds"}, {"5slice5index", "range out of bounds"},
        {"len_mismatch", "slices differ in length"},   {"_by_zero", "division by zero"},
        {"_overflow", "arithmetic overflow"},          {"6option13unwrap_failed", "unwrapped None"},
        {"assert_failed", "assertion failed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        if (strstr(kiln_ir_callee_name(call), causes[i][0]))
            return LLVMBuildGlobalString(builder, causes[i][1], "cause");
    return pointer_argument(call, 0);
}

static void gather_panic(kiln_unit *unit, LLVMValueRef call)
{
    LLVMValueRef location = pointer_argument(call, LLVMGetNumArgOperands(call) - 1);
    kiln_ir_build_before(unit->builder, call);
    kiln_ir_call(unit->builder, KILN_REPORT_FAIL, LLVMTypeOf(call),
                 KILN_VALUES(LLVMConstNull(LLVMTypeOf(location)), location,
                             LLVMConstNull(LLVMInt32TypeInContext(unit->context)),
                             cause_of(unit->builder, call)));
    LLVMInstructionEraseFromParent(call);
}

kiln_status kiln_dialect_gather_panics(kiln_unit *unit)
{
    /* A work-item stops where it panics, so nothing unwinds. */
    if (LLVMGetNamedFunction(unit->module, "rust_eh_personality"))
        KILN_TRY(kiln_unit_run(unit, "function(lower-invoke,unreachableblockelim)"));
    KILN_EACH_FUNCTION (function, unit->module) {
        g_autoptr(GPtrArray) calls = is_panic(function) ? kiln_ir_calls_of(function) : NULL;
        for (unsigned i = 0; calls && i < calls->len; i++)
            if (LLVMIsACallInst(calls->pdata[i]))
                gather_panic(unit, calls->pdata[i]);
    }
    return KILN_OK;
}

/* ---- The message, once inlining has made the arguments constants */

/* rustc gives a constant as runs of bytes and pointers, in a struct unless there is just one. */
static LLVMValueRef piece_of(LLVMValueRef pointer, unsigned index)
{
    LLVMValueRef whole = LLVMIsAGlobalVariable(pointer) ? LLVMGetInitializer(pointer) : NULL;
    if (!LLVMIsAConstantStruct(whole))
        return index == 0 ? whole : NULL;
    return (int)index < LLVMGetNumOperands(whole) ? LLVMGetOperand(whole, index) : NULL;
}

static const char *bytes_of(LLVMValueRef piece, size_t *size)
{
    bool is_bytes = LLVMIsAConstantDataArray(piece) && LLVMIsConstantString(piece);
    return is_bytes ? LLVMGetAsString(piece, size) : NULL;
}

/* NULL for all but plain text: a format's template holds control codes. */
static char *text_at(LLVMValueRef pointer)
{
    size_t size = 0;
    const char *bytes = bytes_of(piece_of(pointer, 0), &size);
    g_autofree char *text = bytes ? g_strndup(bytes, size) : NULL;
    bool plain = text && *text && g_utf8_validate(text, -1, NULL) && !g_ascii_iscntrl(*text);
    return plain ? g_steal_pointer(&text) : NULL;
}

static char *describe_location(LLVMValueRef location)
{
    /* What follows the file's pointer in a core::panic::Location. */
    struct {
        uint64_t file_bytes;
        uint32_t line, column;
    } rest;
    size_t size = 0;
    const char *bytes = bytes_of(piece_of(location, 1), &size);
    g_autofree char *file = text_at(piece_of(location, 0));
    if (!file || size != sizeof rest)
        return g_strdup("");
    memcpy(&rest, bytes, size);
    return g_strdup_printf("%s:%u:%u: ", file, rest.line, rest.column);
}

char *kiln_report_describe_panic(LLVMValueRef location, LLVMValueRef cause)
{
    g_autofree char *place = describe_location(location), *text = text_at(cause);
    return g_strdup_printf("%spanicked%s%s", place, text ? ": " : "", text ? text : "");
}
