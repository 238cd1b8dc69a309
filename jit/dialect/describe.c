/* Tells the runtime about each kernel: its parameters, and what it and its callees use. */
#include "common/constants.h"
#include "common/dimensions.h"
#include "jit/dialect/dialect.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"

#include <llvm-c/Target.h>
#include <string.h>

/* What a function or a constant uses, itself or through what it refers to. */
typedef struct {
    uint32_t uses;
    GPtrArray *to_locals; /* those of its operands that lead to local variables */
} summary;

static void free_summary(void *data)
{
    g_ptr_array_unref(((summary *)data)->to_locals);
    g_free(data);
}

static uint32_t uses_of_type(LLVMValueRef value)
{
    LLVMTypeKind kind = LLVMGetTypeKind(kiln_ir_element(LLVMTypeOf(value)));
    return kind == LLVMDoubleTypeKind ? KILN_USES_DOUBLE : 0;
}

/* The sub-group size is fixed per device, so it shows nothing of the group. */
static uint32_t uses_of_instruction(LLVMValueRef instruction)
{
    kiln_builtin builtin = kiln_builtin_called(instruction);
    if (builtin == KILN_BUILTIN_BARRIER || kiln_is_exchange(builtin))
        return KILN_USES_GROUP | KILN_USES_BARRIER;
    if (builtin == KILN_BUILTIN_FLAT_DIMENSIONS)
        return KILN_USES_DIMENSIONS;
    if ((builtin >= KILN_BUILTIN_LOCAL_ID && builtin <= KILN_BUILTIN_GROUP_COUNT) ||
        builtin == KILN_BUILTIN_SUBGROUP_ID || builtin == KILN_BUILTIN_SUBGROUP_LANE)
        return KILN_USES_GROUP;
    if (LLVMIsAtomic(instruction) &&
        LLVMGetAtomicSyncScopeID(instruction) ==
            LLVMGetSyncScopeID(LLVMGetValueContext(instruction), "workgroup", strlen("workgroup")))
        return KILN_USES_GROUP;
    return uses_of_type(instruction);
}

static const summary *summarise(GHashTable *summaries, LLVMValueRef value);

static void add_operands(GHashTable *summaries, summary *whole, LLVMValueRef user)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        whole->uses |= uses_of_type(operand);
        if (!LLVMIsAConstant(operand) || LLVMIsAConstantInt(operand))
            continue;
        uint32_t uses = summarise(summaries, operand)->uses;
        whole->uses |= uses;
        if (uses & KILN_USES_LOCAL)
            g_ptr_array_add(whole->to_locals, operand);
    }
}

/* Validation has bounded the depth of this recursion. */
static const summary *summarise(GHashTable *summaries, LLVMValueRef value)
{
    summary *whole = g_hash_table_lookup(summaries, value);
    if (whole)
        return whole;
    whole = g_memdup2(&(summary){.to_locals = g_ptr_array_new()}, sizeof *whole);
    g_hash_table_insert(summaries, value, whole);
    if (LLVMIsAGlobalVariable(value)) {
        whole->uses = kiln_is_local(value) ? KILN_USES_GROUP | KILN_USES_LOCAL : 0;
    } else if (LLVMIsAFunction(value)) {
        KILN_EACH_INSTRUCTION_IN (instruction, value) {
            whole->uses |= uses_of_instruction(instruction);
            add_operands(summaries, whole, instruction);
        }
    } else {
        add_operands(summaries, whole, value);
    }
    return whole;
}

static uint64_t local_bytes(GHashTable *summaries, GHashTable *seen, LLVMValueRef value)
{
    if (!g_hash_table_add(seen, value))
        return 0;
    if (LLVMIsAGlobalVariable(value))
        return LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(value)),
                                 LLVMGlobalGetValueType(value));
    const GPtrArray *next = summarise(summaries, value)->to_locals;
    uint64_t bytes = 0;
    for (unsigned i = 0; i < next->len; i++)
        if (!g_uint64_checked_add(&bytes, bytes, local_bytes(summaries, seen, next->pdata[i])))
            return UINT64_MAX;
    return bytes;
}

