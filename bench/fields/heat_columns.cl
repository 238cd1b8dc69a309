// Lattice methods: a heat step written with the first id as the row, as ports of nested loops are.
__kernel void heat_columns(__global const double *in, __global double *out, int n, double rate)
{
    int i = get_global_id(0);
    int j = get_global_id(1);
    if (i > 0 && j > 0 && i < n - 1 && j < n - 1)
        out[i * n + j] = in[i * n + j] + rate * (in[(i - 1) * n + j] + in[(i + 1) * n + j] +
                                                 in[i * n + j - 1] + in[i * n + j + 1] -
                                                 4.0 * in[i * n + j]);
}
