/* Complex numbers, as pairs of reals. */
#pragma once

#include "vector_functions.h"

#define __KILN_COMPLEX(Complex, T, f)                              \
    typedef T##2 Complex;                                          \
    __KILN_BOTH Complex make_##Complex(T real, T imaginary)        \
    {                                                              \
        return {real, imaginary};                                  \
    }                                                              \
    __KILN_BOTH T cuCreal##f(Complex a)                            \
    {                                                              \
        return a.x;                                                \
    }                                                              \
    __KILN_BOTH T cuCimag##f(Complex a)                            \
    {                                                              \
        return a.y;                                                \
    }                                                              \
    __KILN_BOTH T cuCabs##f(Complex a)                             \
    {                                                              \
        return hypot(a.x, a.y);                                    \
    }                                                              \
    __KILN_BOTH Complex cuConj##f(Complex a)                       \
    {                                                              \
        return {a.x, -a.y};                                        \
    }                                                              \
    __KILN_BOTH Complex cuCadd##f(Complex a, Complex b)            \
    {                                                              \
        return {a.x + b.x, a.y + b.y};                             \
    }                                                              \
    __KILN_BOTH Complex cuCsub##f(Complex a, Complex b)            \
    {                                                              \
        return {a.x - b.x, a.y - b.y};                             \
    }                                                              \
    __KILN_BOTH Complex cuCmul##f(Complex a, Complex b)            \
    {                                                              \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};     \
    }                                                              \
    __KILN_BOTH Complex cuCfma##f(Complex a, Complex b, Complex c) \
    {                                                              \
        return cuCadd##f(cuCmul##f(a, b), c);                      \
    }                                                              \
    __KILN_BOTH Complex cuCdiv##f(Complex a, Complex b)            \
    {                                                              \
        T scale = fmax(fabs(b.x), fabs(b.y));                      \
        Complex unit = {b.x / scale, -b.y / scale};                \
        Complex top = cuCmul##f({a.x / scale, a.y / scale}, unit); \
        T bottom = unit.x * unit.x + unit.y * unit.y;              \
        return {top.x / bottom, top.y / bottom};                   \
    }
__KILN_COMPLEX(cuFloatComplex, float, f)
__KILN_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
#define make_cuComplex make_cuFloatComplex

__KILN_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a)
{
    return {a.x, a.y};
}

__KILN_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a)
{
    return {(float)a.x, (float)a.y};
}
