/* Reads one item of a list. */
#ifndef KILN_ARCH_ITEM_H
#define KILN_ARCH_ITEM_H

#include "arch/text.h"

/* The row with this name in any letter case, or NULL. */
const kiln_processor *kiln_processor_named(span name);

/* Appends the architectures that a bare item names, unless they are listed already. */
bool kiln_arch_read_item(span item, kiln_arch_list *list, kiln_arch_error *error);

#endif
