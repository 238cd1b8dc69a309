/* Gives each command a lane, and feeds the lanes' rings. A stream keeps its lane only while it has
 * work there, so that streams share one only when more are busy than the card has rings. */
#include "lib/hsa/engine.h"

#include <stdlib.h>

_Static_assert(sizeof(kiln_hsa_job) <= sizeof((kiln_command){0}.scratch), "a job must fit");

static kiln_hsa_job *job_of(kiln_command *command)
{
    return (kiln_hsa_job *)(void *)command->scratch;
}

kiln_status kiln_hsa_open_stream(kiln_device *device, bool out_of_order, void **stream)
{
    kiln_hsa_stream *made = calloc(1, sizeof *made);
    if (!made)
        return kiln_no_memory("a queue");
    made->device = device;
    made->out_of_order = out_of_order;
    *stream = made;
    return KILN_OK;
}

void kiln_hsa_close_stream(kiln_device *device, void *stream)
{
    (void)device;
    kiln_outcome_clear(&((kiln_hsa_stream *)stream)->failure);
    free(stream);
}

/* ---- From the backlog to the ring */

/* False if something that the job waits for is still in a backlog itself. */
static bool find_awaited(const kiln_hsa_engine *engine, const kiln_hsa_job *job,
                         kiln_hsa_step *step)
{
    for (size_t i = 0; i < KILN_HSA_RINGS; i++) {
        if (job->after[i] <= engine->lanes[i].ended)
            continue;
        step->awaited[i] = kiln_hsa_ring_end_of(&engine->lanes[i].ring, job->after[i]);
        if (!step->awaited[i])
            return false;
    }
    return true;
}

static bool write_step(kiln_hsa_engine *engine, kiln_hsa_lane *lane)
{
    kiln_hsa_job *job = lane->backlog;
    const kiln_command *command = job->command;
    bool launches = command->kind == KILN_COMMAND_LAUNCH;
    kiln_hsa_step step = {.times = command->times};
    if (!lane->begun && !find_awaited(engine, job, &step))
        return false;
    if (!lane->begun && launches)
        lane->box = kiln_gpu_first_box(job->stream->device, &engine->card->agent.limits, command);

    kiln_gpu_box box = lane->box;
    lane->begun = launches && kiln_gpu_next_box(&lane->box);
    step.ends_job = lane->begun ? 0 : job->serial;
    step.reported = !lane->begun && command->watched;
    kiln_status status = kiln_hsa_ring_write(&lane->ring, step, command, &box);
    if (status != KILN_OK)
        kiln_hsa_lane_doom(lane, job->serial, kiln_outcome_of(status));
    else if (!lane->begun)
        lane->backlog = STAILQ_NEXT(job, link);
    return status == KILN_OK;
}

bool kiln_hsa_lane_feed(kiln_hsa_engine *engine, kiln_hsa_lane *lane)
{
    bool fed = false;
    while (lane->backlog && !kiln_hsa_ring_is_full(&lane->ring) &&
           (!lane->doomed || lane->backlog->serial < lane->doomed) && write_step(engine, lane))
        fed = true;
    return fed;
}

/* ---- Ending. Once a command is reported, it and its stream may vanish. */

void kiln_hsa_lane_end_job(kiln_hsa_lane *lane, kiln_status status)
{
    kiln_hsa_job *job = STAILQ_FIRST(&lane->jobs);
    STAILQ_REMOVE_HEAD(&lane->jobs, link);
    lane->ended = job->serial;
    job->failed = status != KILN_OK;
    if (job->stream->last == job) {
        job->stream->last = NULL;
        job->stream->failure = kiln_outcome_of(status);
    }
    if (job->command->watched)
        kiln_command_done(job->command, status);
}

void kiln_hsa_lane_reap(kiln_hsa_lane *lane)
{
    for (uint64_t ended = kiln_hsa_ring_retire(&lane->ring); lane->ended < ended;)
        kiln_hsa_lane_end_job(lane, KILN_OK);
}

/* ---- Submitting */

