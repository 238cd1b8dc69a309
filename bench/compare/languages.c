#include "bench/compare/languages.h"

static char *rewrite(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* Macros do all but local arrays and vector literals. */
void translate_to_c(problem *p)
{
    g_autofree char *with_arrays = rewrite(p->source, "^    __local ", "    KILN_LOCAL ");
    g_autofree char *code = rewrite(with_arrays, "\\(float4\\)\\((.*)\\);", "(float4){\\1};");
    p->source = g_strconcat("#include \"" BENCH_FOLDER "/workload/as_c.h\"\n", code, NULL);
    p->language = KILN_LANGUAGE_C;
}

/* The size of extern __shared__ memory follows the kernel's own arguments. */
void translate_to_cuda(problem *p)
{
    p->source = "#include \"" BENCH_FOLDER "/gpu/workload.cu\"\n";
    p->language = KILN_LANGUAGE_CUDA;
    for (argument *arg = p->arguments; arg + 1 < p->arguments + p->argument_count; arg++)
        if (arg->role == ROLE_LOCAL) {
            argument local = *arg;
            arg[0] = arg[1];
            arg[1] = local;
        }
}
