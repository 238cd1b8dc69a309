/* Reads the modifiers of the vector unit's encodings: VOP3, SDWA, DPP, packed and mixed. */
#include "tests/doubles/hsa/gfx9/wave.h"

/* A list such as [1,0,1], first item lowest. */
static unsigned take_bits(syntax *text, const char *name, unsigned width, unsigned otherwise)
{
    const char *list = syntax_take(text, name);
    unsigned bits = 0;
    for (unsigned i = 0; list && list[2 * i] != ']'; i++)
        bits |= (list[2 * i + 1] - '0') << width * i;
    return list ? bits : otherwise;
}

static void select_half(operand *part, bool is_high)
{
    part->width = 16;
    part->shift = is_high ? 16 : 0;
}

static void take_selection(syntax *text, const char *name, operand *part)
{
    const char *value = syntax_take(text, name);
    if (value && !g_str_equal(value, "DWORD")) {
        part->width = value[0] == 'B' ? 8 : 16;
        part->shift = part->width * (value[strlen("BYTE_")] - '0');
    }
}

static void read_sdwa(instruction *made, syntax *text, operand *sources)
{
    take_selection(text, "dst_sel", &made->operands[0]);
    take_selection(text, "src0_sel", &sources[0]);
    take_selection(text, "src1_sel", &sources[1]);
    const char *rest = syntax_take(text, "dst_unused");
    made->alu.keeps_rest = g_strcmp0(rest, "UNUSED_PRESERVE") == 0;
    made->operands[0].sign_extend = g_strcmp0(rest, "UNUSED_SEXT") == 0;
}

static void read_packed(instruction *made, syntax *text, operand *sources)
{
    unsigned selects = take_bits(text, "op_sel", 1, 0), negates = take_bits(text, "neg_lo", 1, 0);
    made->alu.high_selects = take_bits(text, "op_sel_hi", 1, 7);
    made->alu.high_negates = take_bits(text, "neg_hi", 1, 0);
    for (int i = 0; i < 3; i++) {
        select_half(&sources[i], selects >> i & 1);
        sources[i].neg = negates >> i & 1;
    }
    made->run = run_packed;
}

static void read_mixed(instruction *made, syntax *text, operand *sources)
{
    unsigned selects = take_bits(text, "op_sel", 1, 0), halves = take_bits(text, "op_sel_hi", 1, 0);
    for (int i = 0; i < 3; i++) {
        sources[i].widen_half = halves >> i & 1;
        if (sources[i].widen_half)
            select_half(&sources[i], selects >> i & 1);
    }
    made->alu.keeps_rest = made->opcode->result == TYPE_f16;
    if (made->alu.keeps_rest)
        select_half(&made->operands[0], strstr(made->opcode->name, "mixhi") != NULL);
}

/* The 16-bit opcodes that gfx9 added can pick halves, and keep the other half of the result.
 * The older ones clear it. */
static void read_halves(instruction *made, syntax *text, operand *sources, unsigned count)
{
    const opcode *op = made->opcode;
    if (g_str_has_prefix(op->name, "v_dot"))
        return;
    unsigned selects = take_bits(text, "op_sel", 1, 0);
    for (unsigned i = 0; i < count; i++)
        if (selects >> i & 1)
            select_half(&sources[i], true);
    bool is_new =
        count == 3 ? !strstr(op->name, "legacy") : op->result == TYPE_i16 && op->can_saturate;
    made->alu.keeps_rest = is_new && op->result >= TYPE_u16 && op->result <= TYPE_f16;
    if (made->alu.keeps_rest)
        select_half(&made->operands[0], selects >> count & 1);
}

static bool cut(char *name, const char *part)
{
    char *found = strstr(name, part);
    if (found)
        memmove(found, found + strlen(part), strlen(found) - strlen(part) + 1);
    return found != NULL;
}

