/* gcc 12's ASan leaves a fork's child whichever of its allocator's locks another thread held, and
 * a thread takes those as it starts. So under ASan a test forks once its other threads sleep. */
#include "tests/support/support.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
static unsigned count_threads_awake(void)
{
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    unsigned awake = 0;
    for (const char *thread; (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_strdup_printf("/proc/self/task/%s/status", thread);
        g_autofree char *status = NULL;
        awake += g_file_get_contents(path, &status, NULL, NULL) && !strstr(status, "State:\tS");
    }
    return awake;
}
#endif

pid_t test_fork(void)
{
#ifdef __SANITIZE_ADDRESS__
    /* A thread that runs an endless kernel never sleeps, but nor does it allocate. */
    for (int waits = 0; waits < 100 && count_threads_awake() > 1; waits++)
        g_usleep(5000);
#endif
    return fork();
}
