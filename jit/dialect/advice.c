/* What to use in place of the functions of C's library that kernels most often reach for. */
#include "jit/dialect/rules.h"

static const struct {
    const char *names, *advice;
} table[] = {
    {"malloc calloc realloc free aligned_alloc posix_memalign strdup",
     "A kernel has no heap: use an array of fixed size, or pass memory from kiln_malloc_device"},
    {"abort exit _Exit quick_exit __assert_perror_fail",
     "A kernel cannot end the program: use assert, which fails the launch"},
    {"fopen fopen64 fclose fread fwrite fprintf __fprintf_chk fputs fputc putc fgets fflush",
     "A kernel has no files: it can only print, by a call that names stdout or stderr"},
    {"sprintf snprintf __sprintf_chk __snprintf_chk vprintf vfprintf vsnprintf",
     "Only the host formats text: call printf itself"},
    {"rand random drand48 lrand48 srand",
     "Its state is the host's: give each work-item a generator, seeded from its id"},
    {"__errno_location", "That is errno, which kernels lack: test the result with isnan or isinf"},
    {"fegetround fesetround feclearexcept fetestexcept feraiseexcept",
     "A kernel always rounds to nearest, and raises no exception"},
};

const char *kiln_rules_advice(const char *function)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_auto(GStrv) names = g_strsplit(table[i].names, " ", -1);
        if (g_strv_contains((const char *const *)names, function))
            return table[i].advice;
    }
    return "Besides the built-ins, libm, printf, assert and C's plain functions of text and "
           "memory, it may call only what its own file defines, or a KILN_EXTERNAL function that "
           "is linked with it";
}
