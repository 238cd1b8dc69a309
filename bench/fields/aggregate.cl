// Graph learning: each vertex adds up its neighbours' rows of features.
__kernel void aggregate(__global const int *start, __global const int *target,
                        __global const float *features, __global float *sums, int length)
{
    int v = get_global_id(0);
    for (int e = start[v]; e < start[v + 1]; e++)
        for (int j = 0; j < length; j++)
            sums[v * length + j] += features[target[e] * length + j];
}
