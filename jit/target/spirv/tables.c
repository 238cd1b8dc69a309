/* Turns each constant table into 64-bit words that hold the host's bytes.
 *
 *   before:  @t = constant {i8, ptr} {1, @u}      after:  @t = global [2 x i64] [1, 0]
 *                                                         if (!ready) { t[1] = @u; ready = 1; }
 *
 * The back end cannot put an address in an initialiser, nor can SPIR-V if tables point at each
 * other. So the first work-items to arrive store the addresses, all of them the same ones. */
#include "jit/ir/shim.h"
#include "jit/target/spirv/passes.h"

#include <llvm-c/Target.h>
#include <string.h>

enum {
    WORD_BYTES = 8,
    ROW_WORDS = 1024, /* one instruction lists a row, and instructions are limited in length */
};

typedef struct {
    kiln_unit *unit;
    LLVMValueRef linker; /* the function that stores the addresses, where the builder is */
    GHashTable *linked;  /* the tables that it stores to */
} flattener;

static LLVMTypeRef words_type(const kiln_unit *unit, LLVMValueRef table)
{
    uint64_t bytes =
        LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), LLVMGlobalGetValueType(table));
    uint64_t words = MAX((bytes + WORD_BYTES - 1) / WORD_BYTES, 1);
    LLVMTypeRef row = LLVMArrayType2(kiln_spirv_int(unit, 64), MIN(words, ROW_WORDS));
    return words <= ROW_WORDS ? row : LLVMArrayType2(row, (words + ROW_WORDS - 1) / ROW_WORDS);
}

/* NULL if it is neither a number nor one whole address. */
static LLVMValueRef read_word(flattener *self, LLVMValueRef contents, LLVMValueRef flat,
                              uint64_t index)
{
    kiln_unit *unit = self->unit;
    LLVMTypeRef type = kiln_spirv_int(unit, 64);
    LLVMValueRef word = kiln_ir_read_constant(unit->module, contents, index * WORD_BYTES, type);
    if (!word || LLVMIsAConstantInt(word))
        return word;
    if (!LLVMIsUndef(word)) {
        LLVMValueRef offset = kiln_spirv_const(unit, 64, (int64_t)index);
        LLVMBuildStore(unit->builder, word, LLVMConstInBoundsGEP2(type, flat, &offset, 1));
        LLVMSetGlobalConstant(flat, false);
        g_hash_table_add(self->linked, flat);
    }
    return LLVMConstNull(type);
}

/* Reads a word or an array of them, and moves index past it. */
static LLVMValueRef read_words(flattener *self, LLVMValueRef contents, LLVMValueRef flat,
                               LLVMTypeRef type, uint64_t *index)
{
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind)
        return read_word(self, contents, flat, (*index)++);
    uint64_t count = LLVMGetArrayLength2(type);
    g_autofree LLVMValueRef *parts = g_new(LLVMValueRef, count);
    for (uint64_t i = 0; i < count; i++) {
        parts[i] = read_words(self, contents, flat, LLVMGetElementType(type), index);
        if (!parts[i])
            return NULL;
    }
    return LLVMConstArray2(LLVMGetElementType(type), parts, count);
}

/* LLVM cannot read the bytes of an array of i1 or i5, which it makes out of a switch. */
static LLVMValueRef in_whole_bytes(kiln_unit *unit, LLVMValueRef contents)
{
    LLVMTypeRef type = LLVMTypeOf(contents);
    if (!LLVMIsAConstantArray(contents) ||
        LLVMGetTypeKind(LLVMGetElementType(type)) != LLVMIntegerTypeKind)
        return contents;
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(unit->module);
    LLVMTypeRef whole =
        kiln_spirv_int(unit, 8 * LLVMABISizeOfType(layout, LLVMGetElementType(type)));
    uint64_t count = LLVMGetArrayLength2(type);
    g_autofree LLVMValueRef *elements = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = LLVMBuildZExt(unit->builder, LLVMGetOperand(contents, i), whole, "");
    return LLVMConstArray2(whole, elements, count);
}

