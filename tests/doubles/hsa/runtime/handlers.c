#include "tests/doubles/hsa/runtime/handlers.h"

#include "tests/doubles/hsa/runtime/signals.h"

#include <stdio.h>
#include <stdlib.h>

/* Either a posted call or a signal's handler. */
typedef struct {
    void (*function)(void *data);
    hsa_amd_signal_handler on_signal;
    hsa_signal_t signal;
    signal_watch watch;
    void *data;
} fake_handler;

typedef struct {
    hsa_amd_system_event_callback_t function;
    void *data;
} fault_handler;

static pthread_t thread;
static pthread_cond_t wake = PTHREAD_COND_INITIALIZER, call_ended = PTHREAD_COND_INITIALIZER;
static bool stopping;
static GQueue handlers = G_QUEUE_INIT; /* newest first, which is also the order of calls */
static const fake_handler *running;
static _Thread_local bool is_handler_thread;

static GArray *fault_handlers;
static hsa_amd_event_t fault;

static void add_handler(fake_handler *added)
{
    watch_start(&added->watch, added->signal, "an asynchronous handler", &wake);
    g_queue_push_head(&handlers, added);
    if (added->function || watch_is_met(&added->watch))
        pthread_cond_signal(&wake);
}

static void drop_handler(void *dropped)
{
    watch_end(&((fake_handler *)dropped)->watch);
    g_free(dropped);
}

static fake_handler *take_ready(void)
{
    for (GList *link = handlers.head; link; link = link->next) {
        fake_handler *candidate = link->data;
        if (candidate->function || watch_is_met(&candidate->watch)) {
            g_queue_delete_link(&handlers, link);
            return candidate;
        }
    }
    return NULL;
}

static void call(fake_handler *called)
{
    hsa_signal_value_t value = called->watch.signal ? called->watch.signal->value : 0;
    watch_end(&called->watch);
    running = called;
    system_unlock();
    bool keep = false;
    if (called->function)
        called->function(called->data);
    else
        keep = called->on_signal(value, called->data);
    system_lock();
    running = NULL;
    pthread_cond_broadcast(&call_ended);
    if (keep) {
        watch_start(&called->watch, called->signal, "an asynchronous handler", &wake);
        g_queue_push_tail(&handlers, called);
    } else {
        g_free(called);
    }
}

static void *run(void *unused)
{
    HOLD_LOCK();
    is_handler_thread = true;
    while (!stopping) {
        fake_handler *ready = take_ready();
        if (ready)
            call(ready);
        else
            system_wait(&wake, 0);
    }
    g_queue_clear_full(&handlers, drop_handler);
    return unused;
}

void handlers_start(void)
{
    stopping = false;
    fault = (hsa_amd_event_t){0};
    fault_handlers = g_array_new(FALSE, FALSE, sizeof(fault_handler));
    thread = system_start_thread(run);
}

void handlers_stop(void)
{
    system_lock();
    stopping = true;
    pthread_cond_signal(&wake);
    system_unlock();
    pthread_join(thread, NULL);
    g_clear_pointer(&fault_handlers, g_array_unref);
}

void handlers_post(void (*function)(void *data), void *data)
{
    add_handler(
        g_memdup2(&(fake_handler){.function = function, .data = data}, sizeof(fake_handler)));
}

void handlers_withdraw(void *data)
{
    for (GList *link = handlers.head, *next; link; link = next) {
        fake_handler *posted = link->data;
        next = link->next;
        if (posted->function && posted->data == data) {
            g_queue_delete_link(&handlers, link);
            g_free(posted);
        }
    }
    while (running && running->function && running->data == data)
        system_wait(&call_ended, 0);
}

void handlers_forbid_blocking(const char *what)
{
    if (is_handler_thread)
        fake_broken_rule("%s blocks inside a handler or callback, which can deadlock", what);
}

static void deliver_fault(void *event)
{
    system_lock();
    g_autoptr(GArray) registered = g_array_copy(fault_handlers);
    system_unlock();
    bool handled = false;
    for (unsigned i = 0; i < registered->len; i++) {
        const fault_handler *each = &g_array_index(registered, fault_handler, i);
        handled |= each->function(event, each->data) == HSA_STATUS_SUCCESS;
    }
    if (!handled) {
        fprintf(stderr,
                "Memory access fault by GPU on address %#" PRIx64 ", which nothing handled\n",
                fault.memory_fault.virtual_address);
        abort();
    }
}

void handlers_report_page_fault(const fake_agent *card, uint64_t address)
{
    if (fault.memory_fault.agent.handle)
        return;
    fault.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT;
    fault.memory_fault = (hsa_amd_gpu_memory_fault_info_t){agent_handle(card), address & ~0xfffULL,
                                                           HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT};
    handlers_post(deliver_fault, &fault);
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
                                                   void *data)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(callback, INVALID_ARGUMENT);
    g_array_append_vals(fault_handlers, &(fault_handler){callback, data}, 1);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t cond,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                          void *arg)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(handler, INVALID_ARGUMENT);
    REQUIRE(signal_from_handle(signal) && !signal_from_handle(signal)->is_gpu_only, INVALID_SIGNAL);
    fake_handler added = {.on_signal = handler,
                          .signal = signal,
                          .watch = {.condition = cond, .value = value},
                          .data = arg};
    add_handler(g_memdup2(&added, sizeof added));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_async_function(void (*callback)(void *arg), void *arg)
{
    ENTER();
    HOLD_LOCK();
    REQUIRE(callback, INVALID_ARGUMENT);
    handlers_post(callback, arg);
    return HSA_STATUS_SUCCESS;
}
