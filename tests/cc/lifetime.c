/* Images outlive neither their library nor a context, whichever goes first. */
#include "tests/cc/building.h"

#include <dlfcn.h>
#include <pthread.h>

typedef void add_kernel(int *value);

static const char *build_library(int amount)
{
    const char *path = test_scratch_path(test_format("add%d.so", amount));
    TEST_RUN_OK(KILN_CC, "-O2", "-shared", "-fPIC", test_format("-DAMOUNT=%d", amount),
                PROGRAM_SOURCE("library.c"), "-o", path);
    return path;
}

static add_kernel *load(const char *path, void **library)
{
    *library = dlopen(path, RTLD_NOW);
    ck_assert_msg(*library, "%s", dlerror());
    return (add_kernel *)dlsym(*library, "add_amount");
}

/* The queue alone keeps its context alive. */
static kiln_queue *queue_of_new_context(void)
{
    kiln_context *context;
    kiln_device *device;
    kiln_queue *queue;
    ASSERT_OK(kiln_context_create(NULL, &context));
    ASSERT_OK(kiln_device_select(context, "cpu", &device));
    ASSERT_OK(kiln_queue_create(device, NULL, &queue));
    kiln_device_release(device);
    kiln_context_release(context);
    return queue;
}

static int *new_zero(kiln_queue *queue)
{
    int *value = kiln_malloc_shared(queue, sizeof *value);
    ck_assert_ptr_nonnull(value);
    *value = 0;
    return value;
}

static int finish(kiln_queue *queue, int *value)
{
    ASSERT_OK(kiln_queue_wait(queue));
    int result = *value;
    ASSERT_OK(kiln_free(queue, value));
    kiln_queue_release(queue);
    return result;
}

START_TEST(a_library_may_be_unloaded_and_replaced_with_work_in_flight)
{
    const char *paths[] = {build_library(1), build_library(10)};
    kiln_queue *queue = queue_of_new_context();
    int *value = new_zero(queue);
    for (int round = 0; round < 5; round++) {
        void *library;
        add_kernel *add = load(paths[round % 2], &library);
        ASSERT_OK(kiln_parallel_for(queue, add(value), KILN_RANGE(1)));
        dlclose(library);
        ck_assert_ptr_null(dlopen(paths[round % 2], RTLD_NOW | RTLD_NOLOAD));
    }
    ck_assert_int_eq(finish(queue, value), 23);
}
END_TEST

enum { THREADS = 4, LAUNCHES = 50 };

typedef struct {
    pthread_t thread;
    add_kernel *add;
    kiln_queue *queue;
    int *value;
} launcher;

static void *launch_many(void *data)
{
    launcher *self = data;
    for (int i = 0; i < LAUNCHES; i++)
        if (kiln_parallel_for(self->queue, self->add(self->value), KILN_RANGE(1)) != KILN_OK)
            ck_abort_msg("%s", kiln_error_message());
    return NULL;
}

START_TEST(threads_race_to_the_first_launch_in_context_after_context)
{
    void *library;
    add_kernel *add = load(build_library(1), &library);
    for (int round = 0; round < 3; round++) {
        kiln_queue *queue = queue_of_new_context();
        int *value = new_zero(queue);
        launcher launchers[THREADS];
        for (int i = 0; i < THREADS; i++) {
            launchers[i] = (launcher){.add = add, .queue = queue, .value = value};
            ck_assert(!pthread_create(&launchers[i].thread, NULL, launch_many, &launchers[i]));
        }
        for (int i = 0; i < THREADS; i++)
            pthread_join(launchers[i].thread, NULL);
        ck_assert_int_eq(finish(queue, value), THREADS * LAUNCHES);
    }
    dlclose(library);
}
END_TEST

START_TEST(a_plugin_may_bring_kiln_and_use_it_as_it_loads_and_unloads)
{
    const char *plugin = test_scratch_path("plugin.so"), *host = test_scratch_path("host");
    TEST_RUN_OK(KILN_CC, "-shared", "-fPIC", PROGRAM_SOURCE("plugin.c"), "-o", plugin);
    TEST_RUN_OK(test_llvm_tool("clang"), LINK_FIRST, PROGRAM_SOURCE("plugin_host.c"), "-o", host);
    ck_assert_str_eq(TEST_RUN_OK(host, plugin).out, "42 43\n42 43\n42 43\n");
}
END_TEST

TEST_SUITE(lifetime)
{
    tcase_add_test(tests, a_plugin_may_bring_kiln_and_use_it_as_it_loads_and_unloads);
    tcase_add_test(tests, a_library_may_be_unloaded_and_replaced_with_work_in_flight);
    tcase_add_test(tests, threads_race_to_the_first_launch_in_context_after_context);
}
