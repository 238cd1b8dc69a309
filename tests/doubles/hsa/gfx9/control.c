/* Instructions that steer a wave, set its modes, or move values between its lanes. */
#include "tests/doubles/common/report.h"
#include "tests/doubles/hsa/gfx9/wave.h"

#define RUN(name) static void name(gfx_wave *wave, G_GNUC_UNUSED const instruction *at)

RUN(do_nothing)
{
    (void)wave;
}

RUN(end_program)
{
    wave->state = WAVE_ENDED;
}

RUN(wait_at_barrier)
{
    wave->state = WAVE_AT_BARRIER;
}

RUN(trap)
{
    enum { DEBUG_TRAP = 3 }; /* ignored with no debugger */
    if ((at->encoding & 0xff) != DEBUG_TRAP)
        wave_fault(wave, at, GFX_TRAPPED, "trap");
}

static void allow_outstanding(wait_counter *counter, unsigned count)
{
    if (counter->issued - counter->guaranteed > count)
        counter->guaranteed = counter->issued - count;
}

RUN(wait_for_counts)
{
    unsigned vector = (at->encoding & 15) | (at->encoding >> 14 & 3) << 4,
             other = at->encoding >> 8 & 15;
    allow_outstanding(&wave->counters[COUNTER_VECTOR], vector);
    allow_outstanding(&wave->counters[COUNTER_LDS], other);
    if (other == 0)
        allow_outstanding(&wave->counters[COUNTER_SCALAR], 0);
}

/* ---- Jumps */

#define BRANCH(name, condition)                                                        \
    RUN(name)                                                                          \
    {                                                                                  \
        if (condition)                                                                 \
            wave_jump(wave, at, at->address + 4 + (int64_t)(int16_t)at->encoding * 4); \
    }

BRANCH(branch, true)
BRANCH(branch_if_scc, wave->scc)
BRANCH(branch_unless_scc, !wave->scc)
BRANCH(branch_if_vcc, read_pair(wave, VCC))
BRANCH(branch_unless_vcc, !read_pair(wave, VCC))
BRANCH(branch_if_exec, read_pair(wave, EXEC))
BRANCH(branch_unless_exec, !read_pair(wave, EXEC))

RUN(get_pc)
{
    write_scalar(wave, &at->operands[0], at->address + at->size);
}

RUN(set_pc)
{
    wave_jump(wave, at, read_scalar(wave, &at->operands[0]));
}

RUN(swap_pc)
{
    wave_jump(wave, at, read_scalar(wave, &at->operands[1]));
    get_pc(wave, at);
}

RUN(call)
{
    branch(wave, at);
    get_pc(wave, at);
}

/* ---- Modes */

/* The bits of the MODE register that the instruction names. */
static uint32_t mode_field(const instruction *at)
{
    enum { MODE_REGISTER = 1 };
    if ((at->encoding & 63) != MODE_REGISTER)
        fake_unsupported("the interpreter lacks the register in \"%s\"", at->text);
    return low_bits(UINT64_MAX, (at->encoding >> 11 & 31) + 1) << (at->encoding >> 6 & 31);
}

RUN(get_mode)
{
    write_scalar(wave, &at->operands[0], (wave->mode & mode_field(at)) >> (at->encoding >> 6 & 31));
}

RUN(set_mode)
{
    uint32_t field = mode_field(at), value = read_scalar(wave, &at->operands[1]);
    wave->mode = (wave->mode & ~field) | (value << (at->encoding >> 6 & 31) & field);
    if (wave->mode & MODE_ROUNDING || ~wave->mode & MODE_F64_DENORMALS)
        fake_unsupported("the interpreter lacks the float mode that \"%s\" sets", at->text);
}

RUN(read_clock)
{
    write_scalar(wave, &at->operands[0], g_get_monotonic_time() * 100);
}

/* ---- Registers chosen at run time */

RUN(set_index)
{
    wave->scalars[M0] = (wave->scalars[M0] & ~0xffU) | (read_scalar(wave, &at->operands[0]) & 0xff);
}