bool prepare_vector(instruction *made, syntax *text)
{
    char *name = text->mnemonic;
    if (name[0] != 'v')
        return false;
    bool is_sdwa = cut(name, "_sdwa"),
         is_packed = g_str_has_prefix(name, "v_pk_") && cut(name, "pk_");
    cut(name, "_e32"), cut(name, "_e64"), cut(name, "_dpp");
    made->alu.sets_exec = g_str_has_prefix(name, "v_cmpx") && cut(name, "x");
    const opcode *op = made->opcode = opcode_find(name);
    if (!op)
        return false;

    unsigned count = 0;
    while (count < G_N_ELEMENTS(op->sources) && op->sources[count] != TYPE_none)
        count++;
    made->alu.first_source = 1 + op->has_flag;
    operand *sources = &made->operands[made->alu.first_source];
    /* A source that is not written out is VCC, or else the destination. */
    if (made->operand_count < made->alu.first_source + count)
        made->operands[made->operand_count++] =
            count == 4 ? (operand){.kind = OPERAND_SCALAR, .words = 2, .index = VCC}
                       : made->operands[0];

    made->run = run_vector;
    made->alu.sees_denormals = strstr(name, "_class_") || strstr(name, "_div_fmas_");
    made->alu.clamp = syntax_take(text, "clamp") != NULL;
    made->alu.scale =
        (float)syntax_take_number(text, "mul", 1) / (float)syntax_take_number(text, "div", 1);
    if (is_sdwa)
        read_sdwa(made, text, sources);
    else if (is_packed)
        read_packed(made, text, sources);
    else if (strstr(name, "_mix"))
        read_mixed(made, text, sources);
    else
        read_halves(made, text, sources, count);
    for (unsigned i = 0; i < count; i++)
        operand_give_type(&sources[i], sources[i].widen_half ? TYPE_f16 : op->sources[i]);
    bool is_float = op->result == TYPE_f16 || op->result == TYPE_f32 || op->result == TYPE_f64;
    return is_float || (made->alu.scale == 1 && (!made->alu.clamp || op->can_saturate));
}

/* ---- DPP */

typedef enum {
    QUAD_PERM,
    ROW_SHL,
    ROW_SHR,
    ROW_ROR,
    WAVE_SHL,
    WAVE_SHR,
    WAVE_ROL,
    WAVE_ROR,
    ROW_MIRROR,
    ROW_HALF_MIRROR,
    ROW_BCAST,
    CONTROLS
} dpp_control;

static int source_lane(dpp_control control, int amount, int lane)
{
    int row = lane & ~15, column = lane & 15;
    switch (control) {
    case QUAD_PERM:
        return (lane & ~3) + (amount >> 2 * (lane & 3) & 3);
    case ROW_SHL:
        return column + amount < 16 ? lane + amount : -1;
    case ROW_SHR:
        return column >= amount ? lane - amount : -1;
    case ROW_ROR:
        return row + ((column - amount) & 15);
    case WAVE_SHL:
        return lane + 1 < LANES ? lane + 1 : -1;
    case WAVE_SHR:
        return lane - 1;
    case WAVE_ROL:
        return (lane + 1) % LANES;
    case WAVE_ROR:
        return (lane + LANES - 1) % LANES;
    case ROW_MIRROR:
        return lane ^ 15;
    case ROW_HALF_MIRROR:
        return lane ^ 7;
    default:
        return amount == 15 ? row - 1 : lane >= 32 ? 31 : -1;
    }
}

bool prepare_shuffle(lane_shuffle *made, syntax *text)
{
    static const char *const names[CONTROLS] = {
        "quad_perm", "row_shl",  "row_shr",    "row_ror",         "wave_shl", "wave_shr",
        "wave_rol",  "wave_ror", "row_mirror", "row_half_mirror", "row_bcast"};
    dpp_control control = QUAD_PERM;
    int amount = (int)take_bits(text, names[QUAD_PERM], 2, -1);
    while (amount < 0 && ++control < CONTROLS)
        amount = (int)syntax_take_number(text, names[control], -1);
    long rows = syntax_take_number(text, "row_mask", 15),
         banks = syntax_take_number(text, "bank_mask", 15);
    *made = (lane_shuffle){.zero_if_missing = syntax_take(text, "bound_ctrl") != NULL};
    for (int lane = 0; lane < LANES; lane++) {
        made->from[lane] = (int8_t)source_lane(control, amount, lane);
        made->written |= (uint64_t)(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
    }
    return amount >= 0;
}
