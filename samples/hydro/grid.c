// A step sweeps every patch along x, and then along y. A sweep of a patch is four small kernels on
// one of the queues: fluxes, the update, and a copy of an edge to each of two neighbours.
//
// A sweep along x reads only the ghost cells to the left and right, and fills those above and
// below; a sweep along y does the opposite. So within a sweep no patch waits for another.
#include "grid.h"

#include "ranks.h"

#include <kiln.h>
#include <kiln/view.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { X, Y };
enum { LOW, HIGH };
enum { DENSITY, VELOCITY_X, VELOCITY_Y, PRESSURE, FIELDS, NO_FIELD };
enum { GHOSTS = 2 };
static const double courant = 0.8;

// Both are indexed by x, y and field.
typedef KILN_VIEW(double, 3) block;
typedef KILN_STRIDED_VIEW(double, 3) strip;

// ---- Kernels. Along y the two velocities change places, so the same code serves both axes.

static gas gas_at(block cells, ptrdiff_t x, ptrdiff_t y, int axis)
{
    return (gas){kiln_at(cells, x, y, DENSITY), kiln_at(cells, x, y, VELOCITY_X + axis),
                 kiln_at(cells, x, y, VELOCITY_Y - axis), kiln_at(cells, x, y, PRESSURE)};
}

static void set_gas(block cells, ptrdiff_t x, ptrdiff_t y, int axis, gas g)
{
    kiln_at(cells, x, y, DENSITY) = g.density;
    kiln_at(cells, x, y, VELOCITY_X + axis) = g.u;
    kiln_at(cells, x, y, VELOCITY_Y - axis) = g.v;
    kiln_at(cells, x, y, PRESSURE) = g.pressure;
}

static amounts amounts_at(block faces, ptrdiff_t x, ptrdiff_t y)
{
    return (amounts){kiln_at(faces, x, y, 0), kiln_at(faces, x, y, 1), kiln_at(faces, x, y, 2),
                     kiln_at(faces, x, y, 3)};
}

// Face (x, y) lies just before cell (x, y).
KILN_KERNEL void find_fluxes(block faces, block cells, int axis, double pace)
{
    ptrdiff_t x = kiln_global_id(0), y = kiln_global_id(1), dx = axis == X, dy = axis == Y;
    amounts f =
        flux(gas_at(cells, x - 2 * dx, y - 2 * dy, axis), gas_at(cells, x - dx, y - dy, axis),
             gas_at(cells, x, y, axis), gas_at(cells, x + dx, y + dy, axis), pace);
    kiln_at(faces, x, y, 0) = f.mass;
    kiln_at(faces, x, y, 1) = f.u;
    kiln_at(faces, x, y, 2) = f.v;
    kiln_at(faces, x, y, 3) = f.energy;
}

KILN_KERNEL void update(block cells, block faces, int axis, double pace, double *fastest)
{
    ptrdiff_t x = kiln_global_id(0), y = kiln_global_id(1);
    gas g = advanced(gas_at(cells, x, y, axis), amounts_at(faces, x, y),
                     amounts_at(faces, x + (axis == X), y + (axis == Y)), pace);
    set_gas(cells, x, y, axis, g);
    if (axis == Y)
        kiln_reduce_max(fastest, signal_speed(g));
}

KILN_KERNEL void copy_cells(strip to, strip from, int negated)
{
    size_t x = kiln_global_id(0), y = kiln_global_id(1);
    for (int field = 0; field < FIELDS; field++)
        kiln_at(to, x, y, field) = (field == negated ? -1 : 1) * kiln_at(from, x, y, field);
}

// ---- The host

// A queue, and what its patches use in turn.
typedef struct {
    kiln_queue *queue;
    block faces;
    double *fastest;
} lane;

struct grid {
    grid_shape shape;
    int columns, rows, first_row; // of this rank's patches
    double fastest;
    double *memory;
    double *outbox[2], *inbox[2]; // for the ranks below and above, in host memory
    lane lanes[MOST_QUEUES];
};

static void must(kiln_status status)
{
    if (status != KILN_OK)
        ranks_abort(kiln_error_message());
}

static double *allocate(grid *g, void *(*how)(kiln_queue *, size_t), size_t count)
{
    double *memory = how(g->lanes[0].queue, count * sizeof *memory);
    must(memory ? KILN_OK : KILN_ERROR_OUT_OF_MEMORY);
    return memory;
}

static lane *lane_of(grid *g, int column, int row)
{
    return &g->lanes[(row * g->columns + column) % g->shape.queues];
}

static size_t patch_values(const grid *g)
{
    size_t side = g->shape.patch + 2 * GHOSTS;
    return side * side * FIELDS;
}

// A patch without its ghost cells, which lie just outside the view.
static block cells_of(const grid *g, int column, int row)
{
    int n = g->shape.patch;
    double *memory = g->memory + (row * g->columns + column) * patch_values(g);
    block whole = kiln_view(block, memory, n + 2 * GHOSTS, n + 2 * GHOSTS, FIELDS);
    kiln_span inside = KILN_SPAN(GHOSTS, GHOSTS + n);
    return kiln_view_slice(whole, inside, inside, KILN_ALL);
}

