// Imaging: rotation about the centre with bilinear sampling, in small square groups.
static float texel(__global const float *in, int x, int y, int side)
{
    return x < 0 || y < 0 || x >= side || y >= side ? 0.0f : in[y * side + x];
}

__kernel void rotate_image(__global const float *in, __global float *out, int side, float angle)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    float c = cos(angle), s = sin(angle), centre = 0.5f * side;
    float u = centre + c * (x - centre) - s * (y - centre);
    float v = centre + s * (x - centre) + c * (y - centre);
    int i = (int)floor(u), j = (int)floor(v);
    float top = mix(texel(in, i, j, side), texel(in, i + 1, j, side), u - i);
    float bottom = mix(texel(in, i, j + 1, side), texel(in, i + 1, j + 1, side), u - i);
    out[y * side + x] = mix(top, bottom, v - j);
}
