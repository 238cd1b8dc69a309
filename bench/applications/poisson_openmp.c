/* samples/poisson/solver.c with OpenMP in place of Kiln: the same matrix and the same loops. */
#include "samples/poisson/element.h"
#include "samples/poisson/solver.h"

#include <stdlib.h>
#include <string.h>

struct solver {
    mesh disc;
    size_t rows;
    double *diagonal, *values, *x, *r, *p, *q, rr;
    int *columns, *lengths;
};

/* Every page is touched here, so that the timed loops pay for none. */
static void *allocate(const void *contents, size_t bytes)
{
    void *memory = aligned_alloc(64, (bytes + 63) / 64 * 64);
    if (!memory)
        abort();
    return contents ? memcpy(memory, contents, bytes) : memset(memory, 0, bytes);
}

solver *solver_create(const mesh *disc)
{
    solver *s = allocate(NULL, sizeof *s);
    s->disc = *disc;
    s->disc.nodes = allocate(disc->nodes, disc->node_count * sizeof(point));
    s->disc.triangles = allocate(disc->triangles, disc->triangle_count * sizeof(triangle));
    s->rows = disc->unknowns;
    s->values = allocate(NULL, MOST_NEIGHBOURS * s->rows * sizeof(double));
    s->columns = allocate(NULL, MOST_NEIGHBOURS * s->rows * sizeof(int));
    s->lengths = allocate(NULL, s->rows * sizeof(int));
    double **vectors[] = {&s->diagonal, &s->x, &s->r, &s->p, &s->q};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = allocate(NULL, s->rows * sizeof(double));
    return s;
}

void solver_destroy(solver *s)
{
    mesh_destroy(&s->disc);
    void *all[] = {s->diagonal, s->values, s->columns, s->lengths, s->x, s->r, s->p, s->q, s};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        free(all[i]);
}

static void find_columns(const solver *s, triangle t)
{
    for (int i = 0; i < 3; i++) {
        int row = t.corner[i], column = t.corner[(i + 1) % 3], k = 0;
        if (row < s->disc.unknowns && column < s->disc.unknowns) {
#pragma omp atomic capture
            k = s->lengths[row]++;
            s->columns[k * s->rows + row] = column;
        }
    }
}

static double *entry(const solver *s, int row, int column)
{
    if (row == column)
        return &s->diagonal[row];
    size_t at = row;
    while (s->columns[at] != column)
        at += s->rows;
    return &s->values[at];
}

static void add(double *to, double value)
{
#pragma omp atomic
    *to += value;
}

static void assemble(const solver *s, triangle t)
{
    element e = element_of(s->disc.nodes, t);
    double share = load(&e);
    for (int i = 0; i < 3; i++) {
        if (t.corner[i] >= s->disc.unknowns)
            continue;
        double right = share;
        for (int j = 0; j < 3; j++)
            if (t.corner[j] < s->disc.unknowns)
                add(entry(s, t.corner[i], t.corner[j]), stiffness(&e, i, j));
            else
                right -= stiffness(&e, i, j) * exact_at(e.corner[j]);
        add(&s->r[t.corner[i]], right);
    }
}

static double multiply(const solver *s)
{
    const double *diagonal = s->diagonal, *values = s->values, *p = s->p;
    const int *columns = s->columns;
    double *q = s->q, pq = 0;
    size_t rows = s->rows;
#pragma omp parallel for simd reduction(+ : pq)
    for (size_t i = 0; i < rows; i++) {
        double sum = diagonal[i] * p[i];
        for (int k = 0; k < MOST_NEIGHBOURS; k++)
            sum += values[k * rows + i] * p[columns[k * rows + i]];
        pq += p[i] * sum;
        q[i] = sum;
    }
    return pq;
}

static double descend(double *r, const double *q, size_t rows, double alpha)
{
    double rr = 0;
#pragma omp parallel for simd reduction(+ : rr)
    for (size_t i = 0; i < rows; i++) {
        r[i] -= alpha * q[i];
        rr += r[i] * r[i];
    }
    return rr;
}

static void turn(double *x, double *p, const double *r, size_t rows, double alpha, double beta)
{
#pragma omp parallel for simd
    for (size_t i = 0; i < rows; i++) {
        x[i] += alpha * p[i];
        p[i] = r[i] + beta * p[i];
    }
}

double solver_assemble(solver *s)
{
#pragma omp parallel for
    for (int i = 0; i < s->disc.triangle_count; i++)
        find_columns(s, s->disc.triangles[i]);
#pragma omp parallel for
    for (int i = 0; i < s->disc.triangle_count; i++)
        assemble(s, s->disc.triangles[i]);
    s->rr = descend(s->r, s->q, s->rows, 0);
    turn(s->x, s->p, s->r, s->rows, 0, 0);
    return sqrt(s->rr);
}

double solver_iterate(solver *s)
{
    for (int step = 0; step < BATCH; step++) {
        double alpha = s->rr / multiply(s), rr = descend(s->r, s->q, s->rows, alpha);
        turn(s->x, s->p, s->r, s->rows, alpha, rr / s->rr);
        s->rr = rr;
    }
    return sqrt(s->rr);
}

double solver_error(solver *s)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < s->disc.triangle_count; i++)
        sum += squared_error(&s->disc, s->disc.triangles[i], s->x);
    return sqrt(sum);
}
