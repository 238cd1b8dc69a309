/* sin, cos and tan. libclc runs the reduction for huge arguments on every call; these branch.
 * Each finds x = quadrant pi/2 + r with |r| <= pi/4, then the sine and cosine of r together. */

/* Turns (sin r, cos r) by that many right angles. */
#define TURN(type, sine, cosine, quadrant)                              \
    (type)((quadrant) & 2 ? -((quadrant) & 1 ? (cosine) : (sine))       \
                          : ((quadrant) & 1 ? (cosine) : (sine)),       \
           ((quadrant) + 1) & 2 ? -((quadrant) & 1 ? (sine) : (cosine)) \
                                : ((quadrant) & 1 ? (sine) : (cosine)))

static __constant uint two_over_pi[] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                        0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};

/* Payne and Hanek: only 96 bits of 2/pi matter. Those above them add whole turns. */
static float reduce_huge(float x, uint *quadrant)
{
    uint first_bit = (as_uint(x) >> 23 & 0xff) - 120;
    __constant uint *words = two_over_pi + first_bit / 32;
    ulong mantissa = (as_uint(x) & 0x7fffff) | 0x800000;
    ulong part[3];
    for (int i = 0; i < 3; i++)
        part[i] = mantissa * (uint)(upsample(words[i], words[i + 1]) << first_bit % 32 >> 32);
    ulong turns = (part[0] << 32) + part[1] + (part[2] >> 32);
    if (x < 0)
        turns = -turns;
    *quadrant = (turns + (1UL << 61)) >> 62;
    return fma(as_long(turns << 2), M_PI_2_F * 0x1p-64f, x * 0); /* NaN for an infinity */
}

__attribute__((const, noinline)) static float2 sincos_float(float x)
{
    float biased = fma(x, M_2_PI_F, ROUNDER);
    float n = biased - ROUNDER;
    uint quadrant = as_uint(biased);
    float r = fma(n, -0x1.921fb4p0f, x);
    r = fma(n, -0x1.4442d0p-24f, r);
    r = fma(n, -0x1.84698ap-48f, r);
    if (__builtin_expect(fabs(x) > 0x1p16f, 0))
        r = reduce_huge(x, &quadrant);

    float s = r * r;
    float sine = fma(s, fma(s, -0.00019582524f, 0.00833272282f), -0.166666642f);
    float cosine = fma(s, fma(s, 2.45425636e-05f, -0.0013888278f), 0.0416666642f);
    sine = fma(fma(r, s, 0.0f), sine, r); /* this way, -0 stays -0 */
    cosine = fma(s, fma(s, cosine, -0.5f), 1.0f);
    return TURN(float2, sine, cosine, quadrant);
}

__attribute__((const, noinline)) static double2 sincos_double(double x)
{
    if (__builtin_expect(fabs(x) > 0x1p30, 0)) {
        double cosine;
        double sine = sincos(x, &cosine);
        return (double2)(sine, cosine);
    }
    double biased = fma(x, M_2_PI, 0x1.8p52);
    double n = biased - 0x1.8p52;
    uint quadrant = as_ulong(biased);
    double r = fma(n, -0x1.921fb54442d18p0, x);
    r = fma(n, -0x1.1a62633145c06p-54, r);
    r = fma(n, -0x1.c1cd129024e09p-107, r);

    /* Taylor's series, to the 17th power. */
    double s = r * r;
    double sine = 0;
    double cosine = 0;
    double factorial = 355687428096000;
#pragma unroll
    for (int power = 17; power > 1; power -= 2) {
        double sign = power & 2 ? -1 : 1;
        sine = power == 17 ? sign / factorial : fma(s, sine, sign / factorial);
        factorial /= power;
        cosine = power == 17 ? sign / factorial : fma(s, cosine, sign / factorial);
        factorial /= power - 1;
    }
    sine = fma(fma(r, s, 0.0), sine, r);
    cosine = fma(s, cosine, 1.0);
    return TURN(double2, sine, cosine, quadrant);
}

FLOAT(sin, float x)
{
    return sincos_float(x).x;
}

FLOAT(cos, float x)
{
    return sincos_float(x).y;
}

FLOAT(tan, float x)
{
    float2 both = sincos_float(x);
    return both.x / both.y;
}

DOUBLE(sin, double x)
{
    return sincos_double(x).x;
}

DOUBLE(cos, double x)
{
    return sincos_double(x).y;
}

DOUBLE(tan, double x)
{
    double2 both = sincos_double(x);
    return both.x / both.y;
}

FAST(sin, float x)
{
    return hardware_sin(x);
}

FAST(cos, float x)
{
    return hardware_cos(x);
}
