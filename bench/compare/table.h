/* Prints times, and the first entrant's time divided by each other's and by the best other's. */
#ifndef KILN_BENCH_COMPARE_TABLE_H
#define KILN_BENCH_COMPARE_TABLE_H

#include "bench/compare/contest.h"

typedef struct {
    const contest *contest;
    double unit_seconds;
    double log_sums[MAX_ENTRANTS + 1]; /* the last is for the best of the others */
    unsigned rows;
} table;

table table_begin(const contest *c, const char *title, double unit_seconds);
/* A time that is not a number is shown as missing, and so is every figure that depends on it. */
void table_row(table *t, const char *label, const double seconds[MAX_ENTRANTS]);
void table_mean(const table *t);

#endif
