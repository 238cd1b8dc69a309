/* A kernel of the workload with its launch, its inputs and the results it should give.
 * bench/workload/manifest.txt explains the format. The benchmark and the tests share this. */
#ifndef KILN_BENCH_HARNESS_PROBLEM_H
#define KILN_BENCH_HARNESS_PROBLEM_H

#include <glib.h>
#include <kiln.h>

/* Ends the process or the test with a message. Each program defines it. */
__attribute__((format(printf, 1, 2))) _Noreturn void bench_fail(const char *format, ...);

typedef enum { TYPE_U8, TYPE_I32, TYPE_U32, TYPE_F32, TYPE_F64 } element_type;
typedef enum { ROLE_IN, ROLE_OUT, ROLE_INOUT, ROLE_LOCAL, ROLE_VALUE } argument_role;

typedef struct {
    const char *name;
    int parameter_count;
    /* previous is the element before, for running totals. */
    double (*element)(const double *parameters, uint64_t index, double previous);
} fill_rule;

typedef struct {
    char *name;
    argument_role role;
    element_type type;
    size_t count;
    const fill_rule *fill; /* a value has the rule "constant" */
    double parameters[4];
    void *initial;    /* once prepared; NULL for local memory */
    double *expected; /* once prepared; for out and inout only */
} argument;

enum { MAX_ARGUMENTS = 16 };

typedef struct {
    char *name;
    char *source;
    kiln_language language; /* of the source, if that is not OpenCL C; for Kiln alone */
    GBytes *ir;             /* in place of the source, for Kiln alone */
    kiln_range global, local;
    double tolerance;
    size_t operations, divisions; /* roughly, or 0 */
    argument arguments[MAX_ARGUMENTS];
    size_t argument_count;
} problem;

/* An array of problems. Beside the manifest lies NAME.cl for each, or else its IR as NAME.bc. */
GPtrArray *manifest_read(const char *path);
bool manifest_has(const GPtrArray *problems, const char *name);

const fill_rule *fill_rule_find(const char *name);

size_t argument_bytes(const argument *arg);
double element_load(element_type type, const void *data, size_t index);

/* Fills the inputs and computes the expected results, which takes time and memory. */
void problem_prepare(problem *p);
void problem_unprepare(problem *p);
void problem_free(problem *p);

/* sum|got - expected| / sum|expected|; infinite if that is not a number. */
double output_error(const argument *output, const void *got);

/* Computes every expected result in plain host C. */
void reference_compute(const problem *p);

#endif
