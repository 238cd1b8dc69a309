/* Kiln's own reductions do the work. A work-item takes one value, or `share` of them: the first at
 * its id times `spacing`, and the others `step` apart. */

static void TYPED(reduce)(T *result, T value, kiln_op operation)
{
    if (operation == KILN_OP_ADD)
        kiln_reduce_add(result, value);
    else if (operation == KILN_OP_MIN)
        kiln_reduce_min(result, value);
    else if (operation == KILN_OP_MAX)
        kiln_reduce_max(result, value);
#if !REAL
    else if (operation == KILN_OP_AND)
        kiln_reduce_and(result, value);
    else if (operation == KILN_OP_OR)
        kiln_reduce_or(result, value);
    else
        kiln_reduce_xor(result, value);
#endif
}

KILN_KERNEL void TYPED(kiln_reduce_one)(T *result, const T *values, kiln_op operation)
{
    TYPED(reduce)(result, values[kiln_global_id(0)], operation);
}

KILN_KERNEL void TYPED(kiln_reduce_share)(T *result, const T *values, size_t count, size_t share,
                                          size_t spacing, size_t step, kiln_op operation)
{
    for (size_t i = kiln_global_id(0) * spacing; share-- > 0 && i < count; i += step)
        TYPED(reduce)(result, values[i], operation);
}

#if REAL
KILN_KERNEL void TYPED(kiln_exact_one)(kiln_exact_sum *sum, const T *values)
{
    kiln_exact_add(sum, values[kiln_global_id(0)]);
}

KILN_KERNEL void TYPED(kiln_exact_share)(kiln_exact_sum *sum, const T *values, size_t count,
                                         size_t share, size_t spacing, size_t step)
{
    for (size_t i = kiln_global_id(0) * spacing; share-- > 0 && i < count; i += step)
        kiln_exact_add(sum, values[i]);
}

KILN_KERNEL void TYPED(kiln_exact_round)(T *result, const kiln_exact_sum *sum)
{
    *result = _Generic(*result, float: kiln_exact_float, double: kiln_exact_double)(sum);
}
#endif

#undef T
#undef SUFFIX
