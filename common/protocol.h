/* What the runtime and the worker say to each other.
 *
 * A message is its size, as a uint64_t, then its bytes. The runtime sends a job. The worker sends
 * a receipt, which is the uint32_t KILN_PROTOCOL_VERSION, and when it has finished a reply. */
#ifndef KILN_COMMON_PROTOCOL_H
#define KILN_COMMON_PROTOCOL_H

#include "common/job.h"
#include "common/wire.h"

/* Raise it when protocol.c changes, or the way that drivers call compiled code. */
enum { KILN_PROTOCOL_VERSION = 5 };

/* The worker's descriptor for its end of the socket. */
enum { KILN_WORKER_SOCKET = 3 };

typedef enum { KILN_JOB_PREPARE, KILN_JOB_COMPILE } kiln_job_kind;

/* In both of these, the member that the kind does not name stays zero. */
typedef struct {
    kiln_job_kind kind;
    kiln_prepare_job prepare;
    kiln_compile_job compile;
} kiln_job;

typedef struct {
    kiln_job_kind kind;
    kiln_prepared prepared;
    kiln_binary binary;
} kiln_result;

typedef struct {
    kiln_status status;
    char *message;      /* on failure */
    kiln_result result; /* on success */
} kiln_reply;

/* To read, pass a zeroed value, and clear it afterwards whether or not that worked. */
void kiln_wire_job(kiln_wire *wire, kiln_job *job);
void kiln_wire_result(kiln_wire *wire, kiln_result *result);
void kiln_wire_reply(kiln_wire *wire, kiln_reply *reply);

/* Only for a job that was read: others borrow their contents. */
void kiln_job_clear(kiln_job *job);
void kiln_result_clear(kiln_result *result);

/* Whether a result that was read has the parts that the job's caller will use. */
bool kiln_result_answers(const kiln_result *result, const kiln_job *job);

static inline const char *kiln_job_name(const kiln_job *job)
{
    const char *name = job->kind == KILN_JOB_PREPARE ? job->prepare.name : job->compile.name;
    return name ? name : "module";
}

typedef struct {
    char text[1024];
} kiln_job_description;

/* For messages: "app.c", or "app.c (kernel 'saxpy', sm_86)". */
kiln_job_description kiln_job_describe(const kiln_job *job);

static inline bool kiln_job_has_source(const kiln_job *job)
{
    return job->kind == KILN_JOB_PREPARE && job->prepare.language != KILN_LANGUAGE_IR;
}

#endif
