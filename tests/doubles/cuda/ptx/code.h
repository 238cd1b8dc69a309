/* Decoded functions.
 *
 * Every operand is a 64-bit slot of the function's frame: constants have slots too. The bits above
 * a value's width are rubbish, so an instruction cuts what it reads to its own type. */
#ifndef KILN_TESTS_DOUBLES_CUDA_PTX_CODE_H
#define KILN_TESTS_DOUBLES_CUDA_PTX_CODE_H

#include "tests/doubles/cuda/ptx/ptx.h"

typedef enum { KIND_BITS, KIND_SIGNED, KIND_REAL, KIND_BRAIN } ptx_kind;

typedef struct {
    uint8_t kind;
    uint8_t bits;  /* of one lane; 1 for a predicate */
    uint8_t lanes; /* 2 for the likes of f16x2 */
} ptx_type;

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM } ptx_space;

/* Shared, local and parameter addresses have 32 bits. Each shared variable has a stretch of
 * addresses to itself, so that running off its end faults. A function's .param variables live in
 * its local frame, and a kernel's above KERNEL_PARAMETERS. */
enum {
    SHARED_STRETCH = 1 << 19,
    LOCAL_START = 0x1000,
    KERNEL_PARAMETERS = 0x40000000,
    MAX_LOCAL_BYTES = 512 * 1024,
};

/* No host address lies in these windows of the generic space. */
static inline uint64_t ptx_window(ptx_space space)
{
    return space <= SPACE_GLOBAL ? 0 : UINT64_C(0x7e00000080000000) + ((uint64_t)space << 40);
}

static inline uint64_t ptx_function_address(unsigned index)
{
    return UINT64_C(0x7d00000000000000) + index;
}

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } ptx_rounding;

/* A comparison is the set of relations under which it holds. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

enum {
    FLAG_FTZ = 1 << 0,
    FLAG_SAT = 1 << 1,
    FLAG_RELU = 1 << 2,
    FLAG_TO_INTEGER = 1 << 4, /* .rni and its kin */
    FLAG_CARRY_OUT = 1 << 5,
    FLAG_CLAMP = 1 << 6,
    FLAG_AND = 1 << 7,
    FLAG_OR = 1 << 8,
    FLAG_XOR = 1 << 9,
    FLAG_ORDERED = 1 << 10, /* other threads may see or change this memory meanwhile */
    FLAG_ALIGNED = 1 << 11,
    FLAG_SHIFT_AMOUNT = 1 << 12,
};

enum { SLOT_SINK, SLOT_ZERO, SLOT_ONE, FIXED_SLOTS };
enum { MAX_VECTOR = 8 };

typedef struct ptx_op ptx_op;
typedef struct ptx_thread ptx_thread;
typedef void ptx_action(ptx_thread *thread, const ptx_op *op);

/* One form of an instruction. The lists are words with spaces between.
 *
 * Operands: d destination, s source, a address, l label, t branch table; those after a '?' may be
 * left out. A source or destination in braces takes several places in the ptx_op. */
typedef struct {
    const char *name;    /* with the modifiers that it must have: "mul.wide" */
    const char *types;   /* "" if it has none */
    const char *options; /* the modifiers that it may have */
    const char *operands;
    ptx_action *run;
    union { /* what tells it from other forms with the same action */
        double (*real)(double a, double b, double c);
        int variant;
    };
} ptx_form;

struct ptx_op {
    ptx_action *run;
    uint32_t guard;
    bool guard_value;
    ptx_type type, source_type; /* they differ only where the instruction names two */
    uint8_t space, rounding, comparison, vector;
    uint8_t destination_count, source_count;
    uint16_t flags;
    int64_t offset; /* of an address, or the index of a target in code, targets or arguments */
    uint32_t s[1 + MAX_VECTOR], d[MAX_VECTOR];
    uint32_t line;
    const ptx_form *form;
};

/* Each ends in a form with no name. The first form that fits is taken. */
extern const ptx_form ptx_integer_forms[], ptx_real_forms[], ptx_approximate_forms[],
    ptx_compare_forms[], ptx_convert_forms[], ptx_memory_forms[], ptx_control_forms[],
    ptx_collective_forms[];

struct ptx_function {
    char *name;
    unsigned index;
    bool is_kernel, is_defined, is_called, address_taken, calls_indirectly;
    ptx_kernel kernel; /* of a .func, only the parameters, which are places in its frame */
    ptx_span result;
    uint32_t frame_bytes, frame_alignment;

    GArray *code;      /* of ptx_op */
    GArray *slots;     /* of uint64_t: the constants, and poison elsewhere */
    GArray *targets;   /* of uint32_t: for each branch table, its length and its entries */
    GArray *arguments; /* of ptx_span: for each call, its result and its arguments */
    GPtrArray *callees;
    GArray *shared; /* of unsigned: the variables that it uses; for a kernel, its callees' too */
};

/* False for a name that is no type. It has no dot. */
bool ptx_decode_type(const char *name, ptx_type *type);
/* Fills in all but the operands. False if no form fits. */
bool ptx_decode(const char *opcode, ptx_op *op);

/* The parser makes these itself: the first three fetch an operand into d[0]. */
ptx_action ptx_read_special, ptx_read_frame_address, ptx_read_negated, ptx_call, ptx_return;
/* The offset for ptx_read_special, or -1. */
int ptx_find_special(const char *name);
/* What runs a function that the driver supplies, or NULL. Its frame holds its parameters. */
ptx_action *ptx_find_service(const char *name);

#endif