RUN(start_indexing)
{
    set_index(wave, at);
    wave->scalars[M0] = (wave->scalars[M0] & ~0xf000U) | (at->encoding >> 8 & 15) << 12;
    wave->is_indexing = true;
}

RUN(stop_indexing)
{
    wave->is_indexing = false;
}

static operand moved_by_m0(const gfx_wave *wave, operand scalar)
{
    scalar.index = (scalar.index + wave->scalars[M0]) % FLAT_SCRATCH;
    return scalar;
}

RUN(move_from_indexed)
{
    operand source = moved_by_m0(wave, at->operands[1]);
    write_scalar(wave, &at->operands[0], read_scalar(wave, &source));
}

RUN(move_to_indexed)
{
    operand target = moved_by_m0(wave, at->operands[0]);
    write_scalar(wave, &target, read_scalar(wave, &at->operands[1]));
}

/* ---- Between lanes */

RUN(read_lane)
{
    unsigned lane = read_scalar(wave, &at->operands[2]) % LANES;
    write_scalar(wave, &at->operands[0], lanes_of(wave, &at->operands[1], 0)[lane]);
}

RUN(read_first_lane)
{
    int lane = MAX(lowest_one(read_pair(wave, EXEC)), 0);
    write_scalar(wave, &at->operands[0], lanes_of(wave, &at->operands[1], 0)[lane]);
}

RUN(write_lane)
{
    unsigned lane = read_scalar(wave, &at->operands[2]) % LANES;
    lanes_of(wave, &at->operands[0], 0)[lane] = read_scalar(wave, &at->operands[1]);
}

RUN(swap_vectors)
{
    uint32_t *first = lanes_of(wave, &at->operands[0], 0),
             *second = lanes_of(wave, &at->operands[1], 0);
    EACH_ACTIVE_LANE (lane, wave) {
        uint32_t held = first[lane];
        first[lane] = second[lane];
        second[lane] = held;
    }
}

bool prepare_control(instruction *made, syntax *text)
{
    static const struct {
        const char *prefix;
        void (*run)(gfx_wave *wave, const instruction *at);
    } rows[] = {
        {"s_waitcnt", wait_for_counts},
        {"s_nop", do_nothing},
        {"v_nop", do_nothing},
        {"s_sleep", do_nothing},
        {"s_setprio", do_nothing},
        {"s_dcache_", do_nothing},
        {"s_icache_inv", do_nothing},
        {"buffer_wbinvl1", do_nothing},
        {"s_endpgm", end_program},
        {"s_barrier", wait_at_barrier},
        {"s_trap", trap},
        {"s_branch", branch},
        {"s_cbranch_scc1", branch_if_scc},
        {"s_cbranch_scc0", branch_unless_scc},
        {"s_cbranch_vccnz", branch_if_vcc},
        {"s_cbranch_vccz", branch_unless_vcc},
        {"s_cbranch_execnz", branch_if_exec},
        {"s_cbranch_execz", branch_unless_exec},
        {"s_getpc_", get_pc},
        {"s_setpc_", set_pc},
        {"s_swappc_", swap_pc},
        {"s_call_", call},
        {"s_getreg_", get_mode},
        {"s_setreg_", set_mode},
        {"s_memtime", read_clock},
        {"s_memrealtime", read_clock},
        {"s_set_gpr_idx_on", start_indexing},
        {"s_set_gpr_idx_idx", set_index},
        {"s_set_gpr_idx_off", stop_indexing},
        {"s_movrels_", move_from_indexed},
        {"s_movreld_", move_to_indexed},
        {"v_readlane_", read_lane},
        {"v_readfirstlane_", read_first_lane},
        {"v_writelane_", write_lane},
        {"v_swap_", swap_vectors},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (text->mnemonic[2] == rows[i].prefix[2] &&
            g_str_has_prefix(text->mnemonic, rows[i].prefix)) {
            made->run = rows[i].run;
            if (made->run == wait_for_counts)
                text->modifier_count = 0;
            for (unsigned j = 0; j < made->operand_count; j++)
                operand_give_type(&made->operands[j],
                                  made->operands[0].words == 2 ? TYPE_u64 : TYPE_u32);
            return true;
        }
    }
    return false;
}
