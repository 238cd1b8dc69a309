/* The rules for a kernel dispatch packet. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_DISPATCHES_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_DISPATCHES_H

#include "tests/doubles/hsa/runtime/loader.h"

/* Gives the error that the card would report. What it would not notice is a broken rule.
 * The kernel is NULL if the packet names none. */
hsa_status_t dispatch_check(const hsa_kernel_dispatch_packet_t *packet, const loaded_symbol *kernel,
                            const fake_agent *card);

/* What the kernel's arguments hold now, or NULL if it has none. */
GBytes *dispatch_read_arguments(const hsa_kernel_dispatch_packet_t *packet,
                                const loaded_symbol *kernel);

#endif
