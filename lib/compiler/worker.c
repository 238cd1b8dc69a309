#include "lib/compiler/worker.h"

#include "common/channel.h"
#include "common/error.h"
#include "common/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* LLVM keeps some of what it allocates, so a worker that has grown this large is replaced. */
enum { RETIREMENT_MIB = 768 };

enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

typedef enum { ANSWERED, NOT_TAKEN, DIED, TOO_SLOW, TOO_LARGE, OTHER_VERSION, STARVED } outcome;

typedef struct {
    const kiln_compiler_setup *setup;
    const kiln_process *worker;
    uint64_t checked_ns, spent_ns;
    outcome outcome; /* were it to end now */
} attempt;

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * NS_PER_SECOND) + (uint64_t)now.tv_nsec;
}

static bool within_limits(void *data)
{
    attempt *run = data;
    const kiln_limits *limits = &run->setup->given.limits;
    /* A long gap means that the application was suspended, which is not the job's fault. */
    uint64_t gap_ns = now_ns() - run->checked_ns;
    if (gap_ns < (uint64_t)KILN_CHANNEL_TICK_MS * NS_PER_MS / 2)
        return true;
    run->checked_ns += gap_ns;
    run->spent_ns += gap_ns < NS_PER_SECOND / 2 ? gap_ns : NS_PER_SECOND / 2;

    if (run->spent_ns / NS_PER_SECOND >= limits->seconds)
        run->outcome = TOO_SLOW;
    else if (kiln_process_resident_bytes(run->worker) / KILN_MIB >= limits->memory_mib)
        run->outcome = TOO_LARGE;
    else
        return true;
    return false;
}

/* The worker is not to blame if it was this process that had no memory. */
static outcome why_cut_short(const attempt *run)
{
    return errno == ENOMEM || errno == ENOBUFS ? STARVED : run->outcome;
}

static outcome exchange(const kiln_compiler_setup *setup, const kiln_process *worker,
                        kiln_bytes request, kiln_bytes *reply)
{
    attempt run = {.setup = setup, .worker = worker, .checked_ns = now_ns(), .outcome = NOT_TAKEN};
    const kiln_channel channel = {worker->socket.number, within_limits, &run};

    kiln_bytes receipt;
    errno = 0;
    if (!kiln_channel_send(&channel, request) || !kiln_channel_receive(&channel, &receipt))
        return why_cut_short(&run);
    const uint32_t version = KILN_PROTOCOL_VERSION;
    bool same = receipt.size == sizeof version && !memcmp(receipt.data, &version, sizeof version);
    free(receipt.data);
    if (!same)
        return OTHER_VERSION;

    run.outcome = DIED;
    return kiln_channel_receive(&channel, reply) ? ANSWERED : why_cut_short(&run);
}

static kiln_status start(const kiln_compiler_setup *setup, kiln_process *worker)
{
    char *path = kiln_private_path(KILN_WORKER_FILE);
    if (!path)
        return KILN_ERROR_COMPILE;
    kiln_status status = kiln_process_start(path, setup->environment, worker);
    if (status == KILN_OK)
        kiln_compiler_note(setup, "started the worker %s as process %d", path, worker->pid);
    free(path);
    return status;
}

static kiln_status stop_and_explain(const kiln_compiler_setup *setup, kiln_process *worker,
                                    const kiln_job *job, outcome why)
{
    kiln_process_end end;
    kiln_process_stop(worker, &end);
    const kiln_job_description description = kiln_job_describe(job);
    const char *subject = description.text;
    switch (why) {
    case TOO_SLOW:
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: the compiler was stopped at its time limit of %u s; "
                         "KILN_MAX_COMPILE_SECONDS raises it",
                         subject, setup->given.limits.seconds);
    case TOO_LARGE:
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: the compiler was stopped at its memory limit of %u MiB; "
                         "KILN_MAX_COMPILE_MIB raises it",
                         subject, setup->given.limits.memory_mib);
    case STARVED:
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "%s: no memory to talk to the compiler",
                         subject);
    case OTHER_VERSION:
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: " KILN_WORKER_FILE " belongs to another version of Kiln; restart the "
                         "program if Kiln was upgraded, or else install Kiln again",
                         subject);
    default:
        return kiln_fail(KILN_ERROR_COMPILE, "%s: the compiler (" KILN_WORKER_FILE ") %s%s%s%s",
                         subject, end.cause, why == NOT_TAKEN ? " as it started" : "",
                         *end.output ? ": " : "", end.output);
    }
}

static kiln_status ask(const kiln_compiler_setup *setup, kiln_process *worker, const kiln_job *job,
                       kiln_bytes request, kiln_bytes *reply)
{
    outcome how = NOT_TAKEN;
    if (worker->pid) {
        if (kiln_process_reuse(worker))
            how = exchange(setup, worker, request, reply);
        if (how == NOT_TAKEN) /* It was lost while idle, so the job is not to blame. */
            kiln_process_stop(worker, NULL);
    }
    if (how == NOT_TAKEN) {
        KILN_TRY(start(setup, worker));
        how = exchange(setup, worker, request, reply);
    }
    return how == ANSWERED ? KILN_OK : stop_and_explain(setup, worker, job, how);
}

static kiln_status read_reply(const kiln_job *job, kiln_bytes bytes, kiln_result *result)
{
    kiln_reply reply = {0};
    kiln_wire wire = kiln_wire_reader(bytes);
    kiln_wire_reply(&wire, &reply);
    kiln_status status = reply.status;
    if (!kiln_wire_complete(&wire) ||
        (status == KILN_OK && !kiln_result_answers(&reply.result, job)))
        status = kiln_fail(KILN_ERROR_COMPILE, "%s: could not read the compiler's reply",
                           kiln_job_name(job));
    else if (status != KILN_OK)
        kiln_error_set("%s", reply.message);
    free(reply.message);
    if (status == KILN_OK)
        *result = reply.result;
    else
        kiln_result_clear(&reply.result);
    return status;
}

static void retire_if_grown(const kiln_compiler_setup *setup, kiln_process *worker)
{
    uint64_t mib = kiln_process_resident_bytes(worker) / KILN_MIB;
    if (mib > RETIREMENT_MIB || mib > setup->given.limits.memory_mib / 2)
        kiln_process_stop(worker, NULL);
}

kiln_status kiln_worker_run(const kiln_compiler_setup *setup, kiln_process *worker,
                            const kiln_job *job, kiln_result *result)
{
    kiln_wire request = {0};
    kiln_bytes reply = {0};
    kiln_wire_job(&request, (kiln_job *)job);
    kiln_status status =
        kiln_wire_complete(&request)
            ? ask(setup, worker, job, request.bytes, &reply)
            : kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory to compile %s", kiln_job_name(job));
    free(request.bytes.data);
    if (status != KILN_OK)
        return status;
    retire_if_grown(setup, worker);
    status = read_reply(job, reply, result);
    free(reply.data);
    return status;
}
