/* Stands between libkiln and all that it calls, by rewriting its table of imports. So the library
 * is the one that users get, and nothing else in the process notices. */
#ifndef KILN_TESTS_FAULTS_HOOKS_H
#define KILN_TESTS_FAULTS_HOOKS_H

#include "tests/faults/ledger.h"

/* Decides whether a call that can fail does. Any thread may ask. */
typedef bool hook_judge(const call *asked, uintptr_t site);

/* Once, before Kiln has any thread. */
void hooks_install(hook_judge *judge);

#endif
