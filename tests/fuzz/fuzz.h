/* Each target gives any bytes to one of Kiln's parsers, and checks what must hold of the result.
 * libfuzzer.c runs them for scripts/fuzz, and seeded.c runs a few thousand inputs in the suite. */
#ifndef KILN_TESTS_FUZZ_FUZZ_H
#define KILN_TESTS_FUZZ_FUZZ_H

#include "common/bytes.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;
    /* Whether the parser accepted the input. It aborts on a fault, and may write files in the
     * current folder. */
    bool (*run)(kiln_bytes input);
    /* Adds, as GBytes, inputs that it accepts. */
    void (*seed)(GPtrArray *seeds);
} fuzz_target;

/* Ends with NULL. */
extern const fuzz_target *const fuzz_targets[];

extern const fuzz_target fuzz_archs, fuzz_selector, fuzz_setting, fuzz_options, fuzz_command_line,
    fuzz_mangled_name;
extern const fuzz_target fuzz_job, fuzz_reply, fuzz_entry, fuzz_bundle, fuzz_print;

#endif
