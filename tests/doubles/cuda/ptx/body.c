/* Parses the statements of a function. */
#include "tests/doubles/common/report.h"
#include "tests/doubles/cuda/ptx/parse.h"

#include <string.h>

enum { MAX_REGISTERS = 1 << 24 };

uint32_t parse_new_slots(parser *p, unsigned count)
{
    GArray *slots = p->function->slots;
    uint32_t first = slots->len;
    g_array_set_size(slots, first + count);
    fake_poison(&g_array_index(slots, uint64_t, first), count * sizeof(uint64_t));
    return first;
}

/* "%r<9>" is kept under the name "%r<". */
static void parse_registers(parser *p)
{
    scanner *in = &p->in;
    ptx_type type;
    if (*in->token != '.' || !ptx_decode_type(in->token + 1, &type))
        fake_unsupported("PTX line %u: registers of type %s", in->line, in->token);
    scan_take(in);
    do {
        char name[128];
        g_strlcpy(name, scan_name(in), sizeof name);
        uint64_t count = 1;
        if (scan_accept(in, "<")) {
            g_strlcat(name, "<", sizeof name);
            if ((count = scan_integer(in)) > MAX_REGISTERS)
                scan_fail(in, "too many registers");
            scan_expect(in, ">");
        }
        parse_define(p, name, (symbol){SYMBOL_REGISTER, parse_new_slots(p, count), count, 0});
    } while (scan_accept(in, ","));
    scan_expect(in, ";");
}

uint32_t parse_register(parser *p)
{
    const char *name = p->in.token;
    const symbol *named = parse_find(p, name);
    uint64_t number = 0;
    if (!named) {
        int stem = strlen(name);
        while (stem > 0 && g_ascii_isdigit(name[stem - 1]))
            stem--;
        char family[128];
        g_snprintf(family, sizeof family, "%.*s<", stem, name);
        named = name[stem] ? parse_find(p, family) : NULL;
        number = g_ascii_strtoull(name + stem, NULL, 10);
    }
    if (!named || named->kind != SYMBOL_REGISTER || number >= named->bytes)
        scan_fail(&p->in, "unknown symbol '%s' where a register belongs", name);
    scan_take(&p->in);
    return named->value + number;
}

static void parse_branch_table(parser *p, const char *name)
{
    GArray *targets = p->function->targets;
    unsigned start = targets->len;
    parse_define(p, name, (symbol){.kind = SYMBOL_TABLE, .value = start});
    g_array_set_size(targets, start + 1);
    do {
        label_use use = {scan_name(&p->in), true, targets->len};
        g_array_append_val(p->label_uses, use);
        g_array_set_size(targets, targets->len + 1);
    } while (scan_accept(&p->in, ","));
    g_array_index(targets, uint32_t, start) = targets->len - start - 1;
    scan_expect(&p->in, ";");
}

static void parse_label(parser *p, const char *name)
{
    if (scan_accept(&p->in, ".branchtargets"))
        parse_branch_table(p, name);
    else if (scan_is(&p->in, ".callprototype") || scan_is(&p->in, ".calltargets"))
        scan_skip_past(&p->in, ";");
    else
        parse_define(p, name, (symbol){.kind = SYMBOL_LABEL, .value = p->function->code->len});
}

/* Uses that the innermost scope cannot resolve are left for the scopes around it. */
static void resolve_labels(parser *p, unsigned first_use)
{
    GHashTable *scope = p->scopes->pdata[p->scopes->len - 1];
    for (unsigned i = p->label_uses->len; i-- > first_use;) {
        label_use use = g_array_index(p->label_uses, label_use, i);
        const symbol *label = g_hash_table_lookup(scope, use.name);
        if (!label || label->kind != SYMBOL_LABEL)
            continue;
        if (use.in_table)
            g_array_index(p->function->targets, uint32_t, use.index) = label->value;
        else
            g_array_index(p->function->code, ptx_op, use.index).offset = (int64_t)label->value;
        g_array_remove_index_fast(p->label_uses, i);
    }
}

static void parse_label_or_instruction(parser *p)
{
    scanner *in = &p->in;
    ptx_op guarded = {.guard = SLOT_ZERO, .line = in->line};
    if (scan_accept(in, "@")) {
        guarded.guard_value = !scan_accept(in, "!");
        guarded.guard = parse_register(p);
    }
    const char *word = scan_take(in);
    if (scan_accept(in, ":"))
        parse_label(p, word);
    else if (g_ascii_islower(*word))
        parse_instruction(p, word, guarded);
    else
        scan_fail(in, "syntax error near '%s'", word);
}

static void parse_block(parser *p)
{
    scanner *in = &p->in;
    unsigned first_use = p->label_uses->len;
    scan_expect(in, "{");
    parse_open_scope(p);
    while (!scan_accept(in, "}")) {
        if (scan_is(in, "{")) {
            parse_block(p);
        } else if (scan_accept(in, ".reg")) {
            parse_registers(p);
        } else if (scan_is(in, ".local") || scan_is(in, ".param")) {
            ptx_space space = g_str_equal(scan_take(in), ".local") ? SPACE_LOCAL : SPACE_PARAM;
            parse_define_in_frame(p, parse_declaration(p), space);
            scan_expect(in, ";");
        } else if (scan_is(in, ".loc")) {
            scan_skip_line(in);
        } else if (scan_is(in, ".pragma")) {
            scan_skip_past(in, ";");
        } else if (!scan_accept(in, ";") && !parse_module_variable(p, false)) {
            parse_label_or_instruction(p);
        }
    }
    resolve_labels(p, first_use);
    parse_close_scope(p);
}

void parse_body(parser *p)
{
    parse_block(p);
    if (p->label_uses->len)
        scan_fail(&p->in, "unknown label '%s'", g_array_index(p->label_uses, label_use, 0).name);
    ptx_op end = {.run = ptx_return, .guard = SLOT_ZERO, .line = p->in.line};
    g_array_append_val(p->function->code, end);
}
