/* Reads text or bitcode, tells its dialect from its triple, and gives it the host's layout. */
#include "jit/dialect/dialect.h"
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Target.h>
#include <string.h>

static bool starts_with(kiln_bytes code, const char *magic)
{
    return code.size >= strlen(magic) && !memcmp(code.data, magic, strlen(magic));
}

static bool is_bitcode(kiln_bytes code)
{
    return starts_with(code, "BC\xc0\xde") || starts_with(code, "\xde\xc0\x17\x0b");
}

static bool is_file_name(kiln_bytes code)
{
    enum { LONGEST = 4096 };
    g_autofree char *text = g_strndup(code.data, MIN(code.size, LONGEST));
    return g_regex_match_simple("^[^\\n;{}#]+\\.(c|cl|cu|ll|bc)\\z", text ? text : "", G_REGEX_RAW,
                                0);
}

/* What was handed over in place of text, if that is easy to tell. */
static const char *mistaken_format(kiln_bytes code)
{
    const char *start = code.data;
    if (is_bitcode(code))
        return "LLVM bitcode, not source: register it as KILN_LANGUAGE_IR";
    if (starts_with(code, "\177ELF"))
        return "an object file: Kiln needs source or LLVM IR (clang -emit-llvm)";
    if (starts_with(code, "\x03\x02\x23\x07"))
        return "SPIR-V: Kiln needs source or LLVM IR (clang -emit-llvm)";
    if (starts_with(code, "\xff\xfe") || starts_with(code, "\xfe\xff") ||
        (code.size >= 4 && !start[0] != !start[1] && !start[2] == !start[0]))
        return "UTF-16 text: save it as UTF-8";
    if (is_file_name(code))
        return "a file's name: read the file, and give its contents";
    return NULL;
}

kiln_status kiln_dialect_text(const char *name, kiln_bytes code, kiln_bytes *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *format = mistaken_format(code);
    if (format)
        return kiln_fail(KILN_ERROR_COMPILE, "%s is %s", name, format);
    size_t skip = starts_with(code, mark) ? strlen(mark) : 0;
    while (code.size > skip && !((char *)code.data)[code.size - 1])
        code.size--;
    if (code.size == skip)
        return kiln_fail(KILN_ERROR_COMPILE, "%s is empty", name);
    const char *nul = memchr(code.data, 0, code.size);
    if (nul)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s is not text: it has a NUL at byte %td of %zu. Is its size right?",
                         name, nul - (char *)code.data, code.size);
    *text = (kiln_bytes){(char *)code.data + skip, code.size - skip};
    return KILN_OK;
}

static const char *parse_advice(const char *text)
{
    const char *producer = strstr(text, "clang version ");
    if (producer && !g_str_has_prefix(producer, "clang version 22."))
        return "\nAnother version of clang wrote this text, and LLVM 22 reads only older bitcode "
               "reliably: use -c -emit-llvm in place of -S.";
    if (strstr(text, "#include") || strstr(text, "__kernel ") || strstr(text, "kernel void ") ||
        strstr(text, "KILN_KERNEL") || strstr(text, "__global__"))
        return "\nThis looks like source, not LLVM IR: give the module's language.";
    return "";
}

static kiln_status read_text(kiln_unit *unit, kiln_bytes code)
{
    kiln_bytes text;
    KILN_TRY(kiln_dialect_text(unit->name, code, &text));
    g_autofree char *terminated = g_strndup(text.data, text.size);
    g_autoptr(kiln_message) error = NULL;
    unit->module = kiln_ir_parse(unit->context, unit->name, terminated, text.size, &error);
    if (!unit->module)
        return kiln_fail(KILN_ERROR_COMPILE, "%.2000s%s", error, parse_advice(terminated));
    return KILN_OK;
}

