/* Names, and the declarations of variables. */
#include "tests/doubles/common/report.h"
#include "tests/doubles/cuda/ptx/parse.h"

#include <string.h>

void parse_open_scope(parser *p)
{
    g_ptr_array_add(p->scopes, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
}

void parse_close_scope(parser *p)
{
    g_ptr_array_remove_index(p->scopes, p->scopes->len - 1);
}

void parse_define(parser *p, const char *name, symbol meaning)
{
    GHashTable *scope = p->scopes->pdata[p->scopes->len - 1];
    if (!g_hash_table_insert(scope, g_strdup(name), g_memdup2(&meaning, sizeof meaning)))
        scan_fail(&p->in, "duplicate definition of '%s'", name);
}

const symbol *parse_find(const parser *p, const char *name)
{
    const symbol *found = NULL;
    for (unsigned i = p->scopes->len; i > 0 && !found; i--)
        found = g_hash_table_lookup(p->scopes->pdata[i - 1], name);
    return found;
}

uint64_t parse_address_of(parser *p, const symbol *named)
{
    unsigned index = named->value;
    switch (named->kind) {
    case SYMBOL_ADDRESS:
        return named->value;
    case SYMBOL_FUNCTION:
        ((ptx_function *)p->module->functions->pdata[index])->address_taken = true;
        return ptx_function_address(index);
    case SYMBOL_SHARED:
        if (!p->function)
            scan_fail(&p->in, "an initialiser cannot hold the address of a shared variable");
        g_array_append_val(p->function->shared, index);
        return (uint64_t)index * SHARED_STRETCH +
               g_array_index(p->module->shared, ptx_span, index).offset;
    default:
        scan_fail(&p->in, "a name near '%s' has no address", p->in.token);
    }
}

static bool accept_pointer_attribute(scanner *in)
{
    if (!scan_accept(in, ".ptr"))
        return false;
    if (scan_is(in, ".global") || scan_is(in, ".shared") || scan_is(in, ".const") ||
        scan_is(in, ".local"))
        scan_take(in);
    if (scan_accept(in, ".align")) /* of what it points to */
        scan_integer(in);
    return true;
}

declaration parse_declaration(parser *p)
{
    scanner *in = &p->in;
    declaration declared = {0};
    unsigned vector = 1;
    while (*in->token == '.') {
        if (scan_accept(in, ".align"))
            declared.alignment = scan_integer(in);
        else if (scan_is(in, ".v2") || scan_is(in, ".v4"))
            vector = scan_take(in)[2] - '0';
        else if (ptx_decode_type(in->token + 1, &declared.type))
            scan_take(in);
        else if (!accept_pointer_attribute(in))
            fake_unsupported("PTX line %u: %s in a declaration", in->line, in->token);
    }
    declared.name = scan_name(in);
    declared.bytes = vector * declared.type.lanes * declared.type.bits / 8;
    if (!declared.bytes || (declared.alignment & (declared.alignment - 1)))
        scan_fail(in, "'%s' has a bad type or alignment", declared.name);
    declared.alignment = MAX(declared.alignment, declared.bytes);
    while (scan_accept(in, "[")) {
        declared.bytes *= scan_is(in, "]") ? 0 : scan_integer(in);
        scan_expect(in, "]");
    }
    return declared;
}

ptx_span parse_define_in_frame(parser *p, declaration declared, ptx_space space)
{
    ptx_function *function = p->function;
    uint32_t offset = (function->frame_bytes + declared.alignment - 1) & -declared.alignment;
    if (declared.bytes > UINT32_MAX - offset)
        scan_fail(&p->in, "'%s' is too large", declared.name);
    function->frame_bytes = offset + declared.bytes;
    function->frame_alignment = MAX(function->frame_alignment, declared.alignment);
    parse_define(p, declared.name, (symbol){SYMBOL_FRAME, offset, declared.bytes, space});
    return (ptx_span){offset, declared.bytes};
}

/* A number, "name+4", "generic(name)+4", or one byte of those, as in "0xFF00(name)". */
static uint64_t parse_initial_value(parser *p, ptx_type type)
{
    scanner *in = &p->in;
    if (scan_is_number(in)) {
        uint64_t number = scan_literal(in, type);
        if (!number || !scan_accept(in, "("))
            return number;
        uint64_t whole = parse_initial_value(p, type);
        scan_expect(in, ")");
        return (whole & number) >> __builtin_ctzll(number);
    }
    bool generic = scan_accept(in, "generic") && scan_accept(in, "(");
    const symbol *named = parse_find(p, in->token);
    if (!named)
        scan_fail(in, "unknown symbol '%s'", in->token);
    scan_take(in);
    if (generic)
        scan_expect(in, ")");
    return parse_address_of(p, named) + scan_offset(in);
}

/* Gives the offset after the values. */
static size_t parse_initialiser(parser *p, ptx_type type, fake_block *block, size_t offset)
{
    if (scan_accept(&p->in, "{")) {
        do
            offset = parse_initialiser(p, type, block, offset);
        while (scan_accept(&p->in, ","));
        scan_expect(&p->in, "}");
        return offset;
    }
    uint64_t value = parse_initial_value(p, type);
    size_t bytes = type.lanes * type.bits / 8;
    if (offset + bytes > block->size)
        scan_fail(&p->in, "an initialiser has too many values");
    memcpy(block->bytes + offset, &value, bytes);
    return offset + bytes;
}

static void define_global(parser *p, declaration declared)
{
    fake_block *block = declared.bytes ? fake_block_create_device(declared.bytes) : NULL;
    if (!block)
        fake_unsupported("PTX line %u: the size of %s", p->in.line, declared.name);
    /* Functions may each have a variable of the same name. */
    char *name =
        p->function ? g_strdup_printf("%s.%u", declared.name, p->in.line) : g_strdup(declared.name);
    g_hash_table_insert(p->module->globals, name, block);
    memset(block->bytes, 0, block->size);
    if (scan_accept(&p->in, "="))
        parse_initialiser(p, declared.type, block, 0);
    parse_define(p, declared.name, (symbol){SYMBOL_ADDRESS, block->address, 0, SPACE_GLOBAL});
}

/* It is aligned no better than it asks to be. */
static void define_shared(parser *p, declaration declared, bool is_dynamic)
{
    GArray *shared = p->module->shared;
    ptx_span span = {declared.alignment, MIN(declared.bytes, SHARED_STRETCH)};
    unsigned index = is_dynamic ? 0 : shared->len;
    if (!is_dynamic)
        g_array_append_val(shared, span);
    parse_define(p, declared.name, (symbol){SYMBOL_SHARED, index, 0, SPACE_SHARED});
}

bool parse_module_variable(parser *p, bool is_extern)
{
    scanner *in = &p->in;
    if (scan_accept(in, ".shared"))
        define_shared(p, parse_declaration(p), is_extern);
    else if (!scan_accept(in, ".global") && !scan_accept(in, ".const"))
        return false;
    else if (is_extern)
        scan_fail(in, "unresolved extern variable '%s'", parse_declaration(p).name);
    else
        define_global(p, parse_declaration(p));
    scan_expect(in, ";");
    return true;
}
