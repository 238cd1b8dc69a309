#define KILN_CHECK_BOUNDS
#include "views.h"

#include <kiln.h>

KILN_KERNEL void blend_views(plane out, const_plane near, strided_plane far, kiln_float4 weights)
{
    size_t x = kiln_global_id(0), y = kiln_global_id(1);
    row rest = kiln_view_slice(kiln_view_select(row, near, 1, y), KILN_SPAN(x + 1, PTRDIFF_MAX));
    line column = kiln_view_select(line, far, 0, x);
    kiln_float4 terms = {kiln_at(near, x, y), kiln_at(column, y), 0, kiln_at(column, 0)};
    for (size_t i = 0; i < rest.extent[0]; i++)
        terms.z += kiln_at(rest, i);
    terms *= weights;
    kiln_at(out, x, y) = terms.x + terms.y + terms.z + terms.w;
}
