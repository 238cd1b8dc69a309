/* How a kernel tells the runtime what it printed, and which assertion failed.
 *
 * A kernel with KILN_USES_REPORT has one more parameter than its info counts: a pointer to a
 * kiln_report, in the last bytes of its argument block. The runtime zeroes the report before the
 * launch and reads it afterwards. Constant text stays on the host, in the info's texts, and the
 * kernel names a piece of it by its offset there. */
#ifndef KILN_COMMON_REPORT_H
#define KILN_COMMON_REPORT_H

#include <stdint.h>

enum { KILN_PRINT_WORDS = 1 << 19 };

typedef struct {
    uint64_t failures;  /* work-items that failed an assertion; the first fills in the next two */
    uint64_t assertion; /* a text */
    uint64_t item[3];   /* its global id */
    uint64_t wanted;    /* words that the calls of printf asked for */
    uint64_t kept;      /* words written, if wanted exceeds KILN_PRINT_WORDS */
    uint64_t records[]; /* only with KILN_USES_PRINT */
} kiln_report;

/* A call's record starts with a text, its signature, which has one of these letters for each value
 * that follows. The first value is the format. A vector is a value for each lane. */
enum {
    KILN_PRINT_INTEGER = 'i',
    KILN_PRINT_FLOAT = 'f', /* its bits, so that printing needs no double */
    KILN_PRINT_DOUBLE = 'd',
    KILN_PRINT_POINTER = 'p',
    KILN_PRINT_TEXT = 't',
    /* A count of bytes, or all ones for NULL. The bytes follow at once, padded to a word. */
    KILN_PRINT_STRING = 's',
    KILN_PRINT_WIDE_STRING = 'w',
    KILN_PRINT_TO_STDERR = '!', /* may start a signature, and has no value */
};

#endif
