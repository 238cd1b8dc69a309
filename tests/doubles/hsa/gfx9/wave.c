#include "tests/doubles/hsa/gfx9/wave.h"

#include "tests/doubles/common/report.h"

#include <inttypes.h>

static char *describe(const gfx_wave *wave, const instruction *at, const char *format,
                      va_list arguments)
{
    const gfx_launch *launch = wave->group->launch;
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    return g_strdup_printf("%s: %s, in \"%s\" at byte %#" PRIx64 " of the code", launch->kernel,
                           what, at->text, at->address - launch->code->address);
}

void wave_fault(gfx_wave *wave, const instruction *at, gfx_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = describe(wave, at, format, arguments);
    va_end(arguments);
    fake_note("%s", text);
    wave->group->outcome = outcome;
    wave->state = WAVE_ENDED;
}

void wave_broken_rule(const gfx_wave *wave, const instruction *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = describe(wave, at, format, arguments);
    va_end(arguments);
    fake_broken_rule("%s", text);
}

void run_illegal(gfx_wave *wave, const instruction *at)
{
    wave_fault(wave, at, GFX_BAD_INSTRUCTION, "illegal instruction");
}

void wave_jump(gfx_wave *wave, const instruction *from, uint64_t address)
{
    const gfx_code *code = wave->group->launch->code;
    uint64_t word = (address - code->address) / 4;
    if (word < code->words && code->starting_at[word])
        wave->next = &code->instructions[code->starting_at[word] - 1];
    else
        wave_fault(wave, from, GFX_BAD_INSTRUCTION, "no instruction starts at %#" PRIx64, address);
}

void wave_issue(gfx_wave *wave, const instruction *issued, counter_kind kind)
{
    wait_counter *counter = &wave->counters[kind];
    counter->issued++;
    if (!issued->loads_first_operand)
        return;
    counter->last_load = counter->issued;
    for (unsigned word = 0; word < issued->operands[0].words; word++)
        counter->load_into[issued->operands[0].index + word] = counter->issued;
}

static void check_waits(const gfx_wave *wave, const instruction *at, const wait_counter *counter)
{
    for (unsigned i = at->loads_first_operand; i < at->operand_count; i++)
        for (unsigned word = 0; word < at->operands[i].words; word++)
            if (counter->load_into[at->operands[i].index + word] > counter->guaranteed)
                wave_broken_rule(wave, at,
                                 "operand %u is still being loaded, for want of an s_waitcnt", i);
}

unsigned wave_run(gfx_wave *wave, unsigned budget)
{
    for (; budget > 0 && wave->state == WAVE_READY; budget--) {
        const instruction *at = wave->next++;
        for (int kind = 0; kind < COUNTERS; kind++)
            if (wave->counters[kind].last_load > wave->counters[kind].guaranteed)
                check_waits(wave, at, &wave->counters[kind]);
        at->run(wave, at);
    }
    return budget;
}
