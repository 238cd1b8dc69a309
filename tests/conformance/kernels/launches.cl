#define INDEX \
    (get_global_id(0) + \
     get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2)))

kernel void visit(global uint *cells)
{
    cells[INDEX] += INDEX + 1;
}

kernel void visit_by_group(global uint *cells)
{
    size_t index = 0;
    for (int d = 2; d >= 0; d--)
        index = index * get_num_groups(d) * get_local_size(d) +
                get_group_id(d) * get_local_size(d) + get_local_id(d);
    cells[index] += INDEX + 1;
}

kernel void reverse(global uint *cells, local uchar *low, local uint *high)
{
    size_t me = get_local_id(0), mirror = get_local_size(0) - 1 - me;
    low[me] = INDEX;
    high[me] = INDEX << 8;
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[INDEX] = high[mirror] + low[mirror];
}

__attribute__((reqd_work_group_size(6, 1, 1)))
kernel void in_sixes(global uint *cells)
{
    cells[INDEX] = get_local_size(0);
}
