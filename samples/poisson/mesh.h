// An unstructured mesh of triangles on the unit disc.
#ifndef MESH_H
#define MESH_H

#include <stdbool.h>

enum { MOST_NEIGHBOURS = 8 };

typedef struct {
    double x, y;
} point;

typedef struct {
    int corner[3]; // anticlockwise
} triangle;

typedef struct {
    point *nodes;
    triangle *triangles;
    int node_count, triangle_count;
    int unknowns; // these nodes come first, and those on the boundary last
} mesh;

// Edges are about 1 / rings long. False if there is no memory.
bool mesh_create(mesh *disc, int rings);
void mesh_destroy(mesh *disc);

#endif
