/* README.md and every page of docs/. */
#ifndef KILN_TESTS_MANUAL_PAGES_H
#define KILN_TESTS_MANUAL_PAGES_H

#include <glib.h>

/* Their paths from the top of the source tree. */
const GPtrArray *manual_pages(void);

#endif
