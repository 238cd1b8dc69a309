/* What libkiln holds: memory, files and drivers' objects, each with the place that asked for it. */
#ifndef KILN_TESTS_FAULTS_LEDGER_H
#define KILN_TESTS_FAULTS_LEDGER_H

#include "tests/faults/calls.h"

#include <stddef.h>

/* Places in libkiln's code, as offsets. */
typedef struct {
    size_t count;
    uintptr_t items[256];
} sites;

bool sites_hold(const sites *all, uintptr_t site);
void sites_add(sites *all, uintptr_t site);

void ledger_add(const call *from, uintptr_t resource, uintptr_t site);
/* Ignores what the C library gave by other means. */
void ledger_remove(call_kind kind, uintptr_t resource);
/* Mappings are cut up and given back in pieces, so only their sum is kept. */
void ledger_add_pages(long count, uintptr_t site);

/* Counts what is held, but for what was asked for at these places. Adds its places to held. */
size_t ledger_count(const sites *excused, sites *held);

#endif
