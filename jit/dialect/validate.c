/* Walks the calls of each kernel, so that a refusal can say how the kernel gets there.
 *
 *   fft.c: kernel 'fft' calls undefined function 'puts'...
 *     in 'report' at fft.c:4:5
 *     called from 'fft' at fft.c:11:9
 */
#include "jit/dialect/cuda/cuda.h"
#include "jit/dialect/dialect.h"
#include "jit/dialect/rules.h"
#include "jit/ir/builtins.h"
#include "jit/ir/ir.h"
#include "jit/ir/shim.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_CALL_DEPTH = 256, MAX_INLINED_INSTRUCTIONS = 500000, MAX_LINKS_SHOWN = 12 };

typedef struct {
    size_t instructions; /* once everything is inlined */
    unsigned depth;      /* of calls below it */
    bool finished;
} extent;

typedef struct {
    kiln_unit *unit;
    bool calls_only;
    LLVMValueRef kernel;
    GPtrArray *chain;    /* the instructions that lead from the kernel to here */
    GHashTable *extents; /* function -> extent */
    GHashTable *passed;  /* constants */
} walk;

/* A step on the way from the kernel to the fault. */
typedef struct {
    char *function;
    LLVMMetadataRef location; /* or NULL */
} chain_link;

static void clear_link(void *data)
{
    g_free(((chain_link *)data)->function);
}

/* clang moves the body of each OpenCL kernel to a twin, whose call is no step of the user's. */
static void add_link(GArray *links, const char *function, LLVMMetadataRef location)
{
    static const char twin[] = "__clang_ocl_kern_imp_";
    function += g_str_has_prefix(function, twin) ? sizeof twin - 1 : 0;
    const chain_link *last = links->len ? &g_array_index(links, chain_link, links->len - 1) : NULL;
    if (g_str_has_prefix(function, KILN_CALLER_PREFIX) ||
        (last && g_str_equal(last->function, function)))
        return;
    g_array_append_vals(links, &(chain_link){kiln_cuda_readable_name(function), location}, 1);
}

/* Innermost first. Where calls have been inlined, their locations still tell of them. */
static GArray *links_of(const GPtrArray *chain)
{
    GArray *links = g_array_new(false, false, sizeof(chain_link));
    g_array_set_clear_func(links, clear_link);
    for (unsigned i = chain->len; i-- > 0;) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(chain->pdata[i]);
        if (!location)
            add_link(links, kiln_ir_name(kiln_ir_function_of(chain->pdata[i])), NULL);
        for (; location; location = LLVMDILocationGetInlinedAt(location)) {
            g_autoptr(kiln_message) function = kiln_ir_function_at(location);
            add_link(links, function, LLVMDILocationGetLine(location) ? location : NULL);
        }
    }
    return links;
}

static void append_link(GString *text, const chain_link *link, bool innermost)
{
    g_string_append_printf(text, "\n  %s '%s'", innermost ? "in" : "called from", link->function);
    LLVMMetadataRef file =
        link->location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(link->location)) : NULL;
    if (!file)
        return;
    unsigned length;
    const char *name = LLVMDIFileGetFilename(file, &length);
    g_string_append_printf(text, " at %.*s:%u:%u", (int)length, name,
                           LLVMDILocationGetLine(link->location),
                           LLVMDILocationGetColumn(link->location));
}

/* Takes the fault, which rules.h describes. */
static kiln_status refuse(const walk *state, char *fault)
{
    g_autoptr(GString) text = g_string_new(fault);
    g_free(fault);
    g_autoptr(GArray) links = links_of(state->chain);
    for (unsigned i = 0; i < MIN(links->len, MAX_LINKS_SHOWN); i++) {
        const chain_link *link = &g_array_index(links, chain_link, i);
        append_link(text, link, i == 0);
        if (!state->unit->culprit)
            state->unit->culprit = link->location;
    }
    g_autofree char *name = kiln_cuda_readable_name(kiln_ir_name(state->kernel));
    bool external = g_str_has_prefix(name, KILN_CALLER_PREFIX);
    return kiln_fail(KILN_ERROR_COMPILE, "%s: %s '%s' %s%s", state->unit->name,
                     external ? "KILN_EXTERNAL function" : "kernel",
                     name + (external ? strlen(KILN_CALLER_PREFIX) : 0), text->str,
                     links->len > MAX_LINKS_SHOWN ? "\n  ..." : "");
}

static kiln_status visit(walk *state, LLVMValueRef function);

static kiln_status visit_call(walk *state, LLVMValueRef callee, extent *caller)
{
    const extent *known = g_hash_table_lookup(state->extents, callee);
    if (known && !known->finished) {
        g_autofree char *name = kiln_cuda_readable_name(kiln_ir_name(callee));
        return refuse(state, g_strdup_printf("reaches '%s' by recursion, which devices lack: "
                                             "use a loop",
                                             name));
    }
    if (state->chain->len + (known ? known->depth : 0) > MAX_CALL_DEPTH)
        return refuse(state,
                      g_strdup_printf("nests calls more than %d deep: use a loop", MAX_CALL_DEPTH));
    if (!known) {
        KILN_TRY(visit(state, callee));
        known = g_hash_table_lookup(state->extents, callee);
    }
    caller->instructions += known->instructions;
    caller->depth = MAX(caller->depth, known->depth + 1);
    return KILN_OK;
}

static kiln_status visit(walk *state, LLVMValueRef function)
{
    extent *own = g_new0(extent, 1);
    g_hash_table_insert(state->extents, function, own);
    KILN_EACH_INSTRUCTION_IN (instruction, function) {
        g_ptr_array_add(state->chain, instruction);
        bool excused = state->calls_only ||
                       (state->unit->incomplete && kiln_dialect_is_unresolved(instruction));
        char *fault = excused ? NULL : kiln_rules_check_instruction(instruction, state->passed);
        if (fault)
            return refuse(state, fault);
        LLVMValueRef callee = kiln_ir_called_definition(instruction);
        if (callee)
            KILN_TRY(visit_call(state, callee, own));
        if (++own->instructions > MAX_INLINED_INSTRUCTIONS)
            return refuse(state, g_strdup_printf("has more than %d instructions once its calls are "
                                                 "inlined: put repeated calls in a loop",
                                                 MAX_INLINED_INSTRUCTIONS));
        g_ptr_array_set_size(state->chain, (int)state->chain->len - 1);
    }
    own->finished = true;
    return KILN_OK;
}

static kiln_status walk_kernels(kiln_unit *unit, bool calls_only)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    g_autoptr(GHashTable) extents = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    KILN_EACH_FUNCTION (kernel, unit->module) {
        if (!kiln_is_kernel(kernel))
            continue;
        walk state = {unit, calls_only, kernel, chain, extents, passed};
        char *fault = kiln_rules_check_interface(kernel);
        KILN_TRY(fault ? refuse(&state, fault) : visit(&state, kernel));
    }
    return KILN_OK;
}

kiln_status kiln_dialect_validate_calls(kiln_unit *unit)
{
    return walk_kernels(unit, true);
}

kiln_status kiln_dialect_validate(kiln_unit *unit)
{
    return walk_kernels(unit, false);
}
