/* Parses a module: its header, and the heads of its functions. */
#include "tests/doubles/common/report.h"
#include "tests/doubles/cuda/ptx/parse.h"

#include <string.h>

static void free_function(void *data)
{
    ptx_function *function = data;
    g_free(function->name);
    g_array_unref(function->kernel.parameters);
    g_array_unref(function->code);
    g_array_unref(function->slots);
    g_array_unref(function->targets);
    g_array_unref(function->arguments);
    g_ptr_array_unref(function->callees);
    g_array_unref(function->shared);
    g_free(function);
}

static ptx_function *add_function(ptx_module *module)
{
    static const uint64_t fixed[FIXED_SLOTS] = {[SLOT_ONE] = 1};
    ptx_function *function = g_new(ptx_function, 1);
    *function = (ptx_function){
        .index = module->functions->len,
        .kernel = {.parameters = g_array_new(FALSE, FALSE, sizeof(ptx_span)), .function = function},
        .frame_alignment = 1,
        .code = g_array_new(FALSE, FALSE, sizeof(ptx_op)),
        .slots = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .targets = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .arguments = g_array_new(FALSE, FALSE, sizeof(ptx_span)),
        .callees = g_ptr_array_new(),
        .shared = g_array_new(FALSE, FALSE, sizeof(unsigned)),
    };
    g_array_append_vals(function->slots, fixed, FIXED_SLOTS);
    g_ptr_array_add(module->functions, function);
    return function;
}

static ptx_span parse_parameter(parser *p)
{
    if (scan_is(&p->in, ".reg"))
        fake_unsupported("PTX line %u: a parameter in a register", p->in.line);
    scan_expect(&p->in, ".param");
    declaration declared = parse_declaration(p);
    if (!p->function->is_kernel)
        return parse_define_in_frame(p, declared, SPACE_PARAM);

    ptx_kernel *kernel = &p->function->kernel;
    uint32_t offset = (kernel->parameter_bytes + declared.alignment - 1) & -declared.alignment;
    kernel->parameter_bytes = offset + declared.bytes;
    parse_define(p, declared.name,
                 (symbol){SYMBOL_ADDRESS, KERNEL_PARAMETERS + offset, 0, SPACE_PARAM});
    return (ptx_span){offset, declared.bytes};
}

static void parse_parameters(parser *p)
{
    if (!scan_accept(&p->in, "(") || scan_accept(&p->in, ")"))
        return;
    do {
        ptx_span parameter = parse_parameter(p);
        g_array_append_val(p->function->kernel.parameters, parameter);
    } while (scan_accept(&p->in, ","));
    scan_expect(&p->in, ")");
}

static void parse_tuning(scanner *in, ptx_kernel *kernel)
{
    while (*in->token == '.') {
        const char *directive = scan_take(in);
        uint32_t size[3] = {1, 1, 1};
        for (unsigned i = 0; i < 3 && (i ? scan_accept(in, ",") : scan_is_number(in)); i++)
            size[i] = scan_integer(in);
        if (g_str_equal(directive, ".reqntid"))
            memcpy(kernel->required_block, size, sizeof size);
        if (g_str_equal(directive, ".reqntid") || g_str_equal(directive, ".maxntid"))
            kernel->max_threads = size[0] * size[1] * size[2];
        else if (strstr(directive, "cluster"))
            fake_unsupported("PTX line %u: %s", in->line, directive);
    }
}

/* A definition takes the place of its prototype, which calls have named by index. */
static void name_function(parser *p, const char *name)
{
    GHashTable *scope = p->scopes->pdata[0];
    ptx_function *function = p->function;
    function->kernel.name = function->name = g_strdup(name);
    const symbol *known = g_hash_table_lookup(scope, name);
    if (!known) {
        symbol meaning = {.kind = SYMBOL_FUNCTION, .value = function->index};
        g_hash_table_insert(scope, g_strdup(name), g_memdup2(&meaning, sizeof meaning));
        return;
    }
    GPtrArray *functions = p->module->functions;
    ptx_function *prototype =
        known->kind == SYMBOL_FUNCTION ? functions->pdata[known->value] : NULL;
    if (!prototype || prototype->is_defined)
        scan_fail(&p->in, "duplicate definition of '%s'", name);
    function->index = prototype->index;
    function->address_taken = prototype->address_taken;
    function->is_called = prototype->is_called;
    functions->pdata[function->index] = g_ptr_array_steal_index(functions, functions->len - 1);
    free_function(prototype);
}

static void define_service(ptx_function *function, ptx_action *service)
{
    ptx_op code[] = {{.run = service, .guard = SLOT_ZERO}, {.run = ptx_return, .guard = SLOT_ZERO}};
    g_array_append_vals(function->code, code, G_N_ELEMENTS(code));
    function->is_defined = true;
}

static void parse_function(parser *p, bool is_extern)
{
    scanner *in = &p->in;
    ptx_function *function = p->function = add_function(p->module);
    function->is_kernel = g_str_equal(scan_take(in), ".entry");
    parse_open_scope(p);
    if (!function->is_kernel && scan_accept(in, "(")) {
        function->result = parse_parameter(p);
        scan_expect(in, ")");
    }
    name_function(p, scan_name(in));
    parse_parameters(p);
    parse_tuning(in, &function->kernel);
    if (!scan_accept(in, ";")) {
        parse_body(p);
        function->is_defined = true;
        if (function->is_kernel)
            g_hash_table_insert(p->module->kernels, function->name, &function->kernel);
    } else if (is_extern && ptx_find_service(function->name)) {
        define_service(function, ptx_find_service(function->name));
    }
    parse_close_scope(p);
    p->function = NULL;
}