// GHOSTS layers of a patch, from a depth along the axis, with that axis as dimension 1.
static strip layers(block cells, int axis, int depth)
{
    strip s = axis == Y ? kiln_view_as(strip, cells) : kiln_view_transpose(strip, cells, 0, 1);
    s.data += depth * s.stride[1];
    s.extent[1] = GHOSTS;
    return s;
}

static strip edge(block cells, int axis, int side)
{
    return layers(cells, axis, side == LOW ? 0 : (int)cells.extent[axis] - GHOSTS);
}

static strip ghosts(block cells, int axis, int side)
{
    return layers(cells, axis, side == LOW ? -GHOSTS : (int)cells.extent[axis]);
}

static int box_values(const grid *g)
{
    return g->shape.cells * GHOSTS * FIELDS;
}

static strip in_box(const grid *g, double *box, int column)
{
    int n = g->shape.patch;
    return kiln_view(strip, box + column * n * GHOSTS * FIELDS, n, GHOSTS, FIELDS);
}

static bool has_peer(int side)
{
    return side == LOW ? my_rank > 0 : my_rank < rank_count - 1;
}

static void copy(kiln_queue *queue, strip to, strip from, int negated)
{
    must(kiln_parallel_for(queue, copy_cells(to, from, negated),
                           KILN_RANGE(to.extent[0], to.extent[1])));
}

// An edge goes to the next patch, to the next rank, or mirrored to the patch's own side of a wall.
static void share_edges(grid *g, int column, int row, int axis)
{
    kiln_queue *queue = lane_of(g, column, row)->queue;
    block cells = cells_of(g, column, row);
    for (int side = LOW; side <= HIGH; side++) {
        int way = side == LOW ? -1 : 1;
        int x = column + (axis == X) * way, y = row + (axis == Y) * way;
        strip from = edge(cells, axis, side);
        if (x >= 0 && x < g->columns && y >= 0 && y < g->rows)
            copy(queue, ghosts(cells_of(g, x, y), axis, !side), from, NO_FIELD);
        else if (axis == Y && has_peer(side))
            copy(queue, in_box(g, g->outbox[side], column), from, NO_FIELD);
        else
            copy(queue, ghosts(cells, axis, side), kiln_view_step(strip, from, 1, -1),
                 VELOCITY_X + axis);
    }
}

static void sweep_row(grid *g, int row, int axis, double pace)
{
    int n = g->shape.patch;
    for (int column = 0; column < g->columns; column++) {
        lane *l = lane_of(g, column, row);
        block cells = cells_of(g, column, row);
        must(kiln_parallel_for(l->queue, find_fluxes(l->faces, cells, axis, pace),
                               KILN_RANGE(n + (axis == X), n + (axis == Y))));
        must(kiln_parallel_for(l->queue, update(cells, l->faces, axis, pace, l->fastest),
                               KILN_RANGE(n, n)));
        share_edges(g, column, row, !axis);
    }
}

static void wait_for_all(grid *g)
{
    for (int i = 0; i < g->shape.queues; i++)
        must(kiln_queue_wait(g->lanes[i].queue));
}

static void swap_halos(grid *g, kiln_event **packed)
{
    for (int i = 0; i < g->shape.queues; i++) {
        must(kiln_event_wait(packed[i]));
        kiln_event_release(packed[i]);
    }
    ranks_exchange(g->outbox, g->inbox, box_values(g));
    for (int side = LOW; side <= HIGH; side++)
        for (int column = 0; column < g->columns && has_peer(side); column++) {
            int row = side == LOW ? 0 : g->rows - 1;
            copy(lane_of(g, column, row)->queue, ghosts(cells_of(g, column, row), Y, side),
                 in_box(g, g->inbox[side], column), NO_FIELD);
        }
}

// The outer rows go first, so that their edges travel while the inner rows are computed.
static void sweep_x(grid *g, double pace)
{
    kiln_event *packed[MOST_QUEUES];
    sweep_row(g, 0, X, pace);
    if (g->rows > 1)
        sweep_row(g, g->rows - 1, X, pace);
    for (int i = 0; i < g->shape.queues; i++)
        must(
            kiln_queue_marker(g->lanes[i].queue, KILN_DESC(kiln_submit_desc, .event = &packed[i])));
    for (int row = 1; row < g->rows - 1; row++)
        sweep_row(g, row, X, pace);
    swap_halos(g, packed);
    wait_for_all(g);
}

static void sweep_y(grid *g, double pace)
{
    double fastest[MOST_QUEUES] = {0};
    for (lane *l = g->lanes; l < g->lanes + g->shape.queues; l++)
        must(kiln_reduce_reset(l->queue, l->fastest, 1, KILN_DOUBLE, KILN_OP_MAX, NULL));
    for (int row = 0; row < g->rows; row++)
        sweep_row(g, row, Y, pace);
    for (int i = 0; i < g->shape.queues; i++)
        must(kiln_copy(g->lanes[i].queue, &fastest[i], g->lanes[i].fastest, sizeof(double), NULL));
    wait_for_all(g);
    g->fastest = 0;
    for (int i = 0; i < g->shape.queues; i++)
        g->fastest = fmax(g->fastest, fastest[i]);
}

