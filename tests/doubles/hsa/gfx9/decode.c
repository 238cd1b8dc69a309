/* LLVM's disassembler turns the code into text, once, and this turns the text into instructions. */
#include "tests/doubles/common/report.h"
#include "tests/doubles/hsa/gfx9/wave.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <pthread.h>
#include <stdlib.h>

static GHashTable *opcodes;

void opcode_register(const opcode *added)
{
    if (!opcodes)
        opcodes = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(opcodes, (char *)added->name, (void *)added);
}

const opcode *opcode_find(const char *name)
{
    return g_hash_table_lookup(opcodes, name);
}

const char *syntax_take(syntax *text, const char *name)
{
    size_t length = strlen(name);
    for (unsigned i = 0; i < text->modifier_count; i++) {
        const char *modifier = text->modifiers[i];
        if (strncmp(modifier, name, length) == 0 &&
            (!modifier[length] || modifier[length] == ':')) {
            text->modifiers[i] = text->modifiers[--text->modifier_count];
            return modifier + length + (modifier[length] == ':');
        }
    }
    return NULL;
}

long syntax_take_number(syntax *text, const char *name, long otherwise)
{
    const char *value = syntax_take(text, name);
    return value ? strtol(value, NULL, 0) : otherwise;
}

void operand_give_type(operand *constant, value_type type)
{
    if (constant->kind == OPERAND_LITERAL && type == TYPE_f64)
        constant->value <<= 32;
    else if (constant->kind == OPERAND_LITERAL && type == TYPE_i64)
        constant->value = (int32_t)constant->value;
    else if (constant->kind == OPERAND_REAL && type == TYPE_f16)
        constant->value = f16_bits(f64_from(constant->value));
    else if (constant->kind == OPERAND_REAL && type < TYPE_u64 && type != TYPE_bit)
        constant->value = f32_bits((float)f64_from(constant->value));
}

/* ---- Operands */

static bool parse_named(const char *word, operand *parsed)
{
#define PAIR(name, first)                                                         \
    {name, {OPERAND_SCALAR, 2, first}}, {name "_lo", {OPERAND_SCALAR, 1, first}}, \
    {                                                                             \
        name "_hi", {OPERAND_SCALAR, 1, (first) + 1}                              \
    }
    static const struct {
        const char *name;
        struct {
            uint8_t kind, words;
            uint16_t index;
        } is;
    } names[] = {
        PAIR("vcc", VCC),
        PAIR("exec", EXEC),
        PAIR("flat_scratch", FLAT_SCRATCH),
        {"m0", {OPERAND_SCALAR, 1, M0}},
        {"src_scc", {OPERAND_SCC, 0, 0}},
        {"off", {OPERAND_NONE, 0, 0}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(word, names[i].name)) {
            parsed->kind = names[i].is.kind;
            parsed->words = names[i].is.words;
            parsed->index = names[i].is.index;
            return true;
        }
    }
    parsed->kind = OPERAND_INTEGER;
    parsed->value = g_str_equal(word, "src_shared_base")    ? LDS_APERTURE
                    : g_str_equal(word, "src_private_base") ? PRIVATE_APERTURE
                                                            : 0;
    /* Whoever uses these reads them from the encoding. */
    return parsed->value || strstr(word, "cnt(") || g_str_has_prefix(word, "hwreg(") ||
           g_str_has_prefix(word, "gpr_idx(");
}

static bool parse_register(const char *word, operand *parsed)
{
    bool is_range = word[1] == '[';
    if (!strchr("sva", word[0]) || !g_ascii_isdigit(word[1 + is_range]))
        return false;
    char *end;
    long first = strtol(word + 1 + is_range, &end, 10);
    parsed->kind = word[0] == 's' ? OPERAND_SCALAR : OPERAND_VECTOR;
    parsed->index = first + (word[0] == 's' ? 0 : word[0] == 'v' ? FIRST_VGPR : FIRST_AGPR);
    parsed->words = is_range ? strtol(end + 1, NULL, 10) - first + 1 : 1;
    return true;
}

static bool parse_constant(const char *word, operand *parsed)
{
    if (!g_ascii_isdigit(word[word[0] == '-']))
        return false;
    if (strchr(word, '.')) {
        /* The one inline constant that is not printed exactly is 1 / 2pi. */
        bool is_turns = g_str_has_prefix(word, "0.159");
        parsed->kind = OPERAND_REAL;
        parsed->value = is_turns ? 0x3fc45f306dc9c882 : f64_bits(g_ascii_strtod(word, NULL));
    } else {
        parsed->value = word[0] == '-' ? (uint64_t)strtoll(word, NULL, 0) : strtoull(word, NULL, 0);
        bool is_word = g_str_has_prefix(word, "0x") && parsed->value <= UINT32_MAX;
        parsed->kind = is_word ? OPERAND_LITERAL : OPERAND_INTEGER;
    }
    return true;
}

