#define _GNU_SOURCE
#include "libm.h"

#include <kiln.h>

#define EVALUATE(real, F, from)                                     \
    const libm_input *input = &inputs[kiln_global_id(0)];           \
    double *results = &all_results[kiln_global_id(0) * LIBM_COUNT]; \
    real x = (from).x, y = (from).y, z = (from).z, w;               \
    int n = input->n, e;                                            \
    APPROXIMATE_FUNCTIONS(AS_RESULT, F)                             \
    EXACT_FUNCTIONS(AS_RESULT, F)

KILN_KERNEL void evaluate_float(const libm_input *inputs,
                                double *all_results){EVALUATE(float, IN_FLOAT, input -> narrow)}

KILN_KERNEL void evaluate_double(const libm_input *inputs, double *all_results)
{
    EVALUATE(double, IN_DOUBLE, *input)
}
