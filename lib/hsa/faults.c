/* What happens when a job can never end: its kernel faulted, what it waits for did, or the card is
 * lost. Packets cannot be taken back, so the ring is destroyed and all that was in its lane fails.
 * Unless the card is lost, the other lanes go on and this one gets a new ring when it is needed. */
#include "lib/hsa/engine.h"

#include <inttypes.h>
#include <stdio.h>

/* ---- Saying why */

/* The kernel that the lane is running, or NULL. */
static const kiln_program *running_in(const kiln_hsa_engine *engine, const kiln_hsa_lane *lane)
{
    const kiln_hsa_job *job = STAILQ_FIRST(&lane->jobs);
    if (!job || job->command->kind != KILN_COMMAND_LAUNCH)
        return NULL;
    for (size_t i = 0; i < KILN_HSA_RINGS; i++)
        if (job->after[i] > engine->lanes[i].ended)
            return NULL;
    return job->command->launch.program;
}

static kiln_status explain_loss(kiln_hsa_engine *engine)
{
    char kernels[1024] = "";
    for (size_t i = 0; i < KILN_HSA_RINGS; i++)
        kiln_hsa_lane_reap(&engine->lanes[i]);
    for (size_t i = 0; i < KILN_HSA_RINGS; i++) {
        const kiln_program *program = running_in(engine, &engine->lanes[i]);
        if (program)
            kiln_append(kernels, sizeof kernels, "%s kernel %s",
                        kernels[0] ? " and" : " while running", program->info->name);
    }
    kiln_hsa_describe_loss(engine->card);
    kiln_error_set("%s %s%s; this process cannot use it again", engine->card->label,
                   kiln_error_message(), kernels);
    kiln_hsa_mention(KILN_HSA_OVERRIDE);
    if (kernels[0] && engine->card->loss.event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT)
        kiln_error_set("%s" KILN_ADVISE_CHECKING, kiln_error_message());
    return KILN_ERROR_DEVICE_LOST;
}

/* It is the monitor that words the loss, as it alone can find out what was running. */
kiln_status kiln_hsa_engine_check(kiln_hsa_engine *engine)
{
    if (!atomic_load(&engine->card->lost))
        return KILN_OK;
    if (engine->loss.status != KILN_OK)
        return kiln_outcome_report(&engine->loss);
    kiln_hsa_describe_loss(engine->card);
    return kiln_fail(KILN_ERROR_DEVICE_LOST, "%s %s", engine->card->label, kiln_error_message());
}

kiln_status kiln_hsa_check(kiln_hsa_card *card)
{
    if (!atomic_load(&card->lost))
        return KILN_OK;
    pthread_mutex_lock(&card->engine->lock);
    kiln_status status = kiln_hsa_engine_check(card->engine);
    pthread_mutex_unlock(&card->engine->lock);
    return status;
}

static bool is_bad_access(unsigned code)
{
    return code == HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION ||
           code == HSA_STATUS_ERROR_MEMORY_FAULT;
}

static const char *deed_of(hsa_status_t code)
{
    if (is_bad_access(code))
        return "used an invalid address";
    switch ((unsigned)code) {
    case HSA_STATUS_ERROR_EXCEPTION:
        return "trapped";
    case HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION:
        return "ran an illegal instruction";
    default:
        return "was refused by the hardware";
    }
}

