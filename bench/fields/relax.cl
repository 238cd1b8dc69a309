// Graphs: one round of shortest paths, pushing along the edges of the vertices reached so far.
__kernel void relax(__global const int *start, __global const int *target,
                    __global const int *weight, __global const int *distance,
                    __global int *next, int horizon)
{
    int v = get_global_id(0);
    int d = distance[v];
    if (d >= horizon)
        return;
    for (int e = start[v]; e < start[v + 1]; e++)
        atomic_min(&next[target[e]], d + weight[e]);
}
