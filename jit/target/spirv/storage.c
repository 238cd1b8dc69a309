/* Turns every variable into a flat array of scalars that has the host's size and bytes.
 *
 *   before:  @t = constant {i8, i24} {1, 2}      after:  @t = constant [1 x i64] [0x200000001]
 *            %a = alloca [2 x [3 x float]]               %a = alloca [6 x float]
 *
 * Addresses must not depend on the types any more. */
#include "jit/ir/shim.h"
#include "jit/target/spirv/passes.h"

#include <llvm-c/Target.h>

enum {
    WORD_BYTES = 8,
    ROW_WORDS = 1024, /* one instruction lists a row, and instructions are limited in length */
};

static uint64_t bytes_of(const kiln_unit *unit, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), type);
}

static LLVMTypeRef flat_type(const kiln_unit *unit, LLVMTypeRef type, uint64_t count)
{
    uint64_t bytes = count * bytes_of(unit, type);
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind ||
           LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    if (!kiln_spirv_is_plain(type)) {
        unsigned natural = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(unit->module), type);
        type = kiln_spirv_int(unit, 8 * MIN(natural, WORD_BYTES));
    }
    uint64_t each = bytes_of(unit, type);
    return LLVMArrayType2(type, MAX((bytes + each - 1) / each, 1));
}

/* SPIR-V wants a function's variables at its very start. */
static LLVMValueRef flatten_private(kiln_unit *unit, LLVMValueRef old)
{
    if (!LLVMIsAAllocaInst(old) || !LLVMIsAConstantInt(LLVMGetOperand(old, 0)))
        return NULL;
    uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(old, 0));
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(old));
    LLVMPositionBuilderBefore(unit->builder, kiln_ir_first(function));
    LLVMValueRef flat =
        LLVMBuildAlloca(unit->builder, flat_type(unit, LLVMGetAllocatedType(old), count), "");
    LLVMSetAlignment(flat, MAX(LLVMGetAlignment(old), LLVMGetAlignment(flat)));
    return flat;
}

/* NULL if a word is neither a number nor one whole address. */
static LLVMValueRef row_of_words(kiln_unit *unit, LLVMValueRef table, uint64_t first,
                                 unsigned count)
{
    LLVMValueRef words[ROW_WORDS];
    for (unsigned i = 0; i < count; i++) {
        words[i] = kiln_ir_read_constant(table, (first + i) * WORD_BYTES, kiln_spirv_int(unit, 64));
        if (!words[i])
            return NULL;
        if (LLVMIsUndef(words[i]))
            words[i] = kiln_spirv_const(unit, 64, 0);
    }
    return LLVMConstArray2(kiln_spirv_int(unit, 64), words, count);
}

static LLVMValueRef as_words(kiln_unit *unit, LLVMValueRef table)
{
    uint64_t words = MAX((bytes_of(unit, LLVMGlobalGetValueType(table)) + 7) / WORD_BYTES, 1);
    if (words <= ROW_WORDS)
        return row_of_words(unit, table, 0, words);
    uint64_t count = (words + ROW_WORDS - 1) / ROW_WORDS;
    g_autofree LLVMValueRef *rows = g_new(LLVMValueRef, count);
    for (uint64_t i = 0; i < count; i++) {
        rows[i] = row_of_words(unit, table, i * ROW_WORDS, ROW_WORDS);
        if (!rows[i])
            return NULL;
    }
    return LLVMConstArray2(LLVMTypeOf(rows[0]), rows, count);
}

static kiln_status flatten_global(kiln_unit *unit, LLVMValueRef old)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(old));
    LLVMValueRef contents = space == KILN_SPIRV_LOCAL
                                ? LLVMGetUndef(flat_type(unit, LLVMGlobalGetValueType(old), 1))
                                : as_words(unit, old);
    if (!contents)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: cannot compile the table '%s' for spirv64: it may hold only whole "
                         "bytes, and pointers at multiples of 8 bytes",
                         unit->name, kiln_ir_name(old));
    LLVMValueRef flat = LLVMAddGlobalInAddressSpace(unit->module, LLVMTypeOf(contents), "", space);
    LLVMSetInitializer(flat, contents);
    LLVMSetLinkage(flat, LLVMInternalLinkage);
    LLVMSetGlobalConstant(flat, space != KILN_SPIRV_LOCAL);
    unsigned alignment = LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(unit->module), old);
    LLVMSetAlignment(flat, MAX(alignment, WORD_BYTES));
    LLVMReplaceAllUsesWith(old, flat);
    LLVMDeleteGlobal(old);
    return KILN_OK;
}

kiln_status kiln_spirv_flatten_storage(kiln_unit *unit)
{
    kiln_spirv_rewrite(unit, flatten_private);
    KILN_TRY(kiln_unit_run(unit, "globaldce"));
    LLVMValueRef last = LLVMGetLastGlobal(unit->module);
    KILN_EACH_GLOBAL (global, unit->module) {
        bool is_last = global == last;
        KILN_TRY(flatten_global(unit, global));
        if (is_last)
            break;
    }
    return KILN_OK;
}
