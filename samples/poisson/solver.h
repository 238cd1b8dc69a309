// Solves the problem of element.h on a mesh. A failure prints its cause and ends the program.
#ifndef SOLVER_H
#define SOLVER_H

#include "mesh.h"

enum { BATCH = 20 };

typedef struct solver solver;

solver *solver_create(const mesh *disc);
void solver_destroy(solver *s);

// Builds the equations, once, and starts from a solution of zero. Gives the residual's length.
double solver_assemble(solver *s);
// Takes BATCH steps of conjugate gradients. Gives the residual's length.
double solver_iterate(solver *s);
// The L2 norm of the difference from the exact solution.
double solver_error(solver *s);

#endif
