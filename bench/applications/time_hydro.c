/* Times whichever grid it is linked with, on the blast wave. Prints the time simulated and the
 * kinetic energy, and then the milliseconds of one step. */
#include "bench/applications/clock.h"
#include "samples/hydro/grid.h"
#include "samples/hydro/problems.h"

#include <stdio.h>
#include <stdlib.h>

enum { PATCH = 64, QUEUES = 4, CELL_STEPS = 12000000 };

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    int cells = (int)strtol(argv[1], NULL, 10);
    grid *g = grid_create((grid_shape){cells, PATCH, QUEUES}, blast.initial);
    double simulated = 0, step = INFINITY, kinetic = 0;
    for (int i = 0; i < 2 + CELL_STEPS / cells / cells; i++) {
        double start = milliseconds();
        simulated += grid_step(g, 1);
        step = fmin(step, milliseconds() - start);
    }
    gas *all = grid_gather(g);
    for (const gas *cell = all; cell < all + cells * cells; cell++)
        kinetic += cell->density * (cell->u * cell->u + cell->v * cell->v) / 2;
    printf("%.17g %.17g %g\n", simulated, kinetic, step);
    free(all);
    grid_destroy(g);
    return 0;
}
