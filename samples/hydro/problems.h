// Initial states whose outcome is known.
#ifndef PROBLEMS_H
#define PROBLEMS_H

#include "euler.h"

typedef struct {
    const char *name;
    double time; // by default, how long to run
    gas (*initial)(int x, int y, int cells);
    // Prints how the result compares with theory, and gives whether it is close enough.
    bool (*check)(const gas *all, int cells, double time);
} problem;

extern const problem sod, blast;

// The box is closed, so its mass and energy must be what they were. This prints too.
bool check_conservation(const problem *p, const gas *all, int cells);

#endif
