/* Formatting whose failure is simple to test for. */
#ifndef KILN_COMMON_TEXT_H
#define KILN_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* From malloc, or NULL. */
__attribute__((format(printf, 1, 2))) char *kiln_text_new(const char *format, ...);

/* False, with errno set, if the text was cut short. */
__attribute__((format(printf, 3, 4))) bool kiln_text_format(char *to, size_t capacity,
                                                            const char *format, ...);
#define KILN_FORMAT(array, ...) kiln_text_format(array, sizeof(array), __VA_ARGS__)

#endif
