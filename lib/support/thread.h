#ifndef KILN_LIB_SUPPORT_THREAD_H
#define KILN_LIB_SUPPORT_THREAD_H

#include <kiln.h>
#include <pthread.h>
#include <time.h>

/* Starts a detached thread that owes nothing to whichever thread happened to start it: it has a
 * large stack, the default floating-point mode and the process's CPU affinity, and it takes none
 * of the application's signals. name must be a literal of at most 15 characters. */
kiln_status kiln_thread_start(const char *name, void (*run)(void *data), void *data);

/* Whether that started the calling thread. */
bool kiln_thread_is_ours(void);

/* For locks that are held very briefly: a thread spins a little before it sleeps. */
void kiln_mutex_init_brief(pthread_mutex_t *mutex);

uint64_t kiln_now_ns(void);

/* False if the time ran out. */
bool kiln_cond_wait_for(pthread_cond_t *cond, pthread_mutex_t *mutex, uint64_t timeout_ns);

#endif
