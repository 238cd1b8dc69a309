/* Draws each kernel's speed-up over its best peer as a bar, in SVG. */
#ifndef KILN_BENCH_COMPARE_CHART_H
#define KILN_BENCH_COMPARE_CHART_H

#include <stddef.h>

typedef struct {
    const char *label;
    double speed_up;
    unsigned series; /* bars of one series share a colour */
} bar;

void chart_write(const char *path, const bar *bars, size_t count);

#endif
