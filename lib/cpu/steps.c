/* Runs a list of commands in order, as one. Sharing out a quick command costs more than running
 * it, so a stretch of them is one job for one thread. Each of the others is a job of its own. Which
 * are quick is learnt from the last time that they ran. */
#include "lib/cpu/cpu.h"
#include "lib/cpu/parts.h"
#include "lib/support/thread.h"

/* They are apart because a shared command takes less time than it would on one thread. */
enum { QUICK_SHARED_NS = 2000, SLOW_ALONE_NS = 6000 };

static kiln_job *job_of(kiln_command *command)
{
    return (kiln_job *)(void *)command->scratch;
}

void kiln_cpu_step_init(kiln_cpu_step *step, const kiln_device *cpu, const kiln_command *command,
                        size_t args_at)
{
    *step = (kiln_cpu_step){.command = *command, .args_at = args_at};
    *job_of(&step->command) = kiln_cpu_job(cpu, &step->command);
}

static bool is_quick(const kiln_cpu_step *step)
{
    return atomic_load_explicit(&step->quick, memory_order_relaxed);
}

/* Replays share the step, and each has its own arguments. */
static void run_step(const kiln_job *job, const kiln_cpu_step *step, void *scratch, uint64_t first,
                     uint64_t end)
{
    const kiln_steps *steps = &kiln_job_command(job)->steps;
    kiln_command command = step->command;
    job_of(&command)->sums = job->sums;
    if (command.kind == KILN_COMMAND_LAUNCH)
        command.launch.args = steps->args + (step->args_at - steps->list[0].args_at);
    job_of(&command)->run(job_of(&command), scratch, first, end);
}

static void run_shared(kiln_job *job, void *scratch, uint64_t first, uint64_t end)
{
    const kiln_steps *steps = &kiln_job_command(job)->steps;
    run_step(job, &steps->list[steps->first], scratch, first, end);
}

static void run_alone(kiln_job *job, void *scratch, uint64_t first, uint64_t end)
{
    (void)first, (void)end;
    const kiln_steps *steps = &kiln_job_command(job)->steps;
    uint64_t before = job->started_ns;
    for (kiln_cpu_step *step = steps->list + steps->first; step < steps->list + steps->end;
         step++) {
        run_step(job, step, scratch, 0, job_of(&step->command)->units);
        uint64_t now = kiln_now_ns();
        if (now - before > SLOW_ALONE_NS)
            atomic_store_explicit(&step->quick, false, memory_order_relaxed);
        before = now;
    }
}

kiln_job kiln_cpu_steps_job(kiln_command *command)
{
    kiln_steps *steps = &command->steps;
    steps->first = steps->end;
    kiln_job job = {.run = run_alone, .units = 1, .timed = true};
    for (; steps->end < steps->count && is_quick(&steps->list[steps->end]); steps->end++)
        job.scratch_bytes =
            kiln_max(job.scratch_bytes, job_of(&steps->list[steps->end].command)->scratch_bytes);
    if (steps->end > steps->first)
        return job;
    const kiln_job *own = job_of(&steps->list[steps->end++].command);
    return (kiln_job){
        .run = run_shared, .units = own->units, .scratch_bytes = own->scratch_bytes, .timed = true};
}

bool kiln_cpu_steps_review(const kiln_job *job)
{
    const kiln_steps *steps = &kiln_job_command(job)->steps;
    if (job->run == run_shared) {
        kiln_cpu_step *step = &steps->list[steps->first];
        uint64_t taken = kiln_now_ns() - job->started_ns;
        bool quick = taken<QUICK_SHARED_NS, slow = taken> SLOW_ALONE_NS;
        atomic_store_explicit(&step->quick, quick, memory_order_relaxed);
        /* Once may be a cold cache, or another process. */
        bool again = atomic_exchange_explicit(&step->was_slow, slow, memory_order_relaxed);
        if (slow && again && job->units < kiln_device_get_info(steps->device)->compute_units)
            atomic_store_explicit(steps->wants_overlap, true, memory_order_relaxed);
    }
    return steps->end < steps->count;
}
