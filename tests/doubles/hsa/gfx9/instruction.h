/* A decoded instruction, and the text from which it is made. */
#ifndef KILN_TESTS_DOUBLES_HSA_GFX9_INSTRUCTION_H
#define KILN_TESTS_DOUBLES_HSA_GFX9_INSTRUCTION_H

#include "tests/doubles/hsa/gfx9/gfx9.h"

#include <glib.h>

enum { LANES = 64, MAX_OPERANDS = 6 };

/* Scalar registers keep their hardware numbers. Vector and accumulator registers follow. */
enum {
    FLAT_SCRATCH = 102,
    VCC = 106,
    M0 = 124,
    EXEC = 126,
    FIRST_VGPR = 128,
    FIRST_AGPR = 384,
    REGISTERS = 640
};

#define LDS_APERTURE (1ULL << 48)
#define PRIVATE_APERTURE (2ULL << 48)

typedef enum {
    TYPE_none,
    TYPE_bit, /* a lane's bit of a scalar pair */
    TYPE_u16,
    TYPE_i16,
    TYPE_f16,
    TYPE_u32,
    TYPE_i32,
    TYPE_f32,
    TYPE_u64,
    TYPE_i64,
    TYPE_f64,
} value_type;

typedef enum {
    OPERAND_NONE,
    OPERAND_SCALAR,
    OPERAND_VECTOR,
    OPERAND_INTEGER,
    OPERAND_LITERAL,
    OPERAND_REAL,
    OPERAND_SCC
} operand_kind;

typedef struct {
    uint8_t kind, words;
    uint16_t index;
    /* These apply in this order. A width of 0 is the whole word. */
    uint8_t shift, width;
    bool sign_extend, widen_half, abs, neg;
    uint64_t value; /* of a constant; a real one is a double until operand_give_type */
} operand;

typedef struct gfx_wave gfx_wave;
typedef struct instruction instruction;
typedef struct opcode opcode;

struct instruction {
    void (*run)(gfx_wave *wave, const instruction *instruction);
    const opcode *opcode;
    const char *text;
    uint64_t address;
    uint32_t encoding; /* the first word */
    uint8_t size, operand_count;
    bool loads_first_operand;
    operand operands[MAX_OPERANDS];

    union {
        struct {
            uint8_t first_source;
            bool sees_denormals, clamp, sets_exec, keeps_rest;
            uint8_t high_selects, high_negates; /* for packed forms: a bit for each source */
            float scale;
            const struct lane_shuffle *shuffle;
        } alu;
        struct {
            uint8_t space, bytes, update, address, data;
            bool is_signed, is_half, is_high, is_paired;
            int32_t offset, second_offset;
        } memory;
    };
};

/* For DPP: where each lane's first source comes from, or -1. */
typedef struct lane_shuffle {
    int8_t from[LANES];
    uint64_t written;
    bool zero_if_missing;
} lane_shuffle;

struct gfx_code {
    uint64_t address;
    size_t words;
    instruction *instructions;
    uint32_t *starting_at; /* for each word, 1 + an instruction's index, or 0 */
    bool uses_accumulators;
    GPtrArray *storage; /* for what the instructions point to */
};

/* ---- Decoding */

typedef struct {
    char *mnemonic;
    char *modifiers[12];
    unsigned modifier_count;
} syntax;

/* Takes a modifier away, giving what follows its colon, or NULL. One left over is unsupported. */
const char *syntax_take(syntax *text, const char *name);
long syntax_take_number(syntax *text, const char *name, long otherwise);
/* A constant's bits depend on the type that it is read as. */
void operand_give_type(operand *constant, value_type type);

/* Each completes an instruction of its family, or gives false. */
bool prepare_control(instruction *made, syntax *text);
bool prepare_memory(instruction *made, syntax *text);
bool prepare_scalar(instruction *made, syntax *text);
bool prepare_vector(instruction *made, syntax *text);
/* False unless the instruction has a DPP control. */
bool prepare_shuffle(lane_shuffle *made, syntax *text);

/* ---- Arithmetic. Each opcode registers itself. */

typedef struct {
    const uint32_t *low[4], *high[4]; /* the sources */
    unsigned count;                   /* the lanes past these are idle */
    bool clamp;
} lane_inputs;

typedef struct {
    uint32_t low[LANES], high[LANES], flag[LANES];
} lane_outputs;

struct opcode {
    const char *name;
    value_type result, sources[4];
    bool has_flag, can_saturate;
    void (*on_lanes)(const lane_inputs *in, lane_outputs *restrict out);
    uint64_t (*on_scalars)(uint64_t first, uint64_t second, uint64_t old, bool *condition);
};

void opcode_register(const opcode *added);
const opcode *opcode_find(const char *name);

#define REGISTER_OPCODE(id, ...)                                 \
    __attribute__((constructor)) static void register_##id(void) \
    {                                                            \
        static const opcode row = {.name = #id, __VA_ARGS__};    \
        opcode_register(&row);                                   \
    }

#endif
