// Imaging: luminance of packed RGB bytes.
__kernel void greyscale(__global const uchar *rgb, __global uchar *grey, int pixels)
{
    int i = get_global_id(0);
    if (i >= pixels)
        return;
    uint r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
    grey[i] = (77 * r + 150 * g + 29 * b + 128) >> 8;
}
