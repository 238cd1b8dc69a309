/* Kiln's compilers search this folder before the system's. glibc 2.36 keeps C11's CMPLX
 * macros from clang, and x + I * y is no substitute where y is infinite or a signed zero. */
#include_next <complex.h>

#if !defined(CMPLX) && !defined(__cplusplus) && __STDC_VERSION__ >= 201112L
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif
