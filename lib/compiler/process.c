#include "lib/compiler/process.h"

#include "common/error.h"
#include "common/protocol.h"
#include "common/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int plan_descriptors(posix_spawn_file_actions_t *actions, int socket, int output)
{
    bool failed =
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
        posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO) ||
        posix_spawn_file_actions_adddup2(actions, socket, KILN_WORKER_SOCKET) ||
        posix_spawn_file_actions_addclosefrom_np(actions, KILN_WORKER_SOCKET + 1);
    return failed ? ENOMEM : 0;
}

/* In a group of its own, it is spared the terminal's Ctrl-C and can be killed with its children. */
static void plan_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                             POSIX_SPAWN_SETPGROUP);
}

static int spawn(const char *path, char *const *environment, int socket, kiln_process *process)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    plan_signals(&attributes);
    char *arguments[] = {(char *)path, NULL};
    int error = plan_descriptors(&actions, socket, process->output.number);
    if (!error)
        error = posix_spawn(&process->pid, path, &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int connect_and_spawn(const char *path, char *const *environment, kiln_process *process)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    kiln_descriptor theirs = kiln_descriptor_keep(ends[1]);
    process->socket = kiln_descriptor_keep(ends[0]);
    process->output = kiln_descriptor_keep(memfd_create("kiln-worker output", MFD_CLOEXEC));
    bool opened = theirs.number >= 0 && process->socket.number >= 0 &&
                  process->output.number >= 0 &&
                  fcntl(process->output.number, F_SETFL, O_APPEND) == 0;
    int error = opened ? spawn(path, environment, theirs.number, process) : errno;
    kiln_descriptor_close(&theirs);
    return error;
}

kiln_status kiln_process_start(const char *path, char *const *environment, kiln_process *process)
{
    *process = (kiln_process){.socket = KILN_NO_DESCRIPTOR, .output = KILN_NO_DESCRIPTOR};
    int error = connect_and_spawn(path, environment, process);
    if (!error)
        return KILN_OK;
    kiln_process_forget(process);
    return kiln_fail(KILN_ERROR_COMPILE, "cannot start Kiln's compiler, %s: %s%s", path,
                     strerror(error),
                     error == ENOENT ? ". Install Kiln in full, or build the program with "
                                       "kiln-cc --arch so that it needs no compiler"
                                     : "");
}

void kiln_process_forget(kiln_process *process)
{
    kiln_descriptor_close(&process->socket);
    kiln_descriptor_close(&process->output);
    process->pid = 0;
}

/* False if the application has reaped it, when the id may already be another process's. */
static bool kill_and_reap(pid_t pid, siginfo_t *info)
{
    if (waitid(P_PID, pid, info, WEXITED | WNOHANG | WNOWAIT) != 0)
        return false;
    kill(-pid, SIGKILL);
    while (waitid(P_PID, pid, info, WEXITED) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static void describe_cause(const siginfo_t *info, kiln_process_end *end)
{
    if (!info)
        KILN_FORMAT(end->cause, "crashed or was killed");
    else if (info->si_code == CLD_EXITED)
        KILN_FORMAT(end->cause, "exited with status %d", info->si_status);
    else
        KILN_FORMAT(end->cause, "died of signal %d (%s)", info->si_status,
                    strsignal(info->si_status));
}

static void read_last_output(int output, kiln_process_end *end)
{
    off_t room = sizeof end->output - 1;
    off_t size = lseek(output, 0, SEEK_END);
    ssize_t length = pread(output, end->output, room, size > room ? size - room : 0);
    while (length > 0 && isspace((unsigned char)end->output[length - 1]))
        length--;
    end->output[length > 0 ? length : 0] = '\0';
}

void kiln_process_stop(kiln_process *process, kiln_process_end *end)
{
    siginfo_t info = {0};
    bool reaped = kill_and_reap(process->pid, &info);
    if (end) {
        describe_cause(reaped ? &info : NULL, end);
        read_last_output(process->output.number, end);
    }
    kiln_process_forget(process);
}

bool kiln_process_reuse(const kiln_process *process)
{
    if (!kiln_descriptor_is_ours(&process->socket) || !kiln_descriptor_is_ours(&process->output))
        return false;
    while (ftruncate(process->output.number, 0) != 0 && errno == EINTR)
        continue;
    return true;
}

typedef struct {
    char text[256];
} proc_file;

/* Empty if the process is gone. */
static proc_file read_proc(long pid, const char *name)
{
    proc_file file = {0};
    char path[64];
    KILN_FORMAT(path, "/proc/%ld/task/%ld/%s", pid, pid, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return file;
    if (read(descriptor, file.text, sizeof file.text - 1) < 0)
        file.text[0] = '\0';
    close(descriptor);
    return file;
}

static uint64_t resident_bytes(long pid)
{
    proc_file pages = read_proc(pid, "statm");
    const char *second_number = pages.text + strcspn(pages.text, " ");
    return strtoull(second_number, NULL, 10) * (uint64_t)getpagesize();
}

/* Its output and clang's go to files in memory, which have no name and are in no resident set. */
static uint64_t unnamed_file_bytes(long pid)
{
    char path[64];
    KILN_FORMAT(path, "/proc/%ld/fd", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    uint64_t bytes = 0;
    int descriptor = dirfd(folder);
    for (const struct dirent *item; descriptor >= 0 && (item = readdir(folder));) {
        struct stat info;
        if (fstatat(descriptor, item->d_name, &info, 0) == 0 && S_ISREG(info.st_mode) &&
            info.st_nlink == 0)
            bytes += (uint64_t)info.st_size;
    }
    closedir(folder);
    return bytes;
}

uint64_t kiln_process_resident_bytes(const kiln_process *process)
{
    uint64_t bytes = resident_bytes(process->pid) + unnamed_file_bytes(process->pid);
    proc_file children = read_proc(process->pid, "children");
    char *rest = children.text;
    for (long child; (child = strtol(rest, &rest, 10)) > 0;)
        bytes += resident_bytes(child);
    return bytes;
}