static bool unwrap(char **word, const char *opening)
{
    if (!g_str_has_prefix(*word, opening))
        return false;
    *word += strlen(opening);
    (*word)[strlen(*word) - 1] = '\0';
    return true;
}

static bool parse_operand(char *word, operand *parsed)
{
    parsed->neg = word[0] == '-' && !g_ascii_isdigit(word[1]);
    word += parsed->neg;
    parsed->neg |= unwrap(&word, "neg(");
    parsed->abs = unwrap(&word, "|");
    parsed->sign_extend = unwrap(&word, "sext(");
    unwrap(&word, "lit(");
    return parse_register(word, parsed) || parse_constant(word, parsed) ||
           parse_named(word, parsed);
}

/* ---- Instructions */

/* Cuts off the text up to a space that no bracket encloses. */
static char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, " \t"), *end = word;
    for (int depth = 0; *end && (*end != ' ' || depth > 0); end++)
        depth += (*end == '(') - (*end == ')');
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

static bool parse(char *line, instruction *made, syntax *text)
{
    text->mnemonic = next_word(&line);
    bool is_operand = true;
    for (char *word; (word = next_word(&line));) {
        if (!is_operand) {
            if (text->modifier_count == G_N_ELEMENTS(text->modifiers))
                return false;
            text->modifiers[text->modifier_count++] = word;
            continue;
        }
        is_operand = g_str_has_suffix(word, ",");
        word[strlen(word) - is_operand] = '\0';
        if (made->operand_count == MAX_OPERANDS ||
            !parse_operand(word, &made->operands[made->operand_count++]))
            return false;
    }
    return true;
}

static void *keep(gfx_code *code, const void *data, size_t size)
{
    void *copy = g_memdup2(data, size);
    g_ptr_array_add(code->storage, copy);
    return copy;
}

static void prepare(gfx_code *code, instruction *made, char *line)
{
    const char *start = line + strspn(line, " \t");
    made->text = keep(code, start, strlen(start) + 1);
    syntax text = {0};
    bool is_known = parse(line, made, &text);
    lane_shuffle shuffle;
    if (is_known && g_str_has_suffix(text.mnemonic, "_dpp") && prepare_shuffle(&shuffle, &text))
        made->alu.shuffle = keep(code, &shuffle, sizeof shuffle);
    is_known = is_known && (prepare_control(made, &text) || prepare_vector(made, &text) ||
                            prepare_scalar(made, &text) || prepare_memory(made, &text));
    if (!is_known || text.modifier_count > 0)
        fake_unsupported("the interpreter lacks the instruction \"%s\"", made->text);
    for (unsigned i = 0; i < made->operand_count; i++)
        code->uses_accumulators |= made->operands[i].index >= FIRST_AGPR;
}

static void load_disassembler(void)
{
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
}

gfx_code *gfx_decode(const char *processor, const uint8_t *bytes, size_t size, uint64_t address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_disassembler);
    LLVMDisasmContextRef disassembler =
        LLVMCreateDisasmCPU("amdgcn-amd-amdhsa", processor, NULL, 0, NULL, NULL);
    gfx_code *code = g_new(gfx_code, 1);
    *code = (gfx_code){.address = address,
                       .words = size / 4,
                       .starting_at = g_new0(uint32_t, size / 4),
                       .storage = g_ptr_array_new_with_free_func(g_free)};
    GArray *list = g_array_new(FALSE, FALSE, sizeof(instruction));
    for (size_t at = 0; at + 4 <= size;) {
        char line[256];
        instruction made = {
            .address = address + at, .run = run_illegal, .text = "(no instruction)"};
        memcpy(&made.encoding, bytes + at, sizeof made.encoding);
        made.size = LLVMDisasmInstruction(disassembler, (uint8_t *)bytes + at, size - at, at, line,
                                          sizeof line);
        if (made.size > 0)
            prepare(code, &made, line);
        g_array_append_val(list, made);
        code->starting_at[at / 4] = list->len;
        at += MAX(made.size, 4);
    }
    g_array_append_vals(list, &(instruction){.run = run_illegal, .text = "(the code's end)"}, 1);
    code->instructions = (instruction *)g_array_free(list, FALSE);
    LLVMDisasmDispose(disassembler);
    return code;
}

void gfx_code_free(gfx_code *code)
{
    if (!code)
        return;
    g_ptr_array_unref(code->storage);
    g_free(code->starting_at);
    g_free(code->instructions);
    g_free(code);
}
