#include "jit/dialect/rules.h"

#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/opencl/call.h"
#include "jit/dialect/report/report.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/kernel.h"
#include "jit/ir/reductions.h"
#include "jit/passes/target.h"

#include <llvm-c/Target.h>
#include <string.h>

/* Far above any device's limit, which the runtime checks; this keeps offsets within 32 bits. */
enum { MAX_ARGUMENT_BYTES = 1 << 20 };

/* Those that every target can compile, by what follows "llvm." */
static const char *const intrinsics[] = {
    /* Integers. */
    "abs", "bitreverse", "bswap", "ctlz", "ctpop", "cttz", "fshl", "fshr", "sadd", "scmp", "smax",
    "smin", "smul.with", "ssub", "uadd", "ucmp", "umax", "umin", "umul.with", "usub",
    /* Reals. */
    "ceil", "copysign", "fabs", "floor", "fma", "fmuladd", "fptosi.sat", "fptoui.sat", "is.fpclass",
    "maximum", "maximumnum", "maxnum", "minimum", "minimumnum", "minnum", "rint", "round", "sqrt",
    "trunc",
    /* Memory and vectors. */
    "memcpy", "memmove", "memset", "ptrmask", "vector.reduce",
    /* Facts for the optimiser. */
    "assume", "expect", "experimental.noalias", "is.constant", "lifetime", "objectsize",
    /* It becomes a report. */
    "trap"};

static char *check_intrinsic(const char *name)
{
    const char *stem = name + strlen("llvm.");
    for (size_t i = 0; i < G_N_ELEMENTS(intrinsics); i++) {
        size_t length = strlen(intrinsics[i]);
        if (!strncmp(stem, intrinsics[i], length) && (stem[length] == '.' || !stem[length]))
            return NULL;
    }
    return g_strdup_printf("calls the intrinsic '%s', which not every target has", name);
}

static char *check_undefined(LLVMValueRef function)
{
    const char *name = kiln_ir_name(function);
    if (g_str_has_prefix(name, "llvm."))
        return check_intrinsic(name);
    if (kiln_builtin_named(name) || g_str_has_prefix(name, KILN_MATH_PREFIX))
        return NULL;
    if (kiln_is_reduction(function, NULL))
        return NULL;
    if (KILN_IS_ONE_OF(name, KILN_QUERY_TARGET, KILN_QUERY_VERSION))
        return NULL;
    kiln_cl_signature signature;
    if (kiln_cl_demangle(name, &signature))
        return g_strdup_printf("calls '%s' (%s), which is neither defined in the module nor one "
                               "of the built-in functions that Kiln has",
                               signature.name, name);
    return g_strdup_printf("calls undefined function '%s'. %s", name, kiln_rules_advice(name));
}

static char *check_call(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(callee))
        return g_strdup("uses inline assembly, which suits one processor only");
    if (!LLVMIsAFunction(callee))
        return g_strdup("calls through a function pointer that cannot be resolved. It must come "
                        "from the kernel's own code or a constant table, and lead to no recursion");
    if (g_str_has_prefix(kiln_ir_name(callee), KILN_REPORT_PREFIX))
        return NULL;
    char *fault = LLVMIsDeclaration(callee) ? check_undefined(callee) : NULL;
    if (fault)
        return kiln_cuda_explain_refusal(kiln_ir_name(callee), fault);
    LLVMTypeRef type = LLVMGlobalGetValueType(callee);
    if (LLVMIsFunctionVarArg(type))
        return g_strdup_printf("calls the variadic function '%s', which devices cannot do",
                               kiln_ir_name(callee));
    if (type != LLVMGetCalledFunctionType(call))
        return g_strdup_printf("calls '%s' with arguments or a result of the wrong type",
                               kiln_ir_name(callee));
    return NULL;
}

