/* Preloaded into a worker. Its threads are slow to start, and a fork says whether one still is. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static atomic_bool starting;
static void *(*thread_body)(void *);

static void *start_slowly(void *argument)
{
    usleep(200000);
    starting = false;
    return thread_body(argument);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg)
{
    __typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
    starting = true;
    thread_body = start_routine;
    return next(thread, attr, start_slowly, arg);
}

pid_t fork(void)
{
    __typeof__(fork) *next = dlsym(RTLD_NEXT, "fork");
    (void)fputs(starting ? "forked too soon\n" : "forked safely\n", stderr);
    return next();
}
