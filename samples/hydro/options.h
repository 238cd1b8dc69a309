#ifndef OPTIONS_H
#define OPTIONS_H

#include "grid.h"
#include "problems.h"

typedef struct {
    const problem *problem;
    grid_shape shape;
    double time;
    const char *picture; // or NULL
} options;

// Ends the program if the command line is wrong, or asks for help.
options options_parse(int argc, char **argv);

#endif
