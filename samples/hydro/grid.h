// The gas in a closed unit square, cut into square patches. Each rank has some rows of patches.
#ifndef GRID_H
#define GRID_H

#include "euler.h"

enum { MOST_QUEUES = 64 };

typedef struct {
    int cells, patch; // along a side of the square, and of a patch
    int queues;
} grid_shape;

typedef struct grid grid;

// initial gives the gas in cell (x, y).
grid *grid_create(grid_shape shape, gas (*initial)(int x, int y, int cells));
void grid_destroy(grid *g);
void grid_print_device(const grid *g);

// Takes as long a step as is stable, up to the limit, and gives its length.
double grid_step(grid *g, double limit);

// Gives rank 0 every cell, row by row. Each rank frees what it gets.
gas *grid_gather(grid *g);

#endif