static uint64_t load_of(const kiln_hsa_lane *lane)
{
    return lane->submitted - lane->ended;
}

/* An idle lane, or a new one, or else the least busy. Fails only if no lane has a ring. */
static kiln_status find_free_lane(kiln_hsa_engine *engine, kiln_hsa_lane **chosen)
{
    kiln_hsa_lane *best = NULL, *closed = NULL;
    for (kiln_hsa_lane *lane = engine->lanes; lane < engine->lanes + KILN_HSA_RINGS; lane++) {
        if (!lane->ring.queue)
            closed = lane;
        else if (!best || load_of(lane) < load_of(best))
            best = lane;
    }
    *chosen = best;
    if (best && (load_of(best) == 0 || !closed || engine->out_of_rings))
        return KILN_OK;
    kiln_status status = kiln_hsa_ring_open(&closed->ring, engine->card);
    engine->out_of_rings = status != KILN_OK;
    if (status == KILN_OK)
        *chosen = closed;
    return *chosen ? KILN_OK : status;
}

static kiln_status choose_lane(kiln_hsa_engine *engine, const kiln_hsa_job *job,
                               kiln_hsa_lane **chosen)
{
    if (job->stream->last) {
        *chosen = &engine->lanes[job->stream->last->lane];
        return KILN_OK;
    }
    /* A chain of single commands stays in one lane, where it needs no barrier packets. */
    for (size_t i = 0; job->stream->out_of_order && i < KILN_HSA_RINGS; i++) {
        *chosen = &engine->lanes[i];
        if (load_of(*chosen) > 0 && job->after[i] == (*chosen)->submitted)
            return KILN_OK;
    }
    return find_free_lane(engine, chosen);
}

/* Refuses a job after one whose failure the runtime has yet to hear of. */
static kiln_status note_dependencies(kiln_hsa_job *job, const kiln_command *command)
{
    if (command->follows)
        KILN_TRY(kiln_outcome_report(&job->stream->failure));
    for (size_t i = 0; i < command->after_count; i++) {
        const kiln_hsa_job *earlier = job_of(command->after[i]);
        if (earlier->failed)
            return kiln_fail(KILN_ERROR_DEPENDENCY, "a command depends on one that failed");
        job->after[earlier->lane] = kiln_max(job->after[earlier->lane], earlier->serial);
    }
    return KILN_OK;
}

static void join_lane(kiln_hsa_engine *engine, kiln_hsa_lane *lane, kiln_hsa_job *job)
{
    job->lane = (uint8_t)(lane - engine->lanes);
    job->serial = ++lane->submitted;
    job->after[job->lane] = 0;
    STAILQ_INSERT_TAIL(&lane->jobs, job, link);
    if (!lane->backlog)
        lane->backlog = job;
    if (!job->stream->out_of_order)
        job->stream->last = job;
    kiln_outcome_clear(&job->stream->failure);

    kiln_hsa_lane_feed(engine, lane);
    if (lane->doomed || (!lane->monitored && kiln_hsa_ring_next_interrupt(&lane->ring))) {
        lane->monitored = true;
        kiln_hsa_engine_wake(engine);
    }
}

static kiln_status submit_job(kiln_hsa_engine *engine, kiln_command *command)
{
    kiln_hsa_job *job = job_of(command);
    kiln_hsa_lane *lane = NULL;
    /* While a stream has jobs, the runtime must not take them for ended. */
    if (!job->stream->last)
        KILN_TRY(kiln_hsa_engine_check(engine));
    KILN_TRY(note_dependencies(job, command));
    KILN_TRY(choose_lane(engine, job, &lane));
    join_lane(engine, lane, job);
    return KILN_OK;
}

kiln_status kiln_hsa_submit(kiln_device *device, void *stream, kiln_command *command)
{
    kiln_hsa_engine *engine = kiln_hsa_state(device)->card->engine;
    pthread_mutex_lock(&engine->lock);
    *job_of(command) = (kiln_hsa_job){.command = command, .stream = stream};
    kiln_status status = submit_job(engine, command);
    pthread_mutex_unlock(&engine->lock);
    return status;
}