/* Clears the bytes that a value of this type has numbers in. */
static void clear_numbers(LLVMTargetDataRef layout, LLVMTypeRef type, char *gaps)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            clear_numbers(layout, LLVMStructGetTypeAtIndex(type, i),
                          gaps + LLVMOffsetOfElement(layout, type, i));
    } else if (kind == LLVMArrayTypeKind) {
        uint64_t step = LLVMABISizeOfType(layout, LLVMGetElementType(type));
        for (uint64_t i = 0; step > 0 && i < LLVMGetArrayLength2(type); i++)
            clear_numbers(layout, LLVMGetElementType(type), gaps + (i * step));
    } else if (LLVMGetTypeKind(kiln_ir_element(type)) != LLVMPointerTypeKind) {
        memset(gaps, 0, LLVMStoreSizeOfType(layout, type));
    }
}

static kiln_bytes gaps_in(LLVMValueRef kernel, unsigned index, uint32_t bytes)
{
    LLVMTypeRef type = kiln_kernel_byval_type(kernel, index);
    if (!type || bytes == 0 || bytes > KILN_MAX_CONSTANT_BYTES)
        return (kiln_bytes){0};
    g_autofree char *gaps = memset(g_malloc(bytes), 1, bytes);
    clear_numbers(LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel)), type, gaps);
    return memchr(gaps, 1, bytes) ? (kiln_bytes){g_steal_pointer(&gaps), bytes} : (kiln_bytes){0};
}

/* clang may pass a small struct s in pieces, such as "s.coerce0". */
static char *source_name(LLVMValueRef param)
{
    const char *name = kiln_ir_name(param), *suffix = strstr(name, ".coerce");
    return suffix ? g_strndup(name, suffix - name) : g_strdup(name);
}

static kiln_kernel_info describe(GHashTable *summaries, LLVMValueRef kernel)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    kiln_kernel_info info = {
        .name = g_strdup(kiln_ir_name(kernel)),
        .params = g_new0(kiln_param, LLVMCountParams(kernel)),
        .param_count = LLVMCountParams(kernel),
        .uses = summarise(summaries, kernel)->uses,
        .local_bytes = local_bytes(summaries, seen, kernel),
        .warp_use = g_strdup(kiln_kernel_warp_use(kernel)),
    };
    info.uses |= info.warp_use ? KILN_USES_WARP : 0;
    info.arg_bytes = kiln_kernel_layout(kernel, info.params);
    kiln_dialect_describe_report(kernel, &info);
    kiln_kernel_required_local(kernel, info.required_local);
    for (unsigned i = 0; i < info.param_count; i++) {
        info.params[i].name = source_name(LLVMGetParam(kernel, i));
        info.params[i].constant = kiln_kernel_is_marked(kernel, i, KILN_CONSTANT_ATTRIBUTE);
        info.params[i].gaps = gaps_in(kernel, i, info.params[i].bytes);
        info.uses |= uses_of_type(LLVMGetParam(kernel, i));
        if (info.params[i].kind == KILN_PARAM_LOCAL)
            info.uses |= KILN_USES_GROUP | KILN_USES_LOCAL;
    }
    return info;
}

void kiln_dialect_describe(kiln_unit *unit, kiln_prepared *prepared)
{
    g_autoptr(GHashTable) summaries = g_hash_table_new_full(NULL, NULL, NULL, free_summary);
    g_autoptr(GArray) kernels = g_array_new(false, false, sizeof(kiln_kernel_info));
    KILN_EACH_FUNCTION (function, unit->module)
        if (kiln_is_kernel(function)) {
            kiln_kernel_info info = describe(summaries, function);
            g_array_append_val(kernels, info);
        }
    prepared->kernel_count = kernels->len;
    prepared->kernels = g_array_steal(kernels, NULL);
}
