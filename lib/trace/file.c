#include "lib/trace/file.h"

#include "lib/compiler/descriptor.h"
#include "lib/compiler/files.h"
#include "lib/support/base.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each write replaces the tail with more events and another tail. */
#define HEAD "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["
#define TAIL "\n]}\n"

enum {
    MAX_TEXT_BYTES = 4096,
    MAX_EVENT_BYTES = 16 * MAX_TEXT_BYTES, /* two texts, with six characters for each byte */
    BUFFER_BYTES = 2 * MAX_EVENT_BYTES,
};

/* Bytes of the file, as locks between processes. */
enum { LOCK_IN_USE, LOCK_WRITING };

struct kiln_trace {
    kiln_trace *next;
    char path[PATH_MAX + 1];
    kiln_descriptor file;
    pid_t process;

    pthread_mutex_t lock;
    bool stopped;
    int error; /* that stopped it, until it is reported */
    size_t used;
    char buffer[BUFFER_BYTES]; /* events, each after a comma */
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static kiln_trace *traces;
static kiln_trace *volatile inherited; /* kept within a leak checker's reach */

/* ---- The file */

/* False only if another holds it. On a file system with no locks, one process can still trace. */
static bool set_lock(const kiln_trace *trace, int command, short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    while (fcntl(trace->file.number, command, &range) != 0)
        if (errno != EINTR)
            return errno != EAGAIN && errno != EACCES;
    return true;
}

static bool write_at(const kiln_trace *trace, const char *text, size_t bytes, off_t offset)
{
    if (!kiln_file_may_reach((uint64_t)offset + bytes))
        return false;
    while (bytes > 0) {
        ssize_t written = pwrite(trace->file.number, text, bytes, offset);
        if (written < 0)
            return false;
        text += written;
        offset += written;
        bytes -= (size_t)written;
    }
    return true;
}

static void put(kiln_trace *trace, const char *text)
{
    trace->used = (size_t)(stpcpy(trace->buffer + trace->used, text) - trace->buffer);
}

/* Gives an errno. If the disk is full, the file keeps the events that it had. */
static int append_buffer(kiln_trace *trace)
{
    off_t size = lseek(trace->file.number, 0, SEEK_END);
    if (size < 0)
        return errno;
    bool first = size <= (off_t)strlen(HEAD TAIL);
    off_t end = first ? (off_t)strlen(HEAD) : size - (off_t)strlen(TAIL);
    put(trace, TAIL);
    if ((!first || write_at(trace, HEAD, strlen(HEAD), 0)) &&
        write_at(trace, trace->buffer + first, trace->used - first, end))
        return 0;
    int error = errno;
    if (ftruncate(trace->file.number, end) == 0)
        write_at(trace, TAIL, strlen(TAIL), end);
    return error;
}

static void open_file(kiln_trace *trace)
{
    trace->file = kiln_descriptor_keep(
        open(trace->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666));
}

static void reopen_if_closed(kiln_trace *trace)
{
    if (kiln_descriptor_is_ours(&trace->file))
        return;
    open_file(trace);
    trace->stopped = trace->file.number < 0;
    if (trace->stopped)
        trace->error = errno;
    else
        set_lock(trace, F_OFD_SETLKW, F_RDLCK, LOCK_IN_USE);
}

static void write_out(kiln_trace *trace)
{
    if (trace->used > 0 && !trace->stopped)
        reopen_if_closed(trace);
    if (trace->used > 0 && !trace->stopped) {
        set_lock(trace, F_OFD_SETLKW, F_WRLCK, LOCK_WRITING);
        trace->error = append_buffer(trace);
        trace->stopped = trace->error != 0;
        set_lock(trace, F_OFD_SETLK, F_UNLCK, LOCK_WRITING);
    }
    trace->used = 0;
}

kiln_status kiln_trace_flush(kiln_trace *trace)
{
    pthread_mutex_lock(&trace->lock);
    write_out(trace);
    int error = trace->error;
    trace->error = 0;
    pthread_mutex_unlock(&trace->lock);
    if (error)
        return kiln_invalid("the trace in %s ends early: %s", trace->path, strerror(error));
    return KILN_OK;
}

/* Runs after the application's exit handlers. Threads that outlive it must not start a write that
 * the end of the process would cut short. */
__attribute__((destructor)) static void finish_all(void)
{
    pthread_mutex_lock(&list_lock);
    for (kiln_trace *trace = traces; trace; trace = trace->next) {
        pthread_mutex_lock(&trace->lock);
        write_out(trace);
        trace->stopped = true;
        pthread_mutex_unlock(&trace->lock);
    }
    pthread_mutex_unlock(&list_lock);
}

void kiln_traces_reset(void)
{
    list_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    inherited = traces;
    traces = NULL;
}

/* ---- Events */

/* The length of the UTF-8 character here, or 0 if there is none: RFC 3629, section 4. */
static size_t character_bytes(const unsigned char *text)
{
    unsigned lead = text[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    size_t bytes = 2 + (size_t)(lead >= 0xe0) + (lead >= 0xf0);
    for (size_t i = 1; i < bytes; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    bool overlong = (lead == 0xe0 && text[1] < 0xa0) || (lead == 0xf0 && text[1] < 0x90);
    bool no_character = (lead == 0xed && text[1] >= 0xa0) || (lead == 0xf4 && text[1] >= 0x90);
    return overlong || no_character ? 0 : bytes;
}

static void put_string(kiln_trace *trace, const char *text)
{
    put(trace, "\"");
    for (size_t i = 0, bytes; text[i] && i < MAX_TEXT_BYTES; i += kiln_max(bytes, 1)) {
        const unsigned char *at = (const unsigned char *)text + i;
        char piece[8] = "";
        bytes = character_bytes(at);
        if (bytes == 0 || *at < ' ' || *at == '"' || *at == '\\')
            (void)snprintf(piece, sizeof piece, "\\u%04x", bytes ? *at : 0xfffd);
        else
            memcpy(piece, at, bytes);
        put(trace, piece);
    }
    put(trace, "\"");
}

void kiln_trace_add(kiln_trace *trace, const char *name, const char *fields, const char *key,
                    const char *text)
{
    char opening[48];
    (void)snprintf(opening, sizeof opening, ",\n{\"pid\":%d,\"name\":", trace->process);
    pthread_mutex_lock(&trace->lock);
    put(trace, opening);
    put_string(trace, name);
    put(trace, ",");
    put(trace, fields);
    if (text) {
        put(trace, ",\"args\":{");
        put_string(trace, key);
        put(trace, ":");
        put_string(trace, text);
        put(trace, "}");
    }
    put(trace, "}");
    if (trace->used > BUFFER_BYTES - MAX_EVENT_BYTES)
        write_out(trace);
    pthread_mutex_unlock(&trace->lock);
}

/* ---- Opening */

/* Gives why not, or NULL. */
static const char *take_file(kiln_trace *trace)
{
    struct stat facts;
    if (trace->file.number < 0 || fstat(trace->file.number, &facts) != 0)
        return strerror(errno);
    if (!S_ISREG(facts.st_mode))
        return "it is not a regular file";
    set_lock(trace, F_OFD_SETLKW, F_WRLCK, LOCK_WRITING);
    bool alone = set_lock(trace, F_OFD_SETLK, F_WRLCK, LOCK_IN_USE);
    if (alone && ftruncate(trace->file.number, 0) != 0)
        return strerror(errno);
    set_lock(trace, F_OFD_SETLK, F_RDLCK, LOCK_IN_USE);
    set_lock(trace, F_OFD_SETLK, F_UNLCK, LOCK_WRITING);
    kiln_trace_add(trace, "process_name", "\"ph\":\"M\"", "name", program_invocation_short_name);
    write_out(trace);
    return trace->error ? strerror(trace->error) : NULL;
}

static kiln_status create(const char *path, kiln_trace **trace)
{
    kiln_trace *made = calloc(1, sizeof *made);
    if (!made)
        return kiln_no_memory("a trace");
    kiln_append(made->path, sizeof made->path, "%s", path);
    made->process = getpid();
    pthread_mutex_init(&made->lock, NULL);
    open_file(made);
    const char *problem = take_file(made);
    if (problem) {
        kiln_descriptor_close(&made->file);
        free(made);
        return kiln_invalid("cannot write a trace to %s: %s", path, problem);
    }
    made->next = traces;
    *trace = traces = made;
    return KILN_OK;
}

kiln_status kiln_trace_open(const char *path, kiln_trace **trace)
{
    char own[PATH_MAX + 1] = ""; /* A name that is cut short is still too long to open. */
    for (const char *mark; (mark = strstr(path, "%p")); path = mark + 2)
        kiln_append(own, sizeof own, "%.*s%d", (int)(mark - path), path, getpid());
    kiln_append(own, sizeof own, "%s", path);

    pthread_mutex_lock(&list_lock);
    *trace = traces;
    while (*trace && strcmp((*trace)->path, own) != 0)
        *trace = (*trace)->next;
    kiln_status status = *trace ? KILN_OK : create(own, trace);
    pthread_mutex_unlock(&list_lock);
    return status;
}
