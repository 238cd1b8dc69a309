// Signals: one radix-2 Stockham pass, from transforms of length span to twice that.
__kernel void fft_pass(__global const float2 *in, __global float2 *out, int span)
{
    int i = get_global_id(0);
    int k = i & (span - 1);
    float2 a = in[i], b = in[i + get_global_size(0)];
    float c, s = sincos(-M_PI_F * k / span, &c);
    float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    out[2 * i - k] = a + turned;
    out[2 * i - k + span] = a - turned;
}
