/* The pieces from which driver.c puts the CPU driver together. */
#ifndef KILN_LIB_CPU_PARTS_H
#define KILN_LIB_CPU_PARTS_H

#include "common/cpu_abi.h"
#include "lib/cpu/pool.h"
#include "lib/driver.h"

/* A command's job lives in its scratch space. */
_Static_assert(sizeof(kiln_job) <= sizeof(((kiln_command *)0)->scratch), "a job must fit");

static inline kiln_command *kiln_job_command(const kiln_job *job)
{
    return KILN_CONTAINER(job, kiln_command, scratch);
}

/* driver.c */
kiln_job kiln_cpu_job(const kiln_device *device, kiln_command *command);

/* steps.c. Gives the job for the next of the command's steps. */
kiln_job kiln_cpu_steps_job(kiln_command *command);
/* Learns from such a job once it is done, and says whether steps remain. */
bool kiln_cpu_steps_review(const kiln_job *job);

/* memory.c */
kiln_status kiln_cpu_allocate(kiln_allocation *allocation);
void kiln_cpu_deallocate(const kiln_allocation *allocation);
kiln_job kiln_cpu_copy_job(const kiln_command *command);
kiln_job kiln_cpu_box_job(const kiln_command *command);
kiln_job kiln_cpu_fill_job(const kiln_command *command);

/* libraries.c */
typedef struct kiln_cpu_code {
    void *library; /* or NULL */
    kiln_cpu_kernel *function;
    struct kiln_cpu_code *next; /* while it waits to be freed */
} kiln_cpu_code;

/* As dlopen. */
void *kiln_cpu_library_open(const char *path);
/* Closes its library too, perhaps a little later. */
void kiln_cpu_code_free(kiln_cpu_code *code);

/* load.c */
kiln_status kiln_cpu_load(kiln_device *device, kiln_program *program);
void kiln_cpu_unload(kiln_device *device, kiln_program *program);

/* symbols.c. Gives NULL if nothing would read the symbols, or no file can hold them. */
void *kiln_cpu_open_lasting(const kiln_device *device, const kiln_program *program);

/* promises.c: variant flags. args may be NULL. */
uint32_t kiln_cpu_promises(const kiln_device *device, const kiln_kernel_info *info,
                           const kiln_grid *grid, const void *args);

/* launch.c. For a kernel that cannot see its group, it replaces the command's local size. */
kiln_job kiln_cpu_launch_job(kiln_command *command, unsigned threads);

#endif
