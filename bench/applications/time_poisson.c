/* Times whichever solver it is linked with. Prints the residual and the error, and then the
 * milliseconds of the assembly and of one step. */
#include "bench/applications/clock.h"
#include "samples/poisson/solver.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WARM_UP_RINGS = 16, BATCHES = 3 };

static void run(int rings, bool shown)
{
    mesh disc;
    if (!mesh_create(&disc, rings))
        exit(1);
    solver *s = solver_create(&disc);
    mesh_destroy(&disc);
    double start = milliseconds(), residual = solver_assemble(s);
    double assembly = milliseconds() - start, step = INFINITY;
    for (int i = 0; i < BATCHES; i++) {
        start = milliseconds();
        residual = solver_iterate(s);
        step = fmin(step, (milliseconds() - start) / BATCH);
    }
    if (shown)
        printf("%.17g %.17g %g %g\n", residual, solver_error(s), assembly, step);
    solver_destroy(s);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    run(WARM_UP_RINGS, false);
    run((int)strtol(argv[1], NULL, 10), true);
    return 0;
}
