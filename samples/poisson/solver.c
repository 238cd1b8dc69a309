// Assembly and conjugate gradients, all on the device. Only the mesh goes in, and only sums come
// back.
#include "solver.h"

#include "element.h"

#include <assert.h>
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>

// Entry k of a row is at [k * rows + row], so neighbouring work-items read neighbouring memory.
// Entries that are not needed stay zero.
typedef struct {
    size_t rows;
    double *diagonal, *values;
    int *columns, *lengths;
} matrix;

// The dot products of one batch. Kernels divide them for themselves, so the host need not wait.
typedef struct {
    double rr[BATCH + 1], pq[BATCH];
} products;

struct solver {
    kiln_queue *queue;
    mesh disc; // on the device, like all that follows
    matrix a;
    double *x, *r, *p, *q; // the solution, its residual, the direction, and A times that
    products *dots;
    double rr; // the latest r.r, on the host
};

// ---- Assembly: a work-item for each triangle

// Every edge from an inner node runs anticlockwise in just one triangle, which gives it an entry.
KILN_KERNEL void find_columns(mesh disc, matrix a)
{
    triangle t = disc.triangles[kiln_global_id(0)];
    for (int i = 0; i < 3; i++) {
        int row = t.corner[i], column = t.corner[(i + 1) % 3];
        if (row < disc.unknowns && column < disc.unknowns) {
            int k = kiln_atomic_add(&a.lengths[row], 1);
            assert(k < MOST_NEIGHBOURS);
            a.columns[k * a.rows + row] = column;
        }
    }
}

static double *entry(matrix a, int row, int column)
{
    if (row == column)
        return &a.diagonal[row];
    size_t at = row;
    while (a.columns[at] != column)
        at += a.rows;
    return &a.values[at];
}

// Triangles share nodes, hence the atomics. Known values move to the right-hand side, b.
KILN_KERNEL void assemble(mesh disc, matrix a, double *b)
{
    triangle t = disc.triangles[kiln_global_id(0)];
    element e = element_of(disc.nodes, t);
    double share = load(&e);
    for (int i = 0; i < 3; i++) {
        if (t.corner[i] >= disc.unknowns)
            continue;
        double right = share;
        for (int j = 0; j < 3; j++)
            if (t.corner[j] < disc.unknowns)
                kiln_atomic_add(entry(a, t.corner[i], t.corner[j]), stiffness(&e, i, j));
            else
                right -= stiffness(&e, i, j) * exact_at(e.corner[j]);
        kiln_atomic_add(&b[t.corner[i]], right);
    }
}

KILN_KERNEL void measure(mesh disc, const double *x, double *sum)
{
    kiln_reduce_add(sum, squared_error(&disc, disc.triangles[kiln_global_id(0)], x));
}

// ---- Conjugate gradients: a work-item for each unknown

// A solution that is exact already stays where it is.
static double ratio(double above, double below)
{
    return below > 0 ? above / below : 0;
}

KILN_KERNEL void multiply(matrix a, const double *p, double *q, products *dots, int step)
{
    size_t i = kiln_global_id(0);
    double sum = a.diagonal[i] * p[i];
    for (int k = 0; k < MOST_NEIGHBOURS; k++)
        sum += a.values[k * a.rows + i] * p[a.columns[k * a.rows + i]];
    kiln_reduce_add(&dots->pq[step], p[i] * sum);
    q[i] = sum;
}

KILN_KERNEL void descend(double *r, const double *q, products *dots, int step)
{
    size_t i = kiln_global_id(0);
    r[i] -= ratio(dots->rr[step], dots->pq[step]) * q[i];
    kiln_reduce_add(&dots->rr[step + 1], r[i] * r[i]);
}

KILN_KERNEL void turn(double *x, double *p, const double *r, const products *dots, int step)
{
    size_t i = kiln_global_id(0);
    double alpha = ratio(dots->rr[step], dots->pq[step]);
    double beta = ratio(dots->rr[step + 1], dots->rr[step]);
    x[i] += alpha * p[i];
    p[i] = r[i] + beta * p[i];
}

// ---- The host

static void must(kiln_status status)
{
    if (status != KILN_OK) {
        fprintf(stderr, "poisson: %s\n", kiln_error_message());
        exit(1);
    }
}

