// Lattice methods: Conway's game on a torus of bytes, over a flat range.
__kernel void life(__global const uchar *in, __global uchar *out, uint width, uint height)
{
    uint cell = get_global_id(0);
    uint x = cell % width, y = cell / width;
    uint left = (x + width - 1) % width, right = (x + 1) % width;
    uint up = (y + height - 1) % height * width, down = (y + 1) % height * width, row = y * width;
    int around = in[up + left] + in[up + x] + in[up + right] + in[row + left] + in[row + right] +
                 in[down + left] + in[down + x] + in[down + right];
    out[cell] = around == 3 || (around == 2 && in[cell]);
}
