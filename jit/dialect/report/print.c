/* Turns a call of printf into a record, which the host formats.
 *
 *   before:  call i32 @kiln.report.print(i1 false, ptr @"%d\n", i32 %n)
 *   after:   %at = atomicrmw add ptr %wanted, i64 3
 *            if it fits: store the signature "ti", the text "%d\n" and %n, from records[%at] on
 */
#include "common/format.h"
#include "common/report.h"
#include "jit/dialect/report/report.h"
#include "jit/ir/shim.h"
#include "jit/vectorise/shim.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>
#include <wchar.h>

enum { WORD_BYTES = sizeof(uint64_t) };

typedef struct {
    char type;          /* its letter in the signature */
    LLVMValueRef given; /* a scalar */
    LLVMValueRef word;
    LLVMValueRef bytes; /* for a string that is copied; or NULL */
} value;

static value describe(const kiln_reporter *reporter, LLVMValueRef given)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    LLVMContextRef context = reporter->unit->context;
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    /* C promotes a float to double, which the device may lack. */
    LLVMValueRef real = LLVMIsAFPExtInst(given) ? LLVMGetOperand(given, 0) : given;
    switch (LLVMGetTypeKind(LLVMTypeOf(real))) {
    case LLVMIntegerTypeKind:
        return (value){KILN_PRINT_INTEGER, given, LLVMBuildIntCast2(builder, given, word, true, ""),
                       NULL};
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
        real = LLVMBuildFPCast(builder, real, LLVMFloatTypeInContext(context), "");
        real = LLVMBuildBitCast(builder, real, LLVMInt32TypeInContext(context), "");
        return (value){KILN_PRINT_FLOAT, given, LLVMBuildZExt(builder, real, word, ""), NULL};
    case LLVMDoubleTypeKind:
        return (value){KILN_PRINT_DOUBLE, given, LLVMBuildBitCast(builder, real, word, ""), NULL};
    case LLVMPointerTypeKind:
        return (value){KILN_PRINT_POINTER, given, NULL, NULL};
    default:
        return (value){'?', given, LLVMConstNull(word), NULL};
    }
}

/* Counts the characters before the NUL, reading no more than limit of them. */
static LLVMValueRef build_length(const kiln_reporter *reporter, LLVMValueRef call,
                                 LLVMValueRef string, LLVMTypeRef character, LLVMValueRef limit)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    LLVMBasicBlockRef head = LLVMGetInstructionParent(call), done = kiln_shim_split_before(call);
    LLVMBasicBlockRef test = LLVMInsertBasicBlockInContext(reporter->unit->context, done, "length");
    LLVMBasicBlockRef read = LLVMInsertBasicBlockInContext(reporter->unit->context, done, "");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(head), 0, test);

    LLVMPositionBuilderAtEnd(builder, test);
    LLVMValueRef length = LLVMBuildPhi(builder, LLVMTypeOf(limit), "length");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, length, limit, ""), read, done);
    LLVMPositionBuilderAtEnd(builder, read);
    LLVMValueRef address = LLVMBuildGEP2(builder, character, string, &length, 1, "");
    LLVMValueRef more =
        LLVMBuildIsNotNull(builder, LLVMBuildLoad2(builder, character, address, ""), "");
    LLVMValueRef next = LLVMBuildAdd(builder, length, kiln_report_word(reporter, 1), "");
    LLVMBuildCondBr(builder, more, test, done);
    LLVMAddIncoming(length, (LLVMValueRef[]){kiln_report_word(reporter, 0), next},
                    (LLVMBasicBlockRef[]){head, read}, 2);
    kiln_ir_build_before(builder, call);
    return length;
}

static void make_string(kiln_reporter *reporter, LLVMValueRef call, value *string, bool wide,
                        LLVMValueRef limit)
{
    g_autoptr(kiln_message) text = wide ? NULL : kiln_ir_constant_string(string->given);
    if (text) {
        string->type = KILN_PRINT_TEXT;
        string->word = kiln_report_text(reporter, text);
        return;
    }
    LLVMBuilderRef builder = reporter->unit->builder;
    unsigned size = wide ? sizeof(wchar_t) : 1;
    LLVMValueRef null = LLVMBuildIsNull(builder, string->given, "");
    limit = LLVMBuildSelect(builder, null, kiln_report_word(reporter, 0), limit, "");
    LLVMValueRef length =
        build_length(reporter, call, string->given,
                     LLVMIntTypeInContext(reporter->unit->context, CHAR_BIT * size), limit);
    string->type = wide ? KILN_PRINT_WIDE_STRING : KILN_PRINT_STRING;
    string->bytes = LLVMBuildMul(builder, length, kiln_report_word(reporter, size), "");
    string->word =
        LLVMBuildSelect(builder, null, kiln_report_word(reporter, UINT64_MAX), string->bytes, "");
}

static value *value_of_type(const GArray *values, unsigned number, char type)
{
    value *found = number && number < values->len ? &g_array_index(values, value, number) : NULL;
    return found && found->type == type ? found : NULL;
}

/* With a precision, a string need not end in a NUL. A negative one is none, as is a huge one. */
static LLVMValueRef limit_of(const kiln_reporter *reporter, const GArray *values, kiln_field field)
{
    const value *star = value_of_type(values, field.value, KILN_PRINT_INTEGER);
    return star ? star->word : kiln_report_word(reporter, field.given);
}

