/* Matches an opcode, such as "fma.rz.ftz.f32", with a form, and reads its modifiers. */
#include "tests/doubles/cuda/ptx/code.h"

#include <string.h>

bool ptx_decode_type(const char *name, ptx_type *type)
{
    static const struct {
        const char *name;
        ptx_type type;
    } types[] = {
        {"pred", {KIND_BITS, 1, 1}},     {"b8", {KIND_BITS, 8, 1}},
        {"b16", {KIND_BITS, 16, 1}},     {"b32", {KIND_BITS, 32, 1}},
        {"b64", {KIND_BITS, 64, 1}},     {"u8", {KIND_BITS, 8, 1}},
        {"u16", {KIND_BITS, 16, 1}},     {"u32", {KIND_BITS, 32, 1}},
        {"u64", {KIND_BITS, 64, 1}},     {"s8", {KIND_SIGNED, 8, 1}},
        {"s16", {KIND_SIGNED, 16, 1}},   {"s32", {KIND_SIGNED, 32, 1}},
        {"s64", {KIND_SIGNED, 64, 1}},   {"u16x2", {KIND_BITS, 16, 2}},
        {"s16x2", {KIND_SIGNED, 16, 2}}, {"f16", {KIND_REAL, 16, 1}},
        {"f16x2", {KIND_REAL, 16, 2}},   {"bf16", {KIND_BRAIN, 16, 1}},
        {"bf16x2", {KIND_BRAIN, 16, 2}}, {"f32", {KIND_REAL, 32, 1}},
        {"f32x2", {KIND_REAL, 32, 2}},   {"f64", {KIND_REAL, 64, 1}},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_equal(name, types[i].name)) {
            *type = types[i].type;
            return true;
        }
    }
    return false;
}

/* Those that are missing, such as scopes and cache hints, change nothing here. */
static const struct {
    const char *name;
    uint16_t flags;
    uint8_t space, rounding, comparison, vector;
} modifiers[] = {
    {"ftz", .flags = FLAG_FTZ},
    {"sat", .flags = FLAG_SAT},
    {"relu", .flags = FLAG_RELU},
    {"cc", .flags = FLAG_CARRY_OUT},
    {"clamp", .flags = FLAG_CLAMP},
    {"and", .flags = FLAG_AND},
    {"or", .flags = FLAG_OR},
    {"xor", .flags = FLAG_XOR},
    {"volatile", .flags = FLAG_ORDERED},
    {"relaxed", .flags = FLAG_ORDERED},
    {"acquire", .flags = FLAG_ORDERED},
    {"release", .flags = FLAG_ORDERED},
    {"bar", .flags = FLAG_ALIGNED},
    {"aligned", .flags = FLAG_ALIGNED},
    {"shiftamt", .flags = FLAG_SHIFT_AMOUNT},
    {"global", .space = SPACE_GLOBAL},
    {"const", .space = SPACE_GLOBAL},
    {"shared", .space = SPACE_SHARED},
    {"shared::cta", .space = SPACE_SHARED},
    {"local", .space = SPACE_LOCAL},
    {"param", .space = SPACE_PARAM},
    {"param::entry", .space = SPACE_PARAM},
    {"param::func", .space = SPACE_PARAM},
    {"rz", .rounding = ROUND_ZERO},
    {"rm", .rounding = ROUND_DOWN},
    {"rp", .rounding = ROUND_UP},
    {"rni", .flags = FLAG_TO_INTEGER},
    {"rzi", .flags = FLAG_TO_INTEGER, .rounding = ROUND_ZERO},
    {"rmi", .flags = FLAG_TO_INTEGER, .rounding = ROUND_DOWN},
    {"rpi", .flags = FLAG_TO_INTEGER, .rounding = ROUND_UP},
    {"eq", .comparison = IS_EQUAL},
    {"ne", .comparison = IS_LESS | IS_GREATER},
    {"lt", .comparison = IS_LESS},
    {"le", .comparison = IS_LESS | IS_EQUAL},
    {"gt", .comparison = IS_GREATER},
    {"ge", .comparison = IS_GREATER | IS_EQUAL},
    {"lo", .comparison = IS_LESS},
    {"ls", .comparison = IS_LESS | IS_EQUAL},
    {"hi", .comparison = IS_GREATER},
    {"hs", .comparison = IS_GREATER | IS_EQUAL},
    {"equ", .comparison = IS_UNORDERED | IS_EQUAL},
    {"neu", .comparison = IS_UNORDERED | IS_LESS | IS_GREATER},
    {"ltu", .comparison = IS_UNORDERED | IS_LESS},
    {"leu", .comparison = IS_UNORDERED | IS_LESS | IS_EQUAL},
    {"gtu", .comparison = IS_UNORDERED | IS_GREATER},
    {"geu", .comparison = IS_UNORDERED | IS_GREATER | IS_EQUAL},
    {"num", .comparison = IS_LESS | IS_EQUAL | IS_GREATER},
    {"nan", .comparison = IS_UNORDERED},
    {"v2", .vector = 2},
    {"v4", .vector = 4},
    {"v8", .vector = 8},
};

static bool has_word(const char *list, const char *word, char separator)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == separator) && (!at[length] || at[length] == separator))
            return true;
    return false;
}

static bool fits(const ptx_form *form, char **words)
{
    size_t length = strlen(words[0]);
    if (strncmp(form->name, words[0], length) != 0 || !strchr(".", form->name[length]))
        return false;
    const char *required = form->name + length;
    size_t found = 0; /* of the letters in `required` */
    bool typed = false;
    for (char **word = words + 1; *word; word++) {
        if (has_word(required, *word, '.'))
            found += strlen(*word) + 1;
        else if (has_word(form->types, *word, ' '))
            typed = true;
        else if (!has_word(form->options, *word, ' '))
            return false;
    }
    return found == strlen(required) && (typed || !*form->types);
}

static const ptx_form *find_form(char **words)
{
    static const ptx_form *const tables[] = {
        ptx_integer_forms, ptx_real_forms,   ptx_approximate_forms, ptx_compare_forms,
        ptx_convert_forms, ptx_memory_forms, ptx_control_forms,     ptx_collective_forms,
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const ptx_form *form = tables[i]; form->name; form++)
            if (fits(form, words))
                return form;
    return NULL;
}

static void apply_modifier(ptx_op *op, const char *word)
{
    if (ptx_decode_type(word, &op->source_type) && !op->type.bits)
        op->type = op->source_type;
    for (unsigned i = 0; i < G_N_ELEMENTS(modifiers); i++) {
        if (g_str_equal(word, modifiers[i].name)) {
            op->flags |= modifiers[i].flags;
            op->space |= modifiers[i].space;
            op->rounding |= modifiers[i].rounding;
            op->comparison |= modifiers[i].comparison;
            op->vector = MAX(op->vector, modifiers[i].vector);
        }
    }
}

bool ptx_decode(const char *opcode, ptx_op *op)
{
    g_auto(GStrv) words = g_strsplit(opcode, ".", -1);
    const ptx_form *form = find_form(words);
    if (!form)
        return false;
    *op = (ptx_op){.run = form->run, .form = form, .vector = 1};
    for (char **word = words; *word; word++)
        apply_modifier(op, *word);
    return true;
}
