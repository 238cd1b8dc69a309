/* What a kernel's machine code costs, as far as that can be told without a GPU. */
#ifndef KILN_BENCH_GPU_FIGURES_H
#define KILN_BENCH_GPU_FIGURES_H

typedef struct {
    unsigned registers; /* AMD: vector registers */
    unsigned spill_bytes;
    unsigned instructions;
} figures;

/* Runs a program to its end, and gives its output and then its errors. Free with g_free. */
char *run_tool(const char *const *argv);
#define RUN_TOOL(...) run_tool((const char *const[]){__VA_ARGS__, NULL})

/* Assembles one kernel of a PTX file with ptxas, into a file beside it. */
figures figures_of_ptx(const char *path, const char *arch, const char *kernel);
/* Reads AMD assembly that holds one kernel. */
figures figures_of_amd_assembly(const char *text);

#endif