static char *check_type(LLVMTypeRef type)
{
    type = kiln_ir_element(type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
    case LLVMPPC_FP128TypeKind:
        return g_strdup("uses long double, which devices lack: use double");
    case LLVMPointerTypeKind: {
        unsigned space = LLVMGetPointerAddressSpace(type);
        if (space == KILN_SPACE_GENERIC || space == KILN_SPACE_LOCAL)
            return NULL;
        return g_strdup_printf("uses address space %u. Kiln IR has 0, and 3 for local memory; "
                               "OpenCL's need the triple spir64",
                               space);
    }
    case LLVMBFloatTypeKind:
        return g_strdup("uses __bf16, which not every device has: use _Float16 or float");
    case LLVMTargetExtTypeKind:
        if (KILN_IS_ONE_OF(LLVMGetTargetExtTypeName(type), "spirv.Image", "spirv.Sampler"))
            return g_strdup("uses an image or a sampler, which Kiln lacks: pass a pointer to the "
                            "pixels");
        __attribute__((fallthrough));
    case LLVMScalableVectorTypeKind:
    case LLVMX86_AMXTypeKind: {
        g_autoptr(kiln_message) spelling = LLVMPrintTypeToString(type);
        return g_strdup_printf("uses the type %s, which Kiln does not support", spelling);
    }
    default:
        return NULL;
    }
}

static bool holds_pointers(LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static char *check_variable(LLVMValueRef global)
{
    const char *name = kiln_ir_name(global);
    if (!LLVMIsGlobalConstant(global) && !kiln_is_local(global))
        return g_strdup_printf(
            "uses the mutable variable '%s', which lives on the host. Make it %s, or pass it as an "
            "argument",
            name,
            holds_pointers(LLVMGlobalGetValueType(global)) ? "const, as in 'const T *const'"
                                                           : "const or KILN_LOCAL");
    if (LLVMIsDeclaration(global))
        return g_strdup_printf("uses the variable '%s', which is undefined here. Define it in the "
                               "same file or a header, or pass it as an argument",
                               name);
    return NULL;
}

/* Follows initialisers, as a table may point to others. */
static char *check_constant(LLVMValueRef start, GHashTable *passed)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, start);
    while (work->len) {
        LLVMValueRef value = g_ptr_array_steal_index(work, work->len - 1);
        if (LLVMIsAFunction(value) || !g_hash_table_add(passed, value))
            continue;
        if (LLVMIsABlockAddress(value) || LLVMIsAGlobalIFunc(value))
            return g_strdup("takes the address of a label or an ifunc, which devices cannot do");
        char *fault = LLVMIsAGlobalVariable(value) ? check_variable(value) : NULL;
        if (fault)
            return fault;
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            g_ptr_array_add(work, LLVMGetOperand(value, i));
    }
    return NULL;
}

static char *check_operation(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        return check_call(instruction);
    case LLVMAlloca:
        if (kiln_ir_is_fixed_alloca(instruction))
            return check_type(LLVMGetAllocatedType(instruction));
        return g_strdup("has an array whose size is known only at run time: give it a fixed size");
    case LLVMInvoke:
    case LLVMResume:
        return g_strdup("handles exceptions, which devices lack: compile it with -fno-exceptions");
    case LLVMIndirectBr:
    case LLVMCallBr:
        return g_strdup("uses a computed goto, which devices lack: use a switch");
    case LLVMVAArg:
        return g_strdup("reads variadic arguments, which devices cannot do");
    default:
        return NULL;
    }
}

char *kiln_rules_check_instruction(LLVMValueRef instruction, GHashTable *passed)
{
    char *fault = check_type(LLVMTypeOf(instruction));
    for (int i = 0; !fault && i < LLVMGetNumOperands(instruction); i++)
        fault = check_type(LLVMTypeOf(LLVMGetOperand(instruction, i)));
    if (!fault)
        fault = check_operation(instruction);
    for (int i = 0; !fault && i < LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAConstant(operand) && !LLVMIsAConstantInt(operand))
            fault = check_constant(operand, passed);
    }
    return fault;
}

char *kiln_rules_check_interface(LLVMValueRef kernel)
{
    if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(kernel)))
        return g_strdup("is variadic, but a kernel takes a fixed list of arguments");
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    uint64_t bytes = 0;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMTypeRef byval = kiln_kernel_byval_type(kernel, i);
        LLVMTypeRef type = byval ? byval : LLVMTypeOf(LLVMGetParam(kernel, i));
        char *fault = check_type(type);
        if (fault)
            return fault;
        bytes += LLVMABISizeOfType(layout, type);
        if (bytes > MAX_ARGUMENT_BYTES)
            return g_strdup_printf("has more than %d bytes of arguments: pass a pointer instead",
                                   MAX_ARGUMENT_BYTES);
    }
    return NULL;
}
