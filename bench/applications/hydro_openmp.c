/* samples/hydro/grid.c with OpenMP in place of Kiln, for one rank. A thread sweeps whole patches,
 * with fluxes of its own, and each row is a SIMD loop. */
#include "samples/hydro/grid.h"

#include <stddef.h>
#include <stdlib.h>

enum { X, Y };
enum { FIELDS = 4, GHOSTS = 2 };
static const double courant = 0.8;

struct grid {
    int cells, patch, columns;
    ptrdiff_t pitch, plane; /* of a patch, with its ghost cells */
    double fastest, *memory;
};

static double *allocate(size_t count)
{
    double *memory = calloc(count, sizeof *memory);
    if (!memory)
        abort();
    return memory;
}

static double *cells_of(const grid *g, int column, int row)
{
    return g->memory + (row * g->columns + column) * FIELDS * g->plane + GHOSTS * (g->pitch + 1);
}

static double *cell_at(const grid *g, int x, int y)
{
    return cells_of(g, x / g->patch, y / g->patch) + y % g->patch * g->pitch + x % g->patch;
}

static inline gas gas_at(const double *cell, ptrdiff_t plane, int axis)
{
    return (gas){cell[0], cell[(1 + axis) * plane], cell[(2 - axis) * plane], cell[3 * plane]};
}

static inline void set_gas(double *cell, ptrdiff_t plane, int axis, gas g)
{
    cell[0] = g.density;
    cell[(1 + axis) * plane] = g.u;
    cell[(2 - axis) * plane] = g.v;
    cell[3 * plane] = g.pressure;
}

static inline amounts amounts_at(const double *face, ptrdiff_t plane)
{
    return (amounts){face[0], face[plane], face[2 * plane], face[3 * plane]};
}

/* gcc does not vectorise a simd loop that declares a struct, so each body is a function. */
static inline void find_flux(double *face, const double *cell, ptrdiff_t next, ptrdiff_t plane,
                             int axis, double pace)
{
    amounts f = flux(gas_at(cell - 2 * next, plane, axis), gas_at(cell - next, plane, axis),
                     gas_at(cell, plane, axis), gas_at(cell + next, plane, axis), pace);
    face[0] = f.mass;
    face[plane] = f.u;
    face[2 * plane] = f.v;
    face[3 * plane] = f.energy;
}

static inline double update(double *cell, const double *face, ptrdiff_t next, ptrdiff_t plane,
                            int axis, double pace)
{
    gas g = advanced(gas_at(cell, plane, axis), amounts_at(face, plane),
                     amounts_at(face + next, plane), pace);
    set_gas(cell, plane, axis, g);
    return axis == Y ? signal_speed(g) : 0;
}

static void share_edges(const grid *g, int column, int row, int axis)
{
    ptrdiff_t along = axis == X ? 1 : g->pitch, across = axis == X ? g->pitch : 1, n = g->patch;
    double *cells = cells_of(g, column, row);
    for (int way = -1; way <= 1; way += 2) {
        int x = column + (axis == X) * way, y = row + (axis == Y) * way;
        bool wall = x < 0 || x >= g->columns || y < 0 || y >= g->columns;
        for (ptrdiff_t layer = 0; layer < GHOSTS; layer++) {
            ptrdiff_t depth = way < 0 ? layer : n - 1 - layer;
            const double *from = cells + depth * along;
            double *to = wall ? cells + (way < 0 ? -1 - layer : n + layer) * along
                              : cells_of(g, x, y) + (depth - way * n) * along;
            for (int field = 0; field < FIELDS; field++, to += g->plane, from += g->plane)
                for (ptrdiff_t i = 0; i < n; i++)
                    to[i * across] = (wall && field == 1 + axis ? -1 : 1) * from[i * across];
        }
    }
}

static inline double sweep_patch(const grid *g, double *cells, double *faces, int axis, double pace)
{
    ptrdiff_t n = g->patch, pitch = g->pitch, plane = g->plane, next = axis == X ? 1 : pitch;
    for (ptrdiff_t y = 0; y < n + (axis == Y); y++) {
        ptrdiff_t end = y * pitch + n + (axis == X);
#pragma omp simd
        for (ptrdiff_t i = y * pitch; i < end; i++)
            find_flux(faces + i, cells + i, next, plane, axis, pace);
    }
    double fastest = 0;
    for (ptrdiff_t y = 0; y < n; y++)
#pragma omp simd reduction(max : fastest)
        for (ptrdiff_t i = y * pitch; i < y * pitch + n; i++)
            fastest = greater(fastest, update(cells + i, faces + i, next, plane, axis, pace));
    return fastest;
}

__attribute__((flatten)) static double sweep(const grid *g, int patch, double *faces, int axis,
                                             double pace)
{
    int column = patch % g->columns, row = patch / g->columns;
    double *cells = cells_of(g, column, row);
    double fastest =
        axis == X ? sweep_patch(g, cells, faces, X, pace) : sweep_patch(g, cells, faces, Y, pace);
    share_edges(g, column, row, !axis);
    return fastest;
}

double grid_step(grid *g, double limit)
{
    double dt = lesser(limit, courant / (g->fastest * g->cells)), fastest = 0;
#pragma omp parallel reduction(max : fastest)
    {
        double *faces = allocate(FIELDS * g->plane);
        for (int axis = X; axis <= Y; axis++) {
#pragma omp for
            for (int patch = 0; patch < g->columns * g->columns; patch++)
                fastest = greater(fastest, sweep(g, patch, faces, axis, dt * g->cells));
        }
        free(faces);
    }
    g->fastest = fastest;
    return dt;
}

grid *grid_create(grid_shape shape, gas (*initial)(int x, int y, int cells))
{
    grid *g = malloc(sizeof *g);
    if (!g)
        abort();
    ptrdiff_t pitch = shape.patch + 2 * GHOSTS;
    *g = (grid){shape.cells, shape.patch, shape.cells / shape.patch, pitch, pitch * pitch, 0, NULL};
    g->memory = allocate(g->columns * g->columns * FIELDS * g->plane);
    for (int y = 0; y < g->cells; y++)
        for (int x = 0; x < g->cells; x++) {
            gas cell = initial(x, y, g->cells);
            set_gas(cell_at(g, x, y), g->plane, X, cell);
            g->fastest = greater(g->fastest, signal_speed(cell));
        }
    for (int patch = 0; patch < g->columns * g->columns; patch++)
        share_edges(g, patch % g->columns, patch / g->columns, X);
    return g;
}

gas *grid_gather(grid *g)
{
    gas *all = (gas *)allocate((size_t)g->cells * g->cells * FIELDS);
    for (int y = 0; y < g->cells; y++)
        for (int x = 0; x < g->cells; x++)
            all[y * g->cells + x] = gas_at(cell_at(g, x, y), g->plane, X);
    return all;
}

void grid_destroy(grid *g)
{
    free(g->memory);
    free(g);
}
