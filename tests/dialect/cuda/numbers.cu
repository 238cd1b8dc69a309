#include "results.h"

#define ROUND(mode, r, c)                                  \
    r.add = __fadd_##mode(c.f[0], c.f[1]);                 \
    r.multiply = __fmul_##mode(c.f[0], c.f[1]);            \
    r.divide = __fdiv_##mode(c.f[0], c.f[1]);              \
    r.root = __fsqrt_##mode(c.f[0]);                       \
    r.fused = __fmaf_##mode(c.f[0], c.f[1], c.f[2]);       \
    r.narrowed = __double2float_##mode(c.d[0]);            \
    r.from_int = __int2float_##mode(c.u[0]);               \
    r.from_long = __ull2float_##mode(c.l[0]);              \
    r.add_double = __dadd_##mode(c.d[0], c.d[1]);          \
    r.multiply_double = __dmul_##mode(c.d[0], c.d[1]);     \
    r.divide_double = __ddiv_##mode(c.d[0], c.d[1]);       \
    r.root_double = __dsqrt_##mode(c.d[0]);                \
    r.to_long = __double2ll_##mode(c.d[0]);                \
    r.to_int = __float2int_##mode(c.f[0]);                 \
    r.to_unsigned = __float2uint_##mode(c.f[0])

__global__ void exact(number_result *out, const number_case *in)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    number_result &r = out[i];
    number_case c = in[i];
    ROUND(rn, r.rounded[0], c);
    ROUND(rz, r.rounded[1], c);
    ROUND(rd, r.rounded[2], c);
    ROUND(ru, r.rounded[3], c);

    unsigned a = c.u[0], b = c.u[1];
    r.popc = __popcll(c.l[0]);
    r.clz = __clz(a);
    r.ffs = __ffs(a);
    r.brev = __brev(a);
    r.permuted = __byte_perm(a, b, c.u[2]);
    r.mul24 = __mul24(a, b);
    r.mulhi = __mulhi(a, b);
    r.umulhi = __umulhi(a, b);
    r.sad = __sad(a, b, 7);
    r.rhadd = __rhadd(a, b);
    r.shifted = __funnelshift_l(a, b, c.u[2]);
    r.dot = __dp4a((int)a, (int)b, 1);
    r.third = __fns(a, b % 32, 3);
    r.high_word = __double2hiint(c.d[0]);
    r.umul64hi = __umul64hi(c.l[0], c.l[1]);
}

// p lies between 0 and 1, and x anywhere.
template <class T> __device__ void functions_of(double *out, T x, T p)
{
    T sine, cosine;
    sincospi(x, &sine, &cosine);
    T results[REAL_FUNCTIONS] = {
        sine,          cosine,    normcdf(x),           erfcx(x),         erfinv(p), erfcinv(p),
        normcdfinv(p), rsqrt(p),  rcbrt(x),             rnorm3d(x, p, p), exp(x),    std::atan(x),
        min(x, p),     __expf(-p) + __fdividef(x, 4) * __saturatef(x)};
    for (int i = 0; i < REAL_FUNCTIONS; i++)
        out[i] = results[i];
}

__global__ void inexact(double (*out)[2][REAL_FUNCTIONS], const float2 *in)
{
    float2 given = in[threadIdx.x];
    functions_of<float>(out[threadIdx.x][0], given.x, given.y);
    functions_of<double>(out[threadIdx.x][1], given.x, given.y);
}
