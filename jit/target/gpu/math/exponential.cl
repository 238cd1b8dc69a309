/* exp, log and rsqrt in float: without libclc's tables and divisions, and with subnormals. */

/* Adding this rounds a small float to an integer, and leaves that in the low bits. */
#define ROUNDER 0x1.8p23f

/* 2^(x (high + low)). The integer part stays out of the hardware's hands, which would flush it. */
static float scaled_exp2(float x, float high, float low)
{
    float biased = clamp(x * high, -126.0f, 126.0f) + (ROUNDER + 127);
    float whole = biased - (ROUNDER + 127);
    float rest = fma(x, high, -whole);
    if (low != 0)
        rest = fma(x, low, rest);
    return hardware_exp2(rest) * as_float(as_uint(biased) << 23);
}

FLOAT(exp, float x)
{
    return scaled_exp2(x, 0x1.715476p0f, 0x1.4ae0cp-26f);
}

FLOAT(exp2, float x)
{
    return scaled_exp2(x, 1, 0);
}

/* x = 2^e (1 + f), with f in [-1/3, 1/3]. The polynomial interpolates (log(1 + f) - f) / f^2. */
FLOAT(log, float x)
{
    bool tiny = x < FLT_MIN;
    float normal = tiny ? x * 0x1p23f : x;
    uint exponent = (as_uint(normal) - as_uint(2.0f / 3)) & 0xff800000;
    float e = fma(as_int(exponent), 0x1p-23f, tiny ? -23.0f : 0.0f);
    float f = as_float(as_uint(normal) - exponent) - 1;

    float p = fma(f, -0.124222003f, 0.13748309f);
    p = fma(f, p, -0.122887217f);
    p = fma(f, p, 0.140558124f);
    p = fma(f, p, -0.166733161f);
    p = fma(f, p, 0.200072333f);
    p = fma(f, p, -0.249999449f);
    p = fma(f, p, 0.333332717f);
    p = fma(f, p, -0.5f);
    float result = fma(e, M_LN2_F, fma(f * p, f, f));
    /* The hardware knows what to give for zero, infinity, NaN and negative numbers. */
    return x > 0 && x < INFINITY ? result : hardware_log2(normal);
}

FLOAT(rsqrt, float x)
{
    bool tiny = x < FLT_MIN;
    float root = hardware_rsqrt(tiny ? x * 0x1p24f : x);
    return tiny ? root * 0x1p12f : root;
}

FAST(exp, float x)
{
    return hardware_exp2(x * M_LOG2E_F);
}

FAST(exp2, float x)
{
    return hardware_exp2(x);
}

FAST(log, float x)
{
    return hardware_log2(x) * M_LN2_F;
}

FAST(log2, float x)
{
    return hardware_log2(x);
}

FAST(rsqrt, float x)
{
    return hardware_rsqrt(x);
}
