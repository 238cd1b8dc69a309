// The problem, and the mathematics of one linear element. It is plain C, which kernels call.
#ifndef ELEMENT_H
#define ELEMENT_H

#include "mesh.h"

#include <math.h>

// The manufactured solution. The solver sees it only on the boundary.
static inline double exact_at(point p)
{
    return sin(4 * p.x) * exp(p.y);
}

// Minus its Laplacian.
static inline double source_at(point p)
{
    return 15 * sin(4 * p.x) * exp(p.y);
}

typedef struct {
    point corner[3];
    point side[3]; // opposite each corner
    double area;
} element;

static inline element element_of(const point *nodes, triangle t)
{
    point a = nodes[t.corner[0]], b = nodes[t.corner[1]], c = nodes[t.corner[2]];
    return (element){
        .corner = {a, b, c},
        .side = {{c.x - b.x, c.y - b.y}, {a.x - c.x, a.y - c.y}, {b.x - a.x, b.y - a.y}},
        .area = ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2,
    };
}

static inline double stiffness(const element *e, int i, int j)
{
    return (e->side[i].x * e->side[j].x + e->side[i].y * e->side[j].y) / (4 * e->area);
}

// Each corner's share of the source.
static inline double load(const element *e)
{
    point centre = {(e->corner[0].x + e->corner[1].x + e->corner[2].x) / 3,
                    (e->corner[0].y + e->corner[1].y + e->corner[2].y) / 3};
    return source_at(centre) * e->area / 3;
}

// The integral of the squared error over a triangle, from the middles of its sides.
static inline double squared_error(const mesh *disc, triangle t, const double *solution)
{
    element e = element_of(disc->nodes, t);
    double value[3], sum = 0;
    for (int i = 0; i < 3; i++)
        value[i] = t.corner[i] < disc->unknowns ? solution[t.corner[i]] : exact_at(e.corner[i]);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        point middle = {(e.corner[i].x + e.corner[j].x) / 2, (e.corner[i].y + e.corner[j].y) / 2};
        double error = (value[i] + value[j]) / 2 - exact_at(middle);
        sum += error * error;
    }
    return sum * e.area / 3;
}

#endif
