#define _FORTIFY_SOURCE 2 /* NOLINT(bugprone-reserved-identifier) */
#include "language.h"

#include <kiln.h>

/* Work-items' results for one expression lie together. */
#define STORE(expression)                      \
    results[kiln_global_id(0)] = (expression); \
    results += kiln_global_size(0);
#define STORE_FIRST(expression, definition) STORE(expression)

KILN_KERNEL void evaluate_integers(const int64_t *inputs, int64_t *results)
{
    DECLARE_OPERANDS(inputs + 2 * kiln_global_id(0));
    INTEGER_CASES(STORE, STORE_FIRST)
}

KILN_KERNEL void evaluate_types(const int64_t *inputs, int64_t *results)
{
    DECLARE_OPERANDS(inputs + 2 * kiln_global_id(0));
    TYPE_CASES(STORE, STORE_FIRST)
}

KILN_KERNEL void evaluate_text(const int64_t *inputs, int64_t *results)
{
    DECLARE_OPERANDS(inputs + 2 * kiln_global_id(0));
    DECLARE_TEXT(kiln_global_id(0));
    TEXT_CASES(STORE, STORE_FIRST)
}
