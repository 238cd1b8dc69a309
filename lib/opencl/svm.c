/* With SVM, a kernel that follows pointers must be told of every allocation that it might reach. It
 * then counts as using them all, and clSVMFree waits for no user, so each free here does. */
#include "lib/opencl/opencl.h"

#include <stdlib.h>

typedef struct kiln_opencl_user {
    cl_event launch;
    STAILQ_ENTRY(kiln_opencl_user) link;
} user;

void kiln_opencl_svm_init(kiln_opencl_svm *all)
{
    *all = (kiln_opencl_svm){.lock = PTHREAD_MUTEX_INITIALIZER};
    STAILQ_INIT(&all->users);
}

static void drop_oldest_user(kiln_opencl_svm *all)
{
    user *oldest = STAILQ_FIRST(&all->users);
    STAILQ_REMOVE_HEAD(&all->users, link);
    all->dropped++;
    kiln_cl.clReleaseEvent(oldest->launch);
    free(oldest);
}

void kiln_opencl_svm_destroy(kiln_opencl_svm *all)
{
    while (!STAILQ_EMPTY(&all->users))
        drop_oldest_user(all);
    free((void *)all->bases);
    pthread_mutex_destroy(&all->lock);
}

/* Needs the lock. */
static void drop_ended_users(kiln_opencl_svm *all)
{
    while (!STAILQ_EMPTY(&all->users) &&
           kiln_opencl_state_of(STAILQ_FIRST(&all->users)->launch) <= CL_COMPLETE)
        drop_oldest_user(all);
}

bool kiln_opencl_svm_remember(kiln_opencl_svm *all, void *base)
{
    pthread_mutex_lock(&all->lock);
    if (all->count == all->capacity) {
        size_t capacity = 2 * all->capacity + 16;
        void **bases = (void **)reallocarray((void *)all->bases, capacity, sizeof *bases);
        if (bases) {
            all->bases = bases;
            all->capacity = capacity;
        }
    }
    bool has_room = all->count < all->capacity;
    if (has_room)
        all->bases[all->count++] = base;
    pthread_mutex_unlock(&all->lock);
    return has_room;
}

void kiln_opencl_svm_forget(kiln_opencl_svm *all, const void *base)
{
    pthread_mutex_lock(&all->lock);
    size_t i = all->count - 1;
    while (all->bases[i] != base)
        i--;
    all->bases[i] = all->bases[--all->count];
    for (uint64_t told = all->added; all->dropped < told; drop_ended_users(all)) {
        cl_event launch = STAILQ_FIRST(&all->users)->launch;
        kiln_cl.clRetainEvent(launch);
        pthread_mutex_unlock(&all->lock);
        kiln_cl.clWaitForEvents(1, &launch);
        kiln_cl.clReleaseEvent(launch);
        pthread_mutex_lock(&all->lock);
    }
    pthread_mutex_unlock(&all->lock);
}

/* Needs the lock. An older runtime refuses an empty list, but a newer one drops its last. */
static cl_int tell(const kiln_opencl_svm *all, cl_kernel kernel)
{
    cl_int code = kiln_cl.clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                              all->count * sizeof *all->bases,
                                              all->count ? (void *)all->bases : NULL);
    return all->count ? code : CL_SUCCESS;
}

kiln_status kiln_opencl_svm_launch(const kiln_opencl_order *order, const kiln_command *command,
                                   kiln_opencl_launcher *enqueue)
{
    kiln_opencl_svm *all = &kiln_opencl_state(order->device)->svm;
    const kiln_program *program = command->launch.program;
    const kiln_opencl_program *built = program->state;
    user *added = calloc(1, sizeof *added);
    if (!added)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY, "no memory to launch kernel '%s'",
                         program->info->name);
    kiln_opencl_order watched = *order;
    watched.event = &added->launch;

    pthread_mutex_lock(&all->lock);
    drop_ended_users(all);
    cl_int code = tell(all, built->kernel);
    kiln_status status =
        code == CL_SUCCESS ? enqueue(&watched, command)
                           : kiln_opencl_fail(code, "cannot prepare kernel '%s' on %s",
                                              program->info->name, kiln_device_name(order->device));
    if (status == KILN_OK) {
        STAILQ_INSERT_TAIL(&all->users, added, link);
        all->added++;
        if (order->event)
            kiln_cl.clRetainEvent(*order->event = added->launch);
    } else {
        free(added);
    }
    pthread_mutex_unlock(&all->lock);
    return status;
}
