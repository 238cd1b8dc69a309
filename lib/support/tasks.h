/* The runtime's threads, for work that may block: host tasks, module loads, frees and drivers'
 * completions. There are as many as there are tasks running, so no task waits for another. */
#ifndef KILN_LIB_SUPPORT_TASKS_H
#define KILN_LIB_SUPPORT_TASKS_H

#include <kiln.h>

typedef struct kiln_task {
    void (*run)(struct kiln_task *task); /* may be NULL */
    /* Follows run, and is brief: its thread already counts as free, so a task that it posts
     * stays on that thread. */
    void (*finish)(struct kiln_task *task);
    struct kiln_task *next;
    bool self_contained; /* run needs nothing of the application's, and no other task's run */
} kiln_task;

/* Makes sure that a thread exists, until the matching release. Posting then cannot fail. */
kiln_status kiln_tasks_reserve(void);
void kiln_tasks_release(void);

void kiln_tasks_post(kiln_task *task);

/* Says that the finish which this thread is running, if any, may not be brief after all. */
void kiln_tasks_may_block(void);

/* Whether a task is waiting because no thread could be started for it. */
bool kiln_tasks_are_stalled(void);
/* Tries again to start one. Failing that, a task that is waiting for others can lend its own thread
 * to those that are sure to give it back. */
void kiln_tasks_rescue(bool lend);

/* For the child of a fork, which has none of the threads. */
void kiln_tasks_reset(void);

#endif
