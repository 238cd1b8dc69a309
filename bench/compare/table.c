#include "bench/compare/table.h"

#include <math.h>
#include <stdio.h>

enum { LABEL_WIDTH = 30, CELL_WIDTH = 12 };

table table_begin(const contest *c, const char *title, double unit_seconds)
{
    printf("\n%-*s", LABEL_WIDTH, title);
    for (size_t i = 0; i < c->count; i++)
        printf("%*s", CELL_WIDTH, c->entrants[i]->name);
    for (size_t i = 1; i < c->count; i++) {
        g_autofree char *heading = g_strconcat("/", c->entrants[i]->name, NULL);
        printf("%*s", CELL_WIDTH, heading);
    }
    if (c->count > 2)
        printf("%*s", CELL_WIDTH, "/best");
    putchar('\n');
    return (table){.contest = c, .unit_seconds = unit_seconds};
}

static void print_cell(double value)
{
    if (isnan(value))
        printf("%*s", CELL_WIDTH, "-");
    else
        printf("%*.*f", CELL_WIDTH, value < 10 ? 3 : 1, value);
}

static void print_row(const table *t, const char *label, const double *seconds, double best)
{
    size_t count = t->contest->count;
    printf("%-*s", LABEL_WIDTH, label);
    for (size_t i = 0; i < count; i++)
        print_cell(seconds[i] / t->unit_seconds);
    for (size_t i = 1; i < count; i++)
        print_cell(seconds[0] / seconds[i]);
    if (count > 2)
        print_cell(seconds[0] / best);
    putchar('\n');
}

void table_row(table *t, const char *label, const double seconds[MAX_ENTRANTS])
{
    double best = NAN;
    for (size_t i = 0; i < t->contest->count; i++) {
        t->log_sums[i] += log(seconds[i]);
        if (i > 0)
            best = fmin(best, seconds[i]);
    }
    t->log_sums[MAX_ENTRANTS] += log(best);
    t->rows++;
    print_row(t, label, seconds, best);
}

void table_mean(const table *t)
{
    if (t->rows < 2)
        return;
    double means[MAX_ENTRANTS + 1];
    for (size_t i = 0; i <= MAX_ENTRANTS; i++)
        means[i] = exp(t->log_sums[i] / t->rows);
    print_row(t, "geometric mean", means, means[MAX_ENTRANTS]);
}