static kiln_status refuse(const kiln_reporter *reporter, LLVMValueRef call, const char *fault)
{
    reporter->unit->culprit = LLVMInstructionGetDebugLoc(call);
    return kiln_fail(KILN_ERROR_COMPILE, "%s: kernel '%s' calls printf with %s",
                     reporter->unit->name, kiln_ir_name(reporter->kernel), fault);
}

/* Only the format can tell which pointers lead to strings. */
static kiln_status find_strings(kiln_reporter *reporter, LLVMValueRef call, GArray *values)
{
    value *first = &g_array_index(values, value, 0);
    g_autoptr(kiln_message) text = kiln_ir_constant_string(first->given);
    make_string(reporter, call, first, false, kiln_report_word(reporter, UINT64_MAX));
    for (unsigned i = 1; !text && i < values->len; i++)
        if (value_of_type(values, i, KILN_PRINT_POINTER))
            return refuse(reporter, call,
                          "a pointer and a format that is not constant: print the string by a "
                          "call of its own");

    kiln_format format = {.rest = text ? text : ""};
    for (kiln_conversion conversion; kiln_format_next(&format, &conversion);) {
        value *pointer = value_of_type(values, conversion.value, KILN_PRINT_POINTER);
        if (pointer && conversion.letter == 'n')
            return refuse(reporter, call,
                          "%n, but the text is made on the host, after the kernel has ended");
        if (pointer && conversion.letter == 's')
            make_string(reporter, call, pointer, conversion.bits == 64,
                        limit_of(reporter, values, conversion.precision));
    }
    return KILN_OK;
}

static LLVMValueRef words_of(const kiln_reporter *reporter, const value *item)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    if (!item->bytes)
        return kiln_report_word(reporter, 1);
    LLVMValueRef padded =
        LLVMBuildAdd(builder, item->bytes, kiln_report_word(reporter, (2 * WORD_BYTES) - 1), "");
    return LLVMBuildUDiv(builder, padded, kiln_report_word(reporter, WORD_BYTES), "");
}

static void build_stores(kiln_reporter *reporter, const GArray *values, bool to_stderr,
                         LLVMValueRef at)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    LLVMTypeRef word = LLVMTypeOf(at);
    g_autoptr(GString) signature = g_string_new("");
    if (to_stderr)
        g_string_append_c(signature, KILN_PRINT_TO_STDERR);
    LLVMValueRef records = kiln_report_field(reporter, offsetof(kiln_report, records));
    LLVMValueRef record = LLVMBuildGEP2(builder, word, records, &at, 1, "record");
    LLVMValueRef next = kiln_ir_offset(builder, record, WORD_BYTES);
    for (unsigned i = 0; i < values->len; i++) {
        const value *item = &g_array_index(values, value, i);
        g_string_append_c(signature, item->type);
        LLVMBuildStore(builder,
                       item->word ? item->word : LLVMBuildPtrToInt(builder, item->given, word, ""),
                       next);
        if (item->bytes)
            LLVMBuildMemCpy(builder, kiln_ir_offset(builder, next, WORD_BYTES), 1, item->given, 1,
                            item->bytes);
        next = LLVMBuildGEP2(builder, word, next, KILN_VALUES(words_of(reporter, item)), "");
    }
    LLVMBuildStore(builder, kiln_report_text(reporter, signature->str), record);
}

/* Gives whether there was room. */
static LLVMValueRef build_record(kiln_reporter *reporter, LLVMValueRef call, const GArray *values)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    LLVMValueRef words = kiln_report_word(reporter, 1);
    for (unsigned i = 0; i < values->len; i++)
        words =
            LLVMBuildAdd(builder, words, words_of(reporter, &g_array_index(values, value, i)), "");
    LLVMValueRef start = kiln_report_count(reporter, offsetof(kiln_report, wanted), words);
    LLVMValueRef room = kiln_report_word(reporter, KILN_PRINT_WORDS);
    LLVMValueRef fits =
        LLVMBuildICmp(builder, LLVMIntULE, LLVMBuildAdd(builder, start, words, ""), room, "fits");
    LLVMValueRef first_dropped =
        LLVMBuildXor(builder, fits, LLVMBuildICmp(builder, LLVMIntULE, start, room, ""), "");

    kiln_shim_build_if(builder, fits, call);
    build_stores(reporter, values, !LLVMIsNull(LLVMGetOperand(call, 0)), start);
    kiln_shim_build_if(builder, first_dropped, call);
    LLVMBuildStore(builder, start, kiln_report_field(reporter, offsetof(kiln_report, kept)));
    kiln_ir_build_before(builder, call);
    return fits;
}

static kiln_status lower(kiln_reporter *reporter, LLVMValueRef call)
{
    LLVMBuilderRef builder = reporter->unit->builder;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(value));
    kiln_ir_build_before(builder, call);
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        for (unsigned lane = 0; lane < kiln_ir_lanes(LLVMTypeOf(argument)); lane++) {
            value item = describe(reporter, kiln_ir_lane(builder, argument, lane));
            g_array_append_val(values, item);
        }
    }
    KILN_TRY(find_strings(reporter, call, values));
    LLVMValueRef dropped = LLVMBuildNot(builder, build_record(reporter, call, values), "");
    kiln_ir_replace(call, LLVMBuildSExt(builder, dropped, LLVMTypeOf(call), ""));
    return KILN_OK;
}

kiln_status kiln_report_lower_prints(kiln_reporter *reporter, const GPtrArray *calls)
{
    for (unsigned i = 0; i < calls->len; i++)
        KILN_TRY(lower(reporter, calls->pdata[i]));
    return KILN_OK;
}
