// Imaging: 3 x 3 median of bytes with clamped borders, by a partial selection sort.
__kernel void median(__global const uchar *in, __global uchar *out, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    uchar v[9];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            v[j * 3 + i] = in[clamp(y + j - 1, 0, height - 1) * width +
                              clamp(x + i - 1, 0, width - 1)];
    for (int a = 0; a < 5; a++)
        for (int b = a + 1; b < 9; b++)
            if (v[b] < v[a]) {
                uchar t = v[a];
                v[a] = v[b];
                v[b] = t;
            }
    out[y * width + x] = v[4];
}
