/* A wave's state, and what every family of instructions needs of it. */
#ifndef KILN_TESTS_DOUBLES_HSA_GFX9_WAVE_H
#define KILN_TESTS_DOUBLES_HSA_GFX9_WAVE_H

#include "tests/doubles/hsa/gfx9/instruction.h"
#include "tests/doubles/hsa/gfx9/numbers.h"

/* Addresses that no allocation can have: the dispatch packet's, and the start of scratch. */
#define PACKET_ADDRESS 0x7ffffffff000ULL
#define SCRATCH_ADDRESS 0x7000fffff000ULL

enum {
    MODE_ROUNDING = 0xf,
    MODE_F32_DENORMALS = 3 << 4,
    MODE_F64_DENORMALS = 3 << 6,
    MODE_NAN_CLAMPS_TO_0 = 1 << 8
};

/* Memory operations finish at once, but their results count as unusable until an s_waitcnt
 * guarantees them. Scalar loads return in any order; the other kinds each return in order. */
typedef enum { COUNTER_VECTOR, COUNTER_LDS, COUNTER_SCALAR, COUNTERS } counter_kind;

typedef struct {
    uint64_t issued, last_load, guaranteed;
    uint64_t load_into[REGISTERS];
} wait_counter;

/* What the waves of a work-group share. */
typedef struct {
    const gfx_launch *launch;
    gfx_memory *memory;
    gfx_window windows[GFX_ACCESSES];
    uint8_t *lds;
    uint32_t lds_bytes, private_bytes;
    gfx_outcome outcome;
    uint64_t fault_address;
} gfx_group;

struct gfx_wave {
    uint32_t vectors[REGISTERS - FIRST_VGPR][LANES];
    uint32_t scalars[FIRST_VGPR];
    bool scc;
    uint32_t mode;
    bool is_indexing; /* so that M0 moves vector operands */
    const instruction *next;
    enum { WAVE_READY, WAVE_AT_BARRIER, WAVE_ENDED } state;
    wait_counter counters[COUNTERS];
    gfx_group *group;
    uint8_t *scratch; /* each lane's private bytes in turn */
    uint64_t scratch_address;
};

static inline uint64_t read_pair(const gfx_wave *wave, unsigned index)
{
    return wave->scalars[index] | (uint64_t)wave->scalars[index + 1] << 32;
}

static inline void write_pair(gfx_wave *wave, unsigned index, uint64_t value)
{
    wave->scalars[index] = (uint32_t)value;
    wave->scalars[index + 1] = value >> 32;
}

static inline uint64_t read_scalar(const gfx_wave *wave, const operand *source)
{
    if (source->kind != OPERAND_SCALAR)
        return source->kind == OPERAND_SCC ? wave->scc : source->value;
    return source->words == 1 ? wave->scalars[source->index] : read_pair(wave, source->index);
}

static inline void write_scalar(gfx_wave *wave, const operand *target, uint64_t value)
{
    if (target->words == 1)
        wave->scalars[target->index] = (uint32_t)value;
    else
        write_pair(wave, target->index, value);
}

static inline uint32_t *lanes_of(gfx_wave *wave, const operand *vector, unsigned word)
{
    return wave->vectors[vector->index - FIRST_VGPR + word];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lane is declared here */
#define EACH_ACTIVE_LANE(lane, wave)                       \
    for (uint64_t left_ = read_pair(wave, EXEC), lane = 0; \
         left_ && ((lane) = __builtin_ctzll(left_), true); left_ &= left_ - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Runs until it stops being ready, or for that many instructions. Gives how many are left. */
unsigned wave_run(gfx_wave *wave, unsigned budget);
void wave_jump(gfx_wave *wave, const instruction *from, uint64_t address);
/* Counts a memory operation, whose first operand may be loaded. */
void wave_issue(gfx_wave *wave, const instruction *issued, counter_kind kind);

/* Ends the whole dispatch, as the hardware would. */
__attribute__((format(printf, 4, 5))) void wave_fault(gfx_wave *wave, const instruction *at,
                                                      gfx_outcome outcome, const char *format, ...);
/* For what the hardware would let pass with a wrong result. */
__attribute__((format(printf, 3, 4))) _Noreturn void
wave_broken_rule(const gfx_wave *wave, const instruction *at, const char *format, ...);

void run_illegal(gfx_wave *wave, const instruction *at);
void run_vector(gfx_wave *wave, const instruction *at);
void run_packed(gfx_wave *wave, const instruction *at);

#endif
