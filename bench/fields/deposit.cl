// Particles: charge onto a line of cells, adding floats with a compare-and-swap loop.
static void add(volatile __global float *cell, float amount)
{
    uint seen, wanted;
    do {
        seen = as_uint(*cell);
        wanted = as_uint(as_float(seen) + amount);
    } while (atomic_cmpxchg((volatile __global uint *)cell, seen, wanted) != seen);
}

__kernel void deposit(__global const float *position, __global const float *charge,
                      __global float *density, int cells)
{
    size_t p = get_global_id(0);
    float x = position[p] * (cells - 1);
    int cell = min((int)x, cells - 2);
    add(&density[cell], charge[p] * (cell + 1 - x));
    add(&density[cell + 1], charge[p] * (x - cell));
}
