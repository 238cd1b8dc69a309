/* kiln-worker: runs the compiler for one application, a job at a time (common/protocol.h).
 *
 * The application enforces the limits on time and memory, and keeps what is written to stdout and
 * stderr, to quote if this process dies. */
#include "arch/arch.h"
#include "common/channel.h"
#include "common/error.h"
#include "common/paths.h"
#include "common/protocol.h"
#include "jit/jit.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

const char kiln_private_dir_from_self[] = ".";

enum { STACK_BYTES = 96 << 20, KEPT_HEAP_BYTES = 32 << 20 };

/* Ends this process, and any clang that it runs, even in the middle of a job. The socket alone
 * would not do, as a child of the application may hold its other end; nor would PR_SET_PDEATHSIG,
 * which fires when the spawning thread ends. */
static void *end_with_application(void *started)
{
    sem_post(started);
    struct ucred application = {.pid = getppid()};
    getsockopt(KILN_WORKER_SOCKET, SOL_SOCKET, SO_PEERCRED, &application,
               &(socklen_t){sizeof application});
    struct pollfd watched[] = {
        {.fd = KILN_WORKER_SOCKET, .events = POLLRDHUP},
        {.fd = (int)syscall(SYS_pidfd_open, application.pid, 0), .events = POLLIN},
    };
    bool ended_already = watched[1].fd < 0 && errno == ESRCH;
    while (!ended_already && poll(watched, 2, -1) <= 0)
        continue;
    kill(-getpid(), SIGKILL);
    _exit(EXIT_SUCCESS);
    return NULL;
}

/* A thread allocates as it starts, and this one never again. A child forked before then could
 * inherit a locked allocator. */
static bool start_watching_application(void)
{
    static sem_t started;
    pthread_t watcher;
    return sem_init(&started, 0, 0) == 0 &&
           pthread_create(&watcher, NULL, end_with_application, &started) == 0 &&
           TEMP_FAILURE_RETRY(sem_wait(&started)) == 0;
}

static void set_soft_limit(int resource, rlim_t wanted)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(resource, &limit);
}

static bool set_up(void)
{
    /* LLVM recurses as deep as its input nests. Linux leaves a main stack 128 MiB to grow into. */
    set_soft_limit(RLIMIT_STACK, STACK_BYTES);
    set_soft_limit(RLIMIT_CORE, 0);
    /* Otherwise each job faults in again the pages that the last one gave back. */
    mallopt(M_TOP_PAD, KEPT_HEAP_BYTES);
    return chdir("/") == 0 && start_watching_application();
}

static bool run_and_reply(const kiln_channel *channel, const kiln_job *job)
{
    kiln_reply reply = {.result.kind = job->kind};
    reply.status = job->kind == KILN_JOB_PREPARE
                       ? kiln_jit_prepare(&job->prepare, &reply.result.prepared)
                       : kiln_jit_compile(&job->compile, &reply.result.binary);
    reply.message = (char *)kiln_error_message();
    kiln_wire wire = {0};
    kiln_wire_reply(&wire, &reply);
    bool sent = kiln_wire_complete(&wire) && kiln_channel_send(channel, wire.bytes);
    free(wire.bytes.data);
    kiln_result_clear(&reply.result);
    return sent;
}

/* LLVM's SPIR-V back end keeps the ids of blocks in a static table, keyed by address and never
 * cleared, so a second module in one process can get the ids of the first. */
static bool spoils_its_process(const kiln_job *job)
{
    kiln_arch arch;
    kiln_arch_error error;
    return job->kind == KILN_JOB_COMPILE && kiln_arch_parse(job->compile.arch, &arch, &error) &&
           arch.processor->family == KILN_FAMILY_SPIRV;
}

/* If the child dies, so does the worker, and of the same cause. */
static bool run_and_reply_in_child(const kiln_channel *channel, const kiln_job *job)
{
    pid_t child = fork();
    if (child == 0)
        _exit(run_and_reply(channel, job) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("cannot run a process for the job");
        return false;
    }
    if (WIFSIGNALED(status))
        (void)raise(WTERMSIG(status));
    return status == 0;
}

static bool answer(const kiln_channel *channel, kiln_bytes request)
{
    uint32_t receipt = KILN_PROTOCOL_VERSION;
    kiln_job job = {0};
    kiln_wire wire = kiln_wire_reader(request);
    kiln_wire_job(&wire, &job);
    bool answered = kiln_channel_send(channel, (kiln_bytes){&receipt, sizeof receipt}) &&
                    kiln_wire_complete(&wire) &&
                    (spoils_its_process(&job) ? run_and_reply_in_child(channel, &job)
                                              : run_and_reply(channel, &job));
    kiln_job_clear(&job);
    return answered;
}

static _Noreturn void serve(void)
{
    const kiln_channel channel = {.socket = KILN_WORKER_SOCKET};
    kiln_bytes request;
    bool well = true;
    for (; well && kiln_channel_receive(&channel, &request); free(request.data))
        well = answer(&channel, request);
    exit(well ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* "ulimit -s" lowers the hard limit too, but binds only the stack that a process starts with. */
static void try_serving_on_mapped_stack(void)
{
    enum { GUARD_BYTES = 1 << 20 };
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    ucontext_t context;
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) != 0 ||
        getcontext(&context) != 0)
        return;
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    context.uc_link = NULL;
    makecontext(&context, serve, 0);
    setcontext(&context);
}

int main(void)
{
    if (fcntl(KILN_WORKER_SOCKET, F_SETFD, FD_CLOEXEC) != 0) {
        (void)fputs("kiln-worker is run by Kiln itself. To compile a file, use kiln-jit.\n",
                    stderr);
        return 2;
    }
    if (!set_up()) {
        perror("kiln-worker");
        return EXIT_FAILURE;
    }
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < STACK_BYTES)
        try_serving_on_mapped_stack();
    serve();
}