static kiln_status explain_error(const kiln_hsa_engine *engine, const kiln_hsa_lane *lane,
                                 hsa_status_t code)
{
    const kiln_hsa_card *card = engine->card;
    const kiln_program *program = running_in(engine, lane);
    if (!program)
        return kiln_hsa_fail(KILN_ERROR_DEVICE_LOST, code, "a hardware queue of %s stopped",
                             card->label);
    const kiln_hsa_kernel *kernel = program->state;
    if (code == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
        return kiln_hsa_fail(KILN_ERROR_OUT_OF_MEMORY, code,
                             "kernel %s needs %u bytes of private memory for each work-item, and "
                             "%s has too few of its %" PRIu64
                             " bytes free for that; use smaller arrays in the kernel",
                             program->info->name, kernel->private_bytes, card->label,
                             card->agent.info.memory_bytes);
    kiln_hsa_fail(KILN_ERROR_KERNEL, code, "kernel %s %s on %s", program->info->name, deed_of(code),
                  card->label);
    kiln_hsa_mention(KILN_HSA_OVERRIDE);
    if (is_bad_access(code))
        kiln_error_set("%s" KILN_ADVISE_CHECKING, kiln_error_message());
    return KILN_ERROR_KERNEL;
}

/* ---- Failing */

void kiln_hsa_lane_doom(kiln_hsa_lane *lane, uint64_t job, kiln_outcome why)
{
    if (lane->doomed && lane->doomed <= job) {
        kiln_outcome_clear(&why);
        return;
    }
    kiln_outcome_clear(&lane->doom);
    lane->doomed = job;
    lane->doom = why;
}

static void doom_dependants(kiln_hsa_engine *engine, const kiln_hsa_lane *failing)
{
    size_t index = (size_t)(failing - engine->lanes);
    for (kiln_hsa_lane *lane = engine->lanes; lane < engine->lanes + KILN_HSA_RINGS; lane++) {
        const kiln_hsa_job *job = STAILQ_FIRST(&lane->jobs);
        while (job && job->after[index] <= failing->ended)
            job = STAILQ_NEXT(job, link);
        if (!job)
            continue;
        kiln_outcome why = kiln_outcome_copy(&failing->doom);
        why.status = KILN_ERROR_DEPENDENCY;
        why.inherited = true;
        kiln_hsa_lane_doom(lane, job->serial, why);
    }
}

static kiln_status explain_cancellation(const kiln_outcome *cause)
{
    kiln_outcome_report(cause);
    return kiln_fail(KILN_ERROR_DEPENDENCY,
                     "a command was cancelled, as it shared a hardware queue with another: %s",
                     kiln_error_message());
}

static void fail_jobs(kiln_hsa_engine *engine, kiln_hsa_lane *lane)
{
    /* Only compared: it may vanish once its own jobs have ended. */
    const kiln_hsa_job *culprit = STAILQ_FIRST(&lane->jobs);
    uintptr_t stream = culprit->stream->out_of_order ? 0 : (uintptr_t)culprit->stream;
    bool lost = engine->loss.status != KILN_OK;
    for (const kiln_hsa_job *job; (job = STAILQ_FIRST(&lane->jobs));) {
        bool follows = job->serial == lane->doomed || (uintptr_t)job->stream == stream;
        kiln_hsa_lane_end_job(lane, lost      ? kiln_outcome_report(&engine->loss)
                                    : follows ? kiln_outcome_report(&lane->doom)
                                              : explain_cancellation(&lane->doom));
    }
}

/* The news is read before the ring, so that the jobs before the culprit are seen to have ended. */
static void look_for_fault(kiln_hsa_engine *engine, kiln_hsa_lane *lane)
{
    hsa_status_t code = atomic_load(&lane->ring.error);
    if (atomic_load(&engine->card->lost)) {
        if (engine->loss.status == KILN_OK)
            engine->loss = kiln_outcome_of(explain_loss(engine));
        kiln_hsa_lane_doom(lane, lane->ended + 1, kiln_outcome_copy(&engine->loss));
    } else if (code != HSA_STATUS_SUCCESS) {
        for (size_t i = 0; i < KILN_HSA_RINGS; i++)
            kiln_hsa_lane_reap(&engine->lanes[i]);
        kiln_hsa_lane_doom(lane, lane->ended + 1,
                           kiln_outcome_of(explain_error(engine, lane, code)));
    }
}

bool kiln_hsa_lane_clear_fault(kiln_hsa_engine *engine, kiln_hsa_lane *lane)
{
    if (!lane->ring.queue)
        return false;
    look_for_fault(engine, lane);
    if (lane->doomed != lane->ended + 1)
        return false;
    kiln_hsa_ring_close(&lane->ring);
    atomic_fetch_add(&engine->card->ring_failures, 1);
    doom_dependants(engine, lane);
    if (!STAILQ_EMPTY(&lane->jobs))
        fail_jobs(engine, lane);
    kiln_outcome_clear(&lane->doom);
    lane->doomed = 0;
    lane->backlog = NULL;
    lane->begun = engine->out_of_rings = false;
    return true;
}
