#include "lib/compiler/turn.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The holder may be stopped in a debugger, so the wait is a poll that ends. */
enum { POLL_NS = 2000000, PATIENCE_POLLS = 5000 };

static bool is_taken(int file, int operation)
{
    return flock(file, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* Unlocks first, because the child of a fork may hold the descriptor too. */
static void unlock(int file)
{
    flock(file, LOCK_UN);
    close(file);
}

bool kiln_turn_begin(kiln_turn *turn, const char *entry)
{
    turn->held = false;
    if (!KILN_FORMAT(turn->path, "%s.lock", entry))
        return false;
    turn->file =
        open(turn->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    if (turn->file < 0)
        return false;
    turn->held = !is_taken(turn->file, LOCK_EX);
    if (!turn->held) {
        for (int polls = 0; polls < PATIENCE_POLLS && is_taken(turn->file, LOCK_SH); polls++)
            nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
        unlock(turn->file);
    }
    /* Even with the turn: another may have come and gone since the miss. */
    return !turn->held || access(entry, F_OK) == 0;
}

void kiln_turn_end(kiln_turn *turn)
{
    if (!turn->held)
        return;
    unlink(turn->path);
    unlock(turn->file);
}
