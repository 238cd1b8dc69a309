#include "complex_math.h"

#include <kiln.h>
#include <tgmath.h>

/* <tgmath.h> picks each function from its argument's type. */
#define GENERIC(name) GENERIC_##name
#define GENERIC_cabs fabs
#define GENERIC_carg carg
#define GENERIC_conj conj
#define GENERIC_cproj cproj
#define GENERIC_cexp exp
#define GENERIC_clog log
#define GENERIC_cpow pow
#define GENERIC_csqrt sqrt
#define GENERIC_csin sin
#define GENERIC_ccos cos
#define GENERIC_ctan tan
#define GENERIC_csinh sinh
#define GENERIC_ccosh cosh
#define GENERIC_ctanh tanh
#define GENERIC_casin asin
#define GENERIC_cacos acos
#define GENERIC_catan atan
#define GENERIC_casinh asinh
#define GENERIC_cacosh acosh
#define GENERIC_catanh atanh

KILN_KERNEL void evaluate_float_complex(const float complex *inputs, float complex *all_results)
{
    size_t i = kiln_global_id(0);
    float complex z = inputs[2 * i], w = inputs[2 * i + 1];
    float complex *results = &all_results[i * COMPLEX_COUNT];
    z = CMPLXF(crealf(z), cimagf(z));
    COMPLEX_FUNCTIONS(AS_COMPLEX_RESULT, GENERIC)
}

KILN_KERNEL void evaluate_double_complex(const double complex *inputs, double complex *all_results)
{
    size_t i = kiln_global_id(0);
    double complex z = inputs[2 * i], w = inputs[2 * i + 1];
    double complex *results = &all_results[i * COMPLEX_COUNT];
    z = CMPLX(creal(z), cimag(z));
    COMPLEX_FUNCTIONS(AS_COMPLEX_RESULT, )
}