static void parse_header(parser *p)
{
    scanner *in = &p->in;
    if (!scan_accept(in, ".version"))
        scan_fail(in, "missing .version directive at start of file");
    p->module->version = (unsigned)(g_ascii_strtod(scan_take(in), NULL) * 10 + 0.5);
    scan_expect(in, ".target");
    if (!g_str_has_prefix(in->token, "sm_"))
        scan_fail(in, "unsupported .target '%s'", in->token);
    char *suffix;
    p->module->target = g_ascii_strtoull(scan_take(in) + 3, &suffix, 10);
    p->module->target_suffix = *suffix;
    while (scan_accept(in, ","))
        scan_name(in);
    if (!scan_accept(in, ".address_size") || scan_integer(in) != 64)
        scan_fail(in, "32-bit addresses are not supported");
}

static void parse_directive(parser *p)
{
    scanner *in = &p->in;
    bool is_extern = scan_accept(in, ".extern");
    if (scan_is(in, ".visible") || scan_is(in, ".weak") || scan_is(in, ".common"))
        scan_take(in);
    if (scan_is(in, ".entry") || scan_is(in, ".func"))
        parse_function(p, is_extern);
    else if (scan_is(in, ".file"))
        scan_skip_line(in);
    else if (scan_is(in, ".section"))
        scan_skip_past(in, "}");
    else if (scan_is(in, ".pragma"))
        scan_skip_past(in, ";");
    else if (!parse_module_variable(p, is_extern))
        scan_fail(in, "syntax error near '%s'", in->token);
}

static void mark_reached(const ptx_module *module, const ptx_function *function, bool *reached)
{
    if (reached[function->index])
        return;
    reached[function->index] = true;
    for (unsigned i = 0; i < function->callees->len; i++)
        mark_reached(module,
                     module->functions->pdata[GPOINTER_TO_UINT(function->callees->pdata[i])],
                     reached);
    for (unsigned i = 0; function->calls_indirectly && i < module->functions->len; i++) {
        const ptx_function *other = module->functions->pdata[i];
        if (other->address_taken)
            mark_reached(module, other, reached);
    }
}

/* Adds up the memory of all that the kernel can call. */
static void measure_kernel(const ptx_module *module, ptx_function *kernel)
{
    g_autofree bool *reached = g_new0(bool, module->functions->len);
    g_autofree bool *used = g_new0(bool, module->shared->len);
    mark_reached(module, kernel, reached);
    for (unsigned i = 0; i < module->functions->len; i++) {
        const ptx_function *function = module->functions->pdata[i];
        if (!reached[i])
            continue;
        kernel->kernel.local_bytes += function->frame_bytes;
        for (unsigned j = 0; j < function->shared->len; j++)
            used[g_array_index(function->shared, unsigned, j)] = true;
    }
    g_array_set_size(kernel->shared, 0);
    uint32_t *total = &kernel->kernel.shared_bytes;
    for (unsigned i = 1; i < module->shared->len; i++) {
        ptx_span variable = g_array_index(module->shared, ptx_span, i);
        if (used[i]) {
            g_array_append_val(kernel->shared, i);
            *total = ((*total + variable.offset - 1) & -variable.offset) + variable.bytes;
        }
    }
}

static void parse_module(parser *p)
{
    parse_open_scope(p);
    scan_take(&p->in);
    parse_header(p);
    while (*p->in.token)
        parse_directive(p);
    for (unsigned i = 0; i < p->module->functions->len; i++) {
        ptx_function *function = p->module->functions->pdata[i];
        if (!function->is_defined && (function->is_called || function->address_taken))
            scan_fail(&p->in, "unresolved extern function '%s'", function->name);
        if (function->is_kernel)
            measure_kernel(p->module, function);
    }
}

static void try_to_parse(parser *p)
{
    if (!setjmp(p->in.on_error))
        parse_module(p);
}

static void remove_block(void *block)
{
    fake_block_remove(block);
}

static void free_scope(void *scope)
{
    g_hash_table_unref(scope);
}

ptx_module *ptx_parse(const char *text, char **error)
{
    ptx_module *module = g_new(ptx_module, 1);
    *module = (ptx_module){
        .kernels = g_hash_table_new(g_str_hash, g_str_equal),
        .globals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, remove_block),
        .functions = g_ptr_array_new_with_free_func(free_function),
        .shared = g_array_new(FALSE, FALSE, sizeof(ptx_span)),
    };
    ptx_span dynamic = {.offset = 1024};
    g_array_append_val(module->shared, dynamic);

    parser p = {
        .in = {.rest = text, .line = 1, .words = g_string_chunk_new(1 << 16)},
        .module = module,
        .scopes = g_ptr_array_new_with_free_func(free_scope),
        .opcodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .label_uses = g_array_new(FALSE, FALSE, sizeof(label_use)),
    };
    try_to_parse(&p);
    g_array_unref(p.label_uses);
    g_hash_table_unref(p.opcodes);
    g_ptr_array_unref(p.scopes);
    g_string_chunk_free(p.in.words);

    *error = p.in.error;
    if (!*error)
        return module;
    ptx_module_free(module);
    return NULL;
}

void ptx_module_free(ptx_module *module)
{
    g_hash_table_unref(module->kernels);
    g_hash_table_unref(module->globals);
    g_ptr_array_unref(module->functions);
    g_array_unref(module->shared);
    g_free(module);
}
