// Scatters nodes around concentric rings, and stitches each ring to the next. No two neighbourhoods
// are alike, and the solver knows nothing of the rings.
#include "mesh.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int first, count;
} ring;

static int nodes_on_ring(int index)
{
    return index == 0 ? 1 : (11 * index + 1) / 2;
}

// From -0.2 to 0.2, and the same for a seed each time.
static double jitter(unsigned seed)
{
    for (int round = 0; round < 2; round++)
        seed = (seed ^ seed >> 15) * 2654435761U;
    return 0.4 * (seed / 0x1p32 - 0.5);
}

static int node_on(ring r, int i)
{
    return r.first + i % r.count;
}

static double angle_of(ring r, int i)
{
    return 2 * M_PI * (i + jitter(2 * node_on(r, i))) / r.count;
}

static void add_triangle(mesh *disc, int a, int b, int c)
{
    disc->triangles[disc->triangle_count++] = (triangle){{a, b, c}};
}

// Walks round both rings, always along the edge whose middle comes first.
static void stitch(mesh *disc, ring inner, ring outer)
{
    int inner_edges = inner.count > 1 ? inner.count : 0;
    for (int i = 0, o = 0; i < inner_edges || o < outer.count;) {
        double inner_middle =
            i < inner_edges ? angle_of(inner, i) + angle_of(inner, i + 1) : INFINITY;
        double outer_middle =
            o < outer.count ? angle_of(outer, o) + angle_of(outer, o + 1) : INFINITY;
        int a = node_on(inner, i), b = node_on(outer, o);
        add_triangle(disc, a, b,
                     inner_middle < outer_middle ? node_on(inner, ++i) : node_on(outer, ++o));
    }
}

bool mesh_create(mesh *disc, int rings)
{
    int unknowns = 0;
    for (int index = 0; index < rings; index++)
        unknowns += nodes_on_ring(index);
    int count = unknowns + nodes_on_ring(rings);
    *disc = (mesh){.nodes = calloc(count, sizeof(point)),
                   .triangles = calloc(count, 2 * sizeof(triangle)),
                   .node_count = count,
                   .unknowns = unknowns};
    if (!disc->nodes || !disc->triangles) {
        mesh_destroy(disc);
        return false;
    }

    ring inner = {0, 1};
    for (int index = 1; index <= rings; index++) {
        ring outer = {inner.first + inner.count, nodes_on_ring(index)};
        for (int i = 0; i < outer.count; i++) {
            int node = node_on(outer, i);
            double radius = index < rings ? (index + jitter(2 * node + 1)) / rings : 1;
            double angle = angle_of(outer, i);
            disc->nodes[node] = (point){radius * cos(angle), radius * sin(angle)};
        }
        stitch(disc, inner, outer);
        inner = outer;
    }
    return true;
}

void mesh_destroy(mesh *disc)
{
    free(disc->nodes);
    free(disc->triangles);
}
