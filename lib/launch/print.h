/* Formats the records that a kernel's printf left in its report (common/report.h). */
#ifndef KILN_LIB_LAUNCH_PRINT_H
#define KILN_LIB_LAUNCH_PRINT_H

#include "common/bytes.h"

#include <stdbool.h>
#include <stdint.h>

/* "" if there is no such text. */
static inline const char *kiln_report_text_at(kiln_bytes texts, uint64_t offset)
{
    return offset < texts.size ? (const char *)texts.data + offset : "";
}

/* Writes to stdout, or stderr, and flushes it. Any words at all are safe to pass. False if some of
 * the text was lost for want of memory. */
bool kiln_print_records(kiln_bytes texts, const uint64_t *words, size_t count);

#endif