static kiln_status read_bitcode(kiln_unit *unit, kiln_bytes code)
{
    /* Bitcode is whole words, so a byte past the last one is a terminator. */
    if (code.size % 4 == 1 && !((char *)code.data)[code.size - 1])
        code.size--;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(code.data, code.size, unit->name, false);
    bool failed = LLVMParseBitcodeInContext2(unit->context, buffer, &unit->module);
    LLVMDisposeMemoryBuffer(buffer);
    if (failed)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: the bitcode is damaged, cut short or newer than LLVM 22: %s",
                         unit->name, unit->errors->str);
    return KILN_OK;
}

static kiln_status recognise(const kiln_unit *unit, const char *host, kiln_dialect *dialect)
{
    const char *triple = LLVMGetTarget(unit->module);
    g_autofree char *arch = g_strndup(triple, strcspn(triple, "-"));
    g_autofree char *host_arch = g_strndup(host, strcspn(host, "-"));
    bool opencl = g_str_equal(arch, "spir64") || g_str_has_prefix(arch, "spirv64");
    bool cuda = g_str_equal(arch, "nvptx64");
    *dialect = opencl ? KILN_DIALECT_OPENCL : cuda ? KILN_DIALECT_CUDA : KILN_DIALECT_KILN;
    if (opencl || cuda || !*arch || g_str_equal(arch, "unknown") || g_str_equal(arch, host_arch))
        return KILN_OK;
    return kiln_fail(KILN_ERROR_COMPILE,
                     "%s is IR for '%s'. Kiln takes 64-bit IR for this host (%s), for spir64, "
                     "spirv64 or nvptx64, or with no triple",
                     unit->name, triple, host_arch);
}

/* Sizes and offsets in the IR rest on these, so the layout can be swapped only if they agree. */
static kiln_status check_layout(const kiln_unit *unit, LLVMTargetDataRef host)
{
    LLVMTargetDataRef given = LLVMGetModuleDataLayout(unit->module);
    const char *spelling = LLVMGetDataLayoutStr(unit->module);
    LLVMContextRef context = unit->context;
    LLVMTypeRef types[] = {LLVMInt16TypeInContext(context),  LLVMInt32TypeInContext(context),
                           LLVMInt64TypeInContext(context),  LLVMFloatTypeInContext(context),
                           LLVMDoubleTypeInContext(context), LLVMPointerTypeInContext(context, 0)};
    bool agree = LLVMByteOrder(given) == LLVMByteOrder(host);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        agree = agree && LLVMABISizeOfType(given, types[i]) == LLVMABISizeOfType(host, types[i]) &&
                LLVMABIAlignmentOfType(given, types[i]) == LLVMABIAlignmentOfType(host, types[i]);
    if (agree || !*spelling)
        return KILN_OK;
    return kiln_fail(KILN_ERROR_COMPILE,
                     "%s has the data layout \"%s\". Kiln needs 64-bit pointers, little-endian "
                     "order and naturally aligned scalars: leave the layout out to get the host's",
                     unit->name, spelling);
}

kiln_status kiln_dialect_read(kiln_unit *unit, kiln_bytes code, kiln_dialect *dialect)
{
    KILN_TRY(is_bitcode(code) ? read_bitcode(unit, code) : read_text(unit, code));
    g_autoptr(kiln_message) triple = LLVMGetDefaultTargetTriple();
    KILN_TRY(recognise(unit, triple, dialect));

    g_autoptr(kiln_message) spelling = kiln_ir_host_layout();
    LLVMTargetDataRef layout = LLVMCreateTargetData(spelling);
    kiln_status status = check_layout(unit, layout);
    LLVMDisposeTargetData(layout);
    KILN_TRY(status);

    g_autoptr(kiln_message) error = NULL;
    if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &error))
        return kiln_fail(KILN_ERROR_COMPILE, "%s is not valid IR: %s", unit->name,
                         g_strchomp(error));
    LLVMSetTarget(unit->module, triple);
    LLVMSetDataLayout(unit->module, spelling);
    return KILN_OK;
}