// A maximum does not depend on its order, so any number of ranks or patches gives the same bits.
double grid_step(grid *g, double limit)
{
    double dt = fmin(limit, courant / (ranks_max(g->fastest) * g->shape.cells));
    sweep_x(g, dt * g->shape.cells);
    sweep_y(g, dt * g->shape.cells);
    return dt;
}

// ---- In and out. A row of patches at a time passes through host memory, laid out as gas[y][x].

static strip in_band(const grid *g, double *band, int column)
{
    int n = g->shape.patch;
    return (strip){.data = band + column * n * FIELDS,
                   .extent = {n, n, FIELDS},
                   .stride = {FIELDS, g->shape.cells * FIELDS, 1}};
}

static void load(grid *g, gas (*initial)(int x, int y, int cells))
{
    int n = g->shape.patch, width = g->shape.cells;
    double *band = allocate(g, kiln_malloc_host, (size_t)n * width * FIELDS);
    gas *cells = (gas *)band;
    for (int row = 0; row < g->rows; row++) {
        for (int i = 0; i < n * width; i++) {
            cells[i] = initial(i % width, (g->first_row + row) * n + i / width, width);
            g->fastest = fmax(g->fastest, signal_speed(cells[i]));
        }
        for (int column = 0; column < g->columns; column++) {
            copy(lane_of(g, column, row)->queue, kiln_view_as(strip, cells_of(g, column, row)),
                 in_band(g, band, column), NO_FIELD);
            share_edges(g, column, row, X);
        }
        wait_for_all(g);
    }
    must(kiln_free(g->lanes[0].queue, band));
}

gas *grid_gather(grid *g)
{
    size_t n = g->shape.patch, width = g->shape.cells;
    double *band = allocate(g, kiln_malloc_host, n * width * FIELDS);
    gas *all = malloc((my_rank == 0 ? width : g->rows * n) * width * sizeof *all);
    if (!all)
        ranks_abort("no memory for the result");
    for (int row = 0; row < g->rows; row++) {
        for (int column = 0; column < g->columns; column++)
            copy(lane_of(g, column, row)->queue, in_band(g, band, column),
                 kiln_view_as(strip, cells_of(g, column, row)), NO_FIELD);
        wait_for_all(g);
        memcpy(all + row * n * width, band, n * width * sizeof *all);
    }
    must(kiln_free(g->lanes[0].queue, band));
    ranks_gather(all, g->rows * g->shape.patch, width * sizeof *all);
    return all;
}

grid *grid_create(grid_shape shape, gas (*initial)(int x, int y, int cells))
{
    grid *g = calloc(1, sizeof *g);
    if (!g)
        ranks_abort("no memory for the grid");
    g->shape = shape;
    g->columns = shape.cells / shape.patch;
    g->first_row = g->columns * my_rank / rank_count;
    g->rows = g->columns * (my_rank + 1) / rank_count - g->first_row;

    kiln_device *device;
    must(kiln_device_select(NULL, "rank", &device));
    for (lane *l = g->lanes; l < g->lanes + shape.queues; l++) {
        size_t side = shape.patch + 1;
        must(kiln_queue_create(device, NULL, &l->queue));
        double *faces = allocate(g, kiln_malloc_device, side * side * FIELDS);
        l->faces = kiln_view(block, faces, side, side, FIELDS);
        l->fastest = allocate(g, kiln_malloc_device, 1);
    }
    kiln_device_release(device);

    g->memory = allocate(g, kiln_malloc_device, g->columns * g->rows * patch_values(g));
    for (int side = LOW; side <= HIGH; side++) {
        g->outbox[side] = allocate(g, kiln_malloc_host, box_values(g));
        g->inbox[side] = allocate(g, kiln_malloc_host, box_values(g));
    }
    load(g, initial);
    return g;
}

void grid_destroy(grid *g)
{
    void *all[] = {g->memory, g->outbox[LOW], g->outbox[HIGH], g->inbox[LOW], g->inbox[HIGH]};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        must(kiln_free(g->lanes[0].queue, all[i]));
    for (lane *l = g->lanes; l < g->lanes + g->shape.queues; l++) {
        must(kiln_free(l->queue, l->faces.data));
        must(kiln_free(l->queue, l->fastest));
        must(kiln_queue_wait(l->queue));
        kiln_queue_release(l->queue);
    }
    free(g);
}

void grid_print_device(const grid *g)
{
    kiln_device *device = kiln_queue_device(g->lanes[0].queue);
    const char *selector;
    uint64_t units;
    must(kiln_device_text(device, KILN_DEVICE_SELECTOR, &selector));
    must(kiln_device_property(device, KILN_DEVICE_COMPUTE_UNITS, &units));
    printf("  rank %d is on %s with %d compute unit(s): %s\n", my_rank, selector, (int)units,
           kiln_device_name(device));
}
