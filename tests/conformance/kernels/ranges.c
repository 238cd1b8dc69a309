#include "ranges.h"

#include <kiln.h>

static size_t linear_id(void)
{
    return (kiln_global_id(2) * kiln_global_size(1) + kiln_global_id(1)) * kiln_global_size(0) +
           kiln_global_id(0);
}

KILN_KERNEL void visit(unsigned *cells)
{
    int x = (int)kiln_global_id(0), y = (int)kiln_global_id(1), z = (int)kiln_global_id(2);
    cells[linear_id()] += x + 1000 * y + 1000000 * z + 1;
}

KILN_KERNEL void locate(position *positions, unsigned *subgroup_size)
{
    for (unsigned dim = 0; dim < ASKED_DIMS; dim++)
        positions[linear_id() * ASKED_DIMS + dim] =
            (position){kiln_global_id(dim),  kiln_global_size(dim), kiln_local_id(dim),
                       kiln_local_size(dim), kiln_group_id(dim),    kiln_group_count(dim)};
    if (linear_id() == 0)
        *subgroup_size = kiln_subgroup_size();
}
