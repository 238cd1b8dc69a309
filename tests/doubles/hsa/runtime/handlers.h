/* The runtime's one thread for asynchronous handlers, fault callbacks and growing scratch. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_HANDLERS_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_HANDLERS_H

#include "tests/doubles/hsa/runtime/agents.h"

/* Neither of these holds the lock. */
void handlers_start(void);
void handlers_stop(void);

/* The rest need it. */

/* Has that thread call the function soon, without the lock. */
void handlers_post(void (*function)(void *data), void *data);
/* Withdraws the calls with this data, and waits for one that has begun. */
void handlers_withdraw(void *data);
/* As in ROCm, only a process's first page fault is delivered. */
void handlers_report_page_fault(const fake_agent *card, uint64_t address);
/* A broken rule on that thread, which the work waited for may need. */
void handlers_forbid_blocking(const char *what);

#endif
