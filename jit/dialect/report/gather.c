/* Reduces the many ways in which C prints and asserts, as people, headers and optimisers spell
 * them, to one call of each kind.
 *
 *   before:  %out = load ptr, ptr @stdout
 *            call i32 @putc(i32 %c, ptr %out)
 *   after:   call i32 (i1, ptr, ...) @kiln.report.print(i1 false, ptr @"%c", i32 %c)
 *
 * A call on any other stream stays, and validation reports it. */
#include "jit/dialect/dialect.h"
#include "jit/dialect/report/report.h"
#include "jit/ir/shim.h"

#include <string.h>

enum { NO_STREAM = -1 };

typedef struct {
    const char *pattern;
    int stream;         /* which argument */
    const char *format; /* for the first argument; NULL if the caller gives one */
} printer;

/* The mangled ones are the overloads that glibc 2.40 defines for _FORTIFY_SOURCE. */
static const printer printers[] = {
    {"printf", NO_STREAM, NULL},
    {"__printf_chk", NO_STREAM, NULL},
    {"_ZL6printfPKc*", NO_STREAM, NULL},
    {"puts", NO_STREAM, "%s\n"},
    {"putchar", NO_STREAM, "%c"},
    {"fprintf", 0, NULL},
    {"__fprintf_chk", 0, NULL},
    {"_ZL7fprintfP8_IO_FILE*", 0, NULL},
    {"fputs", 1, "%s"},
    {"fputc", 1, "%c"},
    {"putc", 1, "%c"},
    {"fwrite", 3, "%s"},
    {"fflush", 0, ""},
};

static bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static const char *stream_name(LLVMValueRef call, const printer *row)
{
    if (row->stream == NO_STREAM)
        return "stdout";
    if ((unsigned)row->stream >= LLVMGetNumArgOperands(call))
        return "";
    LLVMValueRef load = LLVMIsALoadInst(LLVMGetOperand(call, row->stream));
    LLVMValueRef variable = load ? LLVMIsAGlobalVariable(LLVMGetOperand(load, 0)) : NULL;
    return variable ? kiln_ir_name(variable) : "";
}

/* That is what an optimiser makes of fprintf. Other bytes may hold a NUL. */
static bool writes_whole_string(LLVMValueRef call)
{
    g_autoptr(kiln_message) text = kiln_ir_constant_string(LLVMGetOperand(call, 0));
    LLVMValueRef size = LLVMGetOperand(call, 1), count = LLVMGetOperand(call, 2);
    return text && LLVMIsAConstantInt(size) && LLVMIsAConstantInt(count) &&
           LLVMConstIntGetZExtValue(size) * LLVMConstIntGetZExtValue(count) == strlen(text);
}

/* Adds the format and its values. Gives false if the call has none. */
static bool add_arguments(LLVMBuilderRef builder, LLVMValueRef call, const printer *row,
                          GPtrArray *args)
{
    unsigned fixed = LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
    if (row->format && fixed > 0) {
        g_ptr_array_add(args, LLVMBuildGlobalString(builder, row->format, "format"));
        if (*row->format)
            g_ptr_array_add(args, LLVMGetOperand(call, 0));
        return true;
    }
    unsigned after_format = fixed;
    while (after_format > 0 && !is_pointer(LLVMGetOperand(call, after_format - 1)))
        after_format--;
    if (after_format == 0)
        return false;
    g_ptr_array_add(
        args, LLVMBuildPointerCast(builder, LLVMGetOperand(call, after_format - 1),
                                   LLVMPointerTypeInContext(LLVMGetValueContext(call), 0), ""));
    for (unsigned i = fixed; i < LLVMGetNumArgOperands(call); i++)
        g_ptr_array_add(args, LLVMGetOperand(call, i));
    return true;
}

/* status is 0, or -1 if the output was dropped. */
static LLVMValueRef result_of(LLVMBuilderRef builder, LLVMValueRef call, const printer *row,
                              LLVMValueRef status)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    if (g_str_equal(row->pattern, "fwrite"))
        return LLVMBuildIntCast2(builder, LLVMGetOperand(call, 2), type, false, "");
    status = LLVMBuildIntCast2(builder, status, type, true, "");
    LLVMValueRef character = LLVMGetOperand(call, 0);
    if (g_strcmp0(row->format, "%c") != 0 || LLVMTypeOf(character) != type)
        return status;
    return LLVMBuildOr(builder, status,
                       LLVMBuildAnd(builder, character, LLVMConstInt(type, UCHAR_MAX, false), ""),
                       "");
}

static void gather_print(kiln_unit *unit, LLVMValueRef call, const printer *row)
{
    const char *stream = stream_name(call, row);
    if (!KILN_IS_ONE_OF(stream, "stdout", "stderr") ||
        LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMIntegerTypeKind ||
        (g_str_equal(row->pattern, "fwrite") && !writes_whole_string(call)))
        return;
    LLVMTypeRef flag = LLVMInt1TypeInContext(unit->context);
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    g_ptr_array_add(args, LLVMConstInt(flag, g_str_equal(stream, "stderr"), false));
    kiln_ir_build_before(unit->builder, call);
    if (!add_arguments(unit->builder, call, row, args))
        return;

    LLVMTypeRef type =
        LLVMFunctionType(LLVMInt32TypeInContext(unit->context),
                         KILN_TYPES(flag, LLVMPointerTypeInContext(unit->context, 0)), true);
    LLVMValueRef print =
        LLVMGetOrInsertFunction(unit->module, KILN_REPORT_PRINT, strlen(KILN_REPORT_PRINT), type);
    LLVMValueRef status =
        LLVMBuildCall2(unit->builder, type, print, (LLVMValueRef *)args->pdata, args->len, "");
    LLVMValueRef load = row->stream == NO_STREAM ? NULL : LLVMGetOperand(call, row->stream);
    kiln_ir_replace(call, result_of(unit->builder, call, row, status));
    if (load && !LLVMGetFirstUse(load))
        LLVMInstructionEraseFromParent(load);
}

/* A module's own function of such a name is left alone. */
static const printer *printer_of(LLVMValueRef function)
{
    const char *name = kiln_ir_name(function);
    if (!LLVMIsDeclaration(function) && !g_str_has_prefix(name, "_ZL"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(printers); i++)
        if (g_pattern_match_simple(printers[i].pattern, name))
            return &printers[i];
    return NULL;
}

static bool is_glibcs_assert(LLVMValueRef function)
{
    g_autoptr(kiln_message) type = LLVMPrintTypeToString(LLVMGlobalGetValueType(function));
    return LLVMIsDeclaration(function) && g_str_equal(type, "void (ptr, ptr, i32, ptr)");
}

void kiln_dialect_gather_reports(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module) {
        const printer *row = printer_of(function);
        g_autoptr(GPtrArray) calls = row ? kiln_ir_calls_of(function) : NULL;
        for (unsigned i = 0; calls && i < calls->len; i++)
            gather_print(unit, calls->pdata[i], row);
    }
    LLVMValueRef fail = LLVMGetNamedFunction(unit->module, "__assert_fail");
    if (fail && is_glibcs_assert(fail))
        LLVMSetValueName2(fail, KILN_REPORT_FAIL, strlen(KILN_REPORT_FAIL));
}
