#include "reports.h"

#include <assert.h>
#include <kiln.h>
#include <stdio.h>

static void say(const char *format, int value)
{
    printf(format, value);
}

KILN_KERNEL void print_formats(const sample *s)
{
    EACH_FORMAT(printf, s);
    puts(s->word);
    putchar(putchar('x') + 1);
    fputs("\n", stdout);
    say(s->number ? "chosen %d\n" : "%d not\n", 1);
    say("%s %f %d %y %", 2);
    printf("\n%s\n", s->number ? NULL : s->word);
}

KILN_KERNEL void print_ids(int tag)
{
    printf("%d %zu\n", tag, kiln_global_id(0));
}

static int element(const int *table, int count, int at)
{
    assert(at >= 0 && at < count);
    return table[at];
}

KILN_KERNEL void look_up(int *out, const int *table, const int *index, int count)
{
    size_t i = (kiln_global_id(1) * kiln_global_size(0)) + kiln_global_id(0);
    out[i] = element(table, count, index[i]);
}

KILN_KERNEL void checked_sum(int *numbers, unsigned bad_item, unsigned bad_step)
{
    KILN_LOCAL int sums[SUM_GROUP];
    size_t i = kiln_global_id(0), me = kiln_local_id(0);
    assert(i != bad_item || bad_step != 0);
    sums[me] = numbers[i];
    for (unsigned step = 1, half = kiln_local_size(0) / 2; half > 0; half /= 2, step++) {
        kiln_barrier();
        if (me < half) {
            assert(i != bad_item || bad_step != step);
            sums[me] += sums[me + half];
        }
    }
    if (me == 0)
        numbers[i] = sums[0];
}

KILN_KERNEL void spread_first(int *numbers)
{
    KILN_LOCAL int first;
    int *mine = &numbers[kiln_global_id(0)];
    if (*mine < 0)
        __builtin_trap();
    if (kiln_local_id(0) == 0)
        first = *mine;
    kiln_barrier();
    *mine = first;
}
