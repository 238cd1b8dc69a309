// Lattice methods: one D2Q9 step on a periodic grid, pulling and then colliding.
__constant int EX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int EY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant float W[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                         1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

__kernel void boltzmann(__global const float *in, __global float *out, int nx, int ny, float omega)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    float f[9], rho = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int q = 0; q < 9; q++) {
        f[q] = in[(q * ny + (y - EY[q] + ny) % ny) * nx + (x - EX[q] + nx) % nx];
        rho += f[q];
        ux += EX[q] * f[q];
        uy += EY[q] * f[q];
    }
    ux /= rho;
    uy /= rho;
    for (int q = 0; q < 9; q++) {
        float along = 3.0f * (EX[q] * ux + EY[q] * uy);
        float settled =
            W[q] * rho * (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out[(q * ny + y) * nx + x] = f[q] + omega * (settled - f[q]);
    }
}
