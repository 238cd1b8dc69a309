/* Reads the formats of printf: C's, with POSIX's numbered arguments and OpenCL's vectors. The
 * compiler learns from one which pointers are strings, and the runtime prints by it. */
#ifndef KILN_COMMON_FORMAT_H
#define KILN_COMMON_FORMAT_H

#include <stdbool.h>

enum { KILN_MAX_FIELD = 1 << 16 }; /* larger widths and precisions are cut to this */

/* Values count from 1, and a vector is one for each lane. */
typedef struct {
    int given;      /* -1 if there is none */
    unsigned value; /* the one that a star stands for, or 0 */
} kiln_field;

typedef struct {
    const char *start, *end;
    char flags[8];
    kiln_field width, precision;
    unsigned value, lanes;
    unsigned bits; /* of an integer; 64 also marks a wide character or string */
    char letter;   /* NUL if the conversion is malformed */
} kiln_conversion;

typedef struct {
    const char *rest;
    unsigned values_taken;
} kiln_format;

/* False if only plain text is left. */
bool kiln_format_next(kiln_format *format, kiln_conversion *conversion);

#endif
