/* Parses an instruction, and gives each of its operands a slot. */
#include "tests/doubles/cuda/ptx/parse.h"
#include "tests/doubles/cuda/ptx/thread.h"

static uint32_t constant(parser *p, uint64_t value)
{
    g_array_append_val(p->function->slots, value);
    return p->function->slots->len - 1;
}

/* What is neither a register nor a constant is fetched by an op of its own, just before. */
static uint32_t fetched(parser *p, ptx_action *fetch, int64_t which)
{
    ptx_op op = {.run = fetch, .guard = SLOT_ZERO, .offset = which, .d = {parse_new_slots(p, 1)}};
    g_array_append_val(p->function->code, op);
    return op.d[0];
}

/* Gives the variable's space too, if that is what it names. */
static uint32_t parse_value(parser *p, ptx_type type, ptx_space *space)
{
    scanner *in = &p->in;
    if (scan_is_number(in))
        return constant(p, scan_literal(in, type));
    if (scan_accept(in, "!"))
        return fetched(p, ptx_read_negated, parse_register(p));
    const symbol *named = parse_find(p, in->token);
    if (named && named->kind != SYMBOL_REGISTER) {
        scan_take(in);
        *space = named->space;
        int64_t offset = scan_offset(in);
        return named->kind == SYMBOL_FRAME
                   ? fetched(p, ptx_read_frame_address, (int64_t)named->value + offset)
                   : constant(p, parse_address_of(p, named) + offset);
    }
    int special = named ? -1 : ptx_find_special(in->token);
    if (special < 0)
        return parse_register(p);
    scan_take(in);
    return fetched(p, ptx_read_special, special);
}

static void parse_source(parser *p, ptx_op *op)
{
    ptx_space space;
    if (op->source_count == G_N_ELEMENTS(op->s))
        scan_fail(&p->in, "too many operands");
    /* No literal is a half, so in mixed arithmetic one has the result's type. */
    ptx_type type = op->run == ptx_run_real ? op->type : op->source_type;
    bool is_skipped = op->vector > 1 && scan_accept(&p->in, "_");
    op->s[op->source_count++] = is_skipped ? SLOT_SINK : parse_value(p, type, &space);
}

static void parse_destination(parser *p, ptx_op *op)
{
    do {
        if (op->destination_count == G_N_ELEMENTS(op->d))
            scan_fail(&p->in, "too many operands");
        op->d[op->destination_count++] = scan_accept(&p->in, "_") ? SLOT_SINK : parse_register(p);
    } while (scan_accept(&p->in, "|"));
}

static void parse_one_or_several(parser *p, ptx_op *op, void (*parse_one)(parser *, ptx_op *))
{
    bool several = scan_accept(&p->in, "{");
    do
        parse_one(p, op);
    while (several && scan_accept(&p->in, ","));
    if (several)
        scan_expect(&p->in, "}");
}

static void parse_address(parser *p, ptx_op *op)
{
    ptx_space space = SPACE_GENERIC;
    scan_expect(&p->in, "[");
    op->s[op->source_count++] = parse_value(p, (ptx_type){KIND_BITS, 64, 1}, &space);
    op->offset = scan_offset(&p->in);
    scan_expect(&p->in, "]");
    if (op->space == SPACE_GENERIC)
        op->space = space;
    else if (space != SPACE_GENERIC && space != op->space)
        scan_fail(&p->in, "state space mismatch between instruction and address");
}

static void parse_operand(parser *p, ptx_op *op, char kind)
{
    if (kind == 'd') {
        parse_one_or_several(p, op, parse_destination);
    } else if (kind == 's') {
        parse_one_or_several(p, op, parse_source);
    } else if (kind == 'a') {
        parse_address(p, op);
    } else if (kind == 'l') {
        label_use use = {scan_name(&p->in), false, p->function->code->len};
        g_array_append_val(p->label_uses, use);
    } else {
        const symbol *table = parse_find(p, scan_name(&p->in));
        if (!table || table->kind != SYMBOL_TABLE)
            scan_fail(&p->in, "unknown branch table");
        op->offset = (int64_t)table->value;
    }
}

static void parse_operands(parser *p, ptx_op *op)
{
    bool optional = false;
    for (const char *kind = op->form->operands; *kind; kind++) {
        if (*kind == '?') {
            optional = true;
            continue;
        }
        if (optional && scan_is(&p->in, ";"))
            break;
        if (kind > op->form->operands)
            scan_expect(&p->in, ",");
        parse_operand(p, op, *kind);
    }
    if (op->vector > 1 && op->vector != op->destination_count + op->source_count - 1)
        scan_fail(&p->in, "the operands do not match the vector's length");
    for (unsigned i = op->source_count; i < G_N_ELEMENTS(op->s); i++)
        op->s[i] = SLOT_ZERO;
}

static ptx_span parse_call_variable(parser *p)
{
    const symbol *named = parse_find(p, p->in.token);
    if (!named || named->kind != SYMBOL_FRAME)
        fake_unsupported("PTX line %u: a call with %s, which is no .param", p->in.line,
                         p->in.token);
    scan_take(&p->in);
    return (ptx_span){named->value, named->bytes};
}

static uint32_t parse_callee(parser *p)
{
    const symbol *named = parse_find(p, p->in.token);
    if (!named || named->kind != SYMBOL_FUNCTION) {
        p->function->calls_indirectly = true;
        return parse_register(p);
    }
    scan_take(&p->in);
    ((ptx_function *)p->module->functions->pdata[named->value])->is_called = true;
    g_ptr_array_add(p->function->callees, GUINT_TO_POINTER(named->value));
    return constant(p, ptx_function_address(named->value));
}

/* call (result), callee, (arguments), prototype: s[0] is the callee, and s[1] a plain count. */
static void parse_call(parser *p, ptx_op *op)
{
    scanner *in = &p->in;
    GArray *arguments = p->function->arguments;
    ptx_span result = {0};
    if (scan_accept(in, "(")) {
        result = parse_call_variable(p);
        scan_expect(in, ")");
        scan_expect(in, ",");
    }
    op->run = ptx_call;
    op->offset = arguments->len;
    g_array_append_val(arguments, result);
    op->s[0] = parse_callee(p);
    if (scan_accept(in, ",") && scan_accept(in, "(")) {
        for (; !scan_accept(in, ")"); op->s[1]++) {
            ptx_span argument = parse_call_variable(p);
            g_array_append_val(arguments, argument);
            scan_accept(in, ",");
        }
        scan_accept(in, ",");
    }
    if (!scan_is(in, ";"))
        scan_name(in);
}

static const ptx_op *decode_once(parser *p, const char *opcode)
{
    ptx_op *decoded = g_hash_table_lookup(p->opcodes, opcode);
    if (!decoded) {
        decoded = g_new0(ptx_op, 1);
        g_hash_table_insert(p->opcodes, (char *)opcode, decoded);
        if (!ptx_decode(opcode, decoded))
            fake_unsupported("PTX line %u: the instruction %s", p->in.line, opcode);
    }
    return decoded;
}

void parse_instruction(parser *p, const char *opcode, ptx_op guarded)
{
    ptx_op op = guarded;
    if (g_str_equal(opcode, "call") || g_str_equal(opcode, "call.uni")) {
        parse_call(p, &op);
    } else {
        op = *decode_once(p, opcode);
        op.guard = guarded.guard;
        op.guard_value = guarded.guard_value;
        op.line = guarded.line;
        parse_operands(p, &op);
    }
    scan_expect(&p->in, ";");
    g_array_append_val(p->function->code, op);
}
