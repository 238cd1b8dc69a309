/* What CUDA has and Kiln lacks. Each comes to validation as a call of an undefined function, unless
 * clang has refused it already. */
#include "jit/dialect/cuda/cuda.h"
#include "jit/ir/ir.h"

#include <string.h>

#define ASSEMBLY KILN_CUDA_PREFIX "assembly "

enum { MAX_ASSEMBLY_SHOWN = 60 };

static const char textures[] = "Kiln has no textures or surfaces: pass a pointer, and index it";

typedef struct {
    const char *pattern, *reason;
} refusal;

static const refusal reasons[] = {
    {"^(tex(\\dD|Cubemap)|surf(\\dD|Cubemap)|llvm\\.nvvm\\.(tex|tld4|txq|suld|sust|suq))",
     textures},
    {"^__nv_i?(tex|surf)", textures},
    {"^llvm\\.nvvm\\.(wmma|mma|wgmma|tcgen|ldmatrix|stmatrix)",
     "Kiln has no tensor cores: multiply tiles in shared memory"},
    {"^llvm\\.nvvm\\.read\\.ptx\\.sreg\\.(clock|globaltimer)",
     "kernels have no clock() or clock64(): time a launch through its event"},
    {"^(cooperative_groups::details::grid_sync|cudaCGSynchronize)",
     "Kiln has no grid-wide sync, as blocks need not run at once: split the kernel there"},
    {"^cuda(LaunchDevice|GetParameterBuffer)",
     "Kiln has no dynamic parallelism: launch the other kernel from the host"},
    {"^operator (new|delete)", "kernels cannot allocate: pass them memory from the host"},
    {"^fma_r[zdu]$", "Kiln rounds a fused multiply and add in double only to nearest"},
    {"^llvm\\.nvvm\\.",
     "only NVIDIA's processors have that, and Kiln takes only what all devices can run"},
};

static const refusal errors[] = {
    {"no template named '(texture|surface)'", textures},
    {"[/']cu(blas|dnn|fft|rand|solver|sparse)\\w*\\.h|'(thrust|cub|cuda|nvtx3)/.*' file not found|"
     "(identifier|type name) '(CU|cu[a-z]*[A-Z])|in 'cuda[A-Z]",
     "Kiln lacks CUDA's libraries, and the rarer parts of its API. Put host code that needs them "
     "under #ifndef __CUDA_ARCH__"},
    {"__host__ function '\\w+' cannot overload __host__ __device__|"
     "__device__ function '\\w+' cannot overload __host__ function",
     "Unlike nvcc, clang wants __host__ __device__ on every declaration of a function"},
    {"initialization is not supported for __shared__",
     "Unlike nvcc, clang wants an empty constructor for what is __shared__"},
};

static const char *reason_for(const char *text, const refusal *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (g_regex_match_simple(table[i].pattern, text, G_REGEX_RAW, 0))
            return table[i].reason;
    return NULL;
}

const char *kiln_cuda_advice(const char *diagnostics)
{
    const char *error = strstr(diagnostics, "error: ");
    g_autofree char *first =
        error ? g_strndup(diagnostics, error - diagnostics + strcspn(error, "\n")) : NULL;
    return first ? reason_for(first, errors, G_N_ELEMENTS(errors)) : NULL;
}

static void expose(kiln_unit *unit, LLVMValueRef call)
{
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    g_autofree char *code = g_strstrip(g_strdelimit(g_strndup(text, length), "\r\n\t", ' '));
    /* With no text it is a barrier to the optimiser, for loops that poll memory. */
    if (!*code && !LLVMGetFirstUse(call)) {
        kiln_ir_build_before(unit->builder, call);
        LLVMBuildFenceSyncScope(unit->builder, LLVMAtomicOrderingAcquireRelease,
                                LLVMGetSyncScopeID(unit->context, "block", strlen("block")), "");
        LLVMInstructionEraseFromParent(call);
        return;
    }
    g_autofree char *name = g_strdup_printf(ASSEMBLY "\"%.*s%s\"", MAX_ASSEMBLY_SHOWN, code,
                                            strlen(code) > MAX_ASSEMBLY_SHOWN ? "..." : "");
    kiln_ir_set_callee(call, LLVMGetOrInsertFunction(unit->module, name, strlen(name),
                                                     LLVMGetCalledFunctionType(call)));
}

void kiln_cuda_expose_assembly(kiln_unit *unit)
{
    KILN_EACH_FUNCTION (function, unit->module)
        KILN_EACH_INSTRUCTION_IN (call, function)
            if (LLVMIsACallInst(call) && LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
                expose(unit, call);
}

static char *explain(const char *function)
{
    if (g_str_has_prefix(function, ASSEMBLY))
        return g_strdup_printf("uses inline PTX, %s, which suits NVIDIA alone: use CUDA's own "
                               "functions, or put it under #ifndef __KILN_CUDA__. If it is "
                               "libdevice's, compile the IR with -nocudalib",
                               function + strlen(ASSEMBLY));
    g_autofree char *name = kiln_cuda_readable_name(function);
    const char *reason = reason_for(name, reasons, G_N_ELEMENTS(reasons));
    return reason ? g_strdup_printf("calls '%s', but %s", name, reason) : NULL;
}

char *kiln_cuda_explain_refusal(const char *function, char *fault)
{
    char *better = explain(function);
    if (better)
        g_free(fault);
    return better ? better : fault;
}
