#ifndef KILN_TESTS_CONFORMANCE_KERNELS_VIEWS_H
#define KILN_TESTS_CONFORMANCE_KERNELS_VIEWS_H

#include <kiln/vector.h>
#include <kiln/view.h>

typedef KILN_VIEW(float, 3) volume;
typedef KILN_VIEW(float, 2) plane;
typedef KILN_VIEW(const float, 2) const_plane;
typedef KILN_VIEW(const float, 1) row;
typedef KILN_STRIDED_VIEW(const float, 2) strided_plane;
typedef KILN_STRIDED_VIEW(const float, 1) line;

/* out(x, y) is the sum of four terms, each times its weight: near(x, y), far(x, y), the sum of what
 * follows x in row y of near, and the first element of column x of far. */
void blend_views(plane out, const_plane near, strided_plane far, kiln_float4 weights);

#endif
