#include "bench/harness/reference/reference.h"

const argument *named(const problem *p, const char *name)
{
    for (size_t i = 0; i < p->argument_count; i++)
        if (g_str_equal(p->arguments[i].name, name))
            return &p->arguments[i];
    bench_fail("the reference for %s needs an argument '%s'", p->name, name);
}

const void *input(const problem *p, const char *name)
{
    return named(p, name)->initial;
}

double *output(const problem *p, const char *name)
{
    return named(p, name)->expected;
}

double real(const problem *p, const char *name)
{
    return element_load(named(p, name)->type, input(p, name), 0);
}

size_t whole(const problem *p, const char *name)
{
    return (size_t)real(p, name);
}

void reference_compute(const problem *p)
{
    const reference *lists[] = {workload_references, fields_references};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const reference *r = lists[i]; r->kernel; r++)
            if (g_str_equal(r->kernel, p->name)) {
                r->compute(p);
                return;
            }
    bench_fail("there is no reference for %s: add one beside %s", p->name, __FILE__);
}