static void clear(solver *s, void *memory, size_t bytes)
{
    must(kiln_fill(s->queue, memory, "", 1, bytes, NULL));
}

// A copy of the contents, or else zeros.
static void *on_device(solver *s, const void *contents, size_t bytes)
{
    void *memory = kiln_malloc_device(s->queue, bytes);
    must(memory ? KILN_OK : KILN_ERROR_OUT_OF_MEMORY);
    if (contents)
        must(kiln_copy(s->queue, memory, contents, bytes, NULL));
    else
        clear(s, memory, bytes);
    return memory;
}

static double fetch(solver *s, const double *from)
{
    double value = 0;
    must(kiln_copy(s->queue, &value, from, sizeof value, NULL));
    must(kiln_queue_wait(s->queue));
    return value;
}

solver *solver_create(const mesh *disc)
{
    solver *s = calloc(1, sizeof *s);
    if (!s)
        abort();
    must(kiln_queue_create(NULL, NULL, &s->queue));
    s->disc = *disc;
    s->disc.nodes = on_device(s, disc->nodes, disc->node_count * sizeof(point));
    s->disc.triangles = on_device(s, disc->triangles, disc->triangle_count * sizeof(triangle));

    size_t rows = s->a.rows = disc->unknowns;
    s->a.values = on_device(s, NULL, MOST_NEIGHBOURS * rows * sizeof(double));
    s->a.columns = on_device(s, NULL, MOST_NEIGHBOURS * rows * sizeof(int));
    s->a.lengths = on_device(s, NULL, rows * sizeof(int));
    double **vectors[] = {&s->a.diagonal, &s->x, &s->r, &s->p, &s->q};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = on_device(s, NULL, rows * sizeof(double));
    s->dots = on_device(s, NULL, sizeof *s->dots);
    must(kiln_queue_wait(s->queue));
    return s;
}

void solver_destroy(solver *s)
{
    void *all[] = {s->disc.nodes, s->disc.triangles, s->a.diagonal, s->a.values, s->a.columns,
                   s->a.lengths,  s->dots,           s->x,          s->r,        s->p,
                   s->q};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        must(kiln_free(s->queue, all[i]));
    must(kiln_queue_wait(s->queue));
    kiln_queue_release(s->queue);
    free(s);
}

double solver_assemble(solver *s)
{
    kiln_range triangles = KILN_RANGE(s->disc.triangle_count), rows = KILN_RANGE(s->a.rows);
    must(kiln_parallel_for(s->queue, find_columns(s->disc, s->a), triangles));
    must(kiln_parallel_for(s->queue, assemble(s->disc, s->a, s->r), triangles));
    // With the products all zero, these two just give r.r and make p equal to r.
    must(kiln_parallel_for(s->queue, descend(s->r, s->q, s->dots, 0), rows));
    must(kiln_parallel_for(s->queue, turn(s->x, s->p, s->r, s->dots, 0), rows));
    s->rr = fetch(s, &s->dots->rr[1]);
    return sqrt(s->rr);
}

double solver_iterate(solver *s)
{
    kiln_range rows = KILN_RANGE(s->a.rows);
    products start = {.rr[0] = s->rr};
    must(kiln_copy(s->queue, s->dots, &start, sizeof start, NULL));
    for (int step = 0; step < BATCH; step++) {
        must(kiln_parallel_for(s->queue, multiply(s->a, s->p, s->q, s->dots, step), rows));
        must(kiln_parallel_for(s->queue, descend(s->r, s->q, s->dots, step), rows));
        must(kiln_parallel_for(s->queue, turn(s->x, s->p, s->r, s->dots, step), rows));
    }
    s->rr = fetch(s, &s->dots->rr[BATCH]);
    return sqrt(s->rr);
}

double solver_error(solver *s)
{
    double *sum = on_device(s, NULL, sizeof *sum);
    must(kiln_parallel_for(s->queue, measure(s->disc, s->x, sum),
                           KILN_RANGE(s->disc.triangle_count)));
    double error = sqrt(fetch(s, sum));
    must(kiln_free(s->queue, sum));
    return error;
}
