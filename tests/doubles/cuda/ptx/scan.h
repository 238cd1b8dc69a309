/* Splits PTX into tokens: words, strings and single marks. An error jumps out of the parser. */
#ifndef KILN_TESTS_DOUBLES_CUDA_PTX_SCAN_H
#define KILN_TESTS_DOUBLES_CUDA_PTX_SCAN_H

#include "tests/doubles/cuda/ptx/code.h"

#include <setjmp.h>

typedef struct {
    const char *token; /* "" at the end. Tokens last as long as `words`. */
    const char *rest;
    unsigned line;
    GStringChunk *words;
    char *error;
    jmp_buf on_error;
} scanner;

__attribute__((format(printf, 2, 3))) _Noreturn void scan_fail(scanner *in, const char *format,
                                                               ...);
/* Gives the token, and moves on. */
const char *scan_take(scanner *in);
bool scan_is(const scanner *in, const char *token);
bool scan_accept(scanner *in, const char *token);
void scan_expect(scanner *in, const char *token);
void scan_skip_line(scanner *in);
void scan_skip_past(scanner *in, const char *token);

const char *scan_name(scanner *in);
bool scan_is_number(const scanner *in);
uint64_t scan_integer(scanner *in);
/* The bits of a literal: a real one is converted to the type, if that is real too. */
uint64_t scan_literal(scanner *in, ptx_type type);
/* The likes of "+8" and "+-8", or 0 if there is none. */
int64_t scan_offset(scanner *in);

#endif