static kiln_status flatten(flattener *self, LLVMValueRef old)
{
    kiln_unit *unit = self->unit;
    LLVMTypeRef type = words_type(unit, old);
    LLVMValueRef flat = LLVMAddGlobal(unit->module, type, "");
    LLVMSetGlobalConstant(flat, true);
    LLVMValueRef words =
        read_words(self, in_whole_bytes(unit, LLVMGetInitializer(old)), flat, type, &(uint64_t){0});
    if (!words)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: cannot compile the table '%s' for spirv64: it may hold only whole "
                         "bytes, and pointers at multiples of 8 bytes",
                         unit->name, kiln_ir_name(old));
    LLVMSetInitializer(flat, words);
    kiln_spirv_replace_global(unit, old, flat);
    return KILN_OK;
}

static LLVMValueRef ordered(kiln_unit *unit, LLVMValueRef access, LLVMAtomicOrdering order)
{
    LLVMSetOrdering(access, order);
    LLVMSetAtomicSyncScopeID(access, LLVMGetSyncScopeID(unit->context, "device", strlen("device")));
    return access;
}

/* Leaves the builder where the addresses are to be stored. */
static LLVMValueRef begin_linker(kiln_unit *unit)
{
    LLVMBuilderRef b = unit->builder;
    LLVMValueRef zero = kiln_spirv_const(unit, 32, 0);
    LLVMValueRef ready = LLVMAddGlobal(unit->module, LLVMTypeOf(zero), "");
    LLVMSetInitializer(ready, zero);
    LLVMSetLinkage(ready, LLVMInternalLinkage);
    LLVMValueRef linker = kiln_spirv_helper(
        unit, LLVMFunctionType(LLVMVoidTypeInContext(unit->context), NULL, 0, false));

    LLVMPositionBuilderAtEnd(b, LLVMGetEntryBasicBlock(linker));
    LLVMBasicBlockRef link = kiln_spirv_block(unit);
    LLVMBasicBlockRef done = kiln_spirv_block(unit);
    LLVMValueRef state =
        ordered(unit, LLVMBuildLoad2(b, LLVMTypeOf(zero), ready, ""), LLVMAtomicOrderingAcquire);
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, state, ""), link, done);
    LLVMPositionBuilderAtEnd(b, done);
    LLVMBuildRetVoid(b);
    LLVMPositionBuilderAtEnd(b, link);
    ordered(unit, LLVMBuildStore(b, kiln_spirv_like(zero, 1), ready), LLVMAtomicOrderingRelease);
    LLVMBuildBr(b, done);
    LLVMPositionBuilderBefore(b, LLVMGetFirstInstruction(link));
    return linker;
}

static bool uses_linked_table(const flattener *self, LLVMValueRef kernel)
{
    KILN_EACH_INSTRUCTION_IN (instruction, kernel)
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            if (g_hash_table_contains(self->linked, LLVMGetOperand(instruction, i)))
                return true;
    return false;
}

static void call_linker(const flattener *self, LLVMValueRef kernel)
{
    LLVMValueRef start = kiln_ir_first(kernel);
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    LLVMPositionBuilderBefore(self->unit->builder, start);
    LLVMBuildCall2(self->unit->builder, LLVMGlobalGetValueType(self->linker), self->linker, NULL, 0,
                   "");
}

kiln_status kiln_spirv_flatten_tables(kiln_unit *unit)
{
    KILN_TRY(kiln_unit_run(unit, "globaldce"));
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    KILN_EACH_GLOBAL (global, unit->module)
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) != KILN_SPIRV_LOCAL)
            g_ptr_array_add(tables, global);
    if (!tables->len)
        return KILN_OK;

    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    flattener self = {unit, begin_linker(unit), linked};
    for (unsigned i = 0; i < tables->len; i++)
        KILN_TRY(flatten(&self, tables->pdata[i]));
    kiln_ir_unfold_constants(unit->module);
    KILN_EACH_FUNCTION (function, unit->module)
        if (function != self.linker && uses_linked_table(&self, function))
            call_linker(&self, function);
    return kiln_unit_run(unit, "always-inline,globaldce");
}
