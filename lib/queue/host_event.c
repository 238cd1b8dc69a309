/* Events that the host signals. Each is an empty command, held back, in a queue of its own.
 *
 * Until it is signalled the schedule has no reference to it, so the application's last release
 * shows that nobody ever can. */
#include "lib/queue/schedule.h"

static kiln_status submit_held(kiln_queue *queue, kiln_event **event)
{
    kiln_event *made = NULL;
    KILN_TRY(kiln_event_create(queue, (kiln_events){0}, 0, "kiln_host_event", &made));
    atomic_init(&made->unsignalled, true);
    KILN_TRY(kiln_schedule_submit(made, NULL));
    *event = made;
    return KILN_OK;
}

kiln_status kiln_host_event_create(kiln_context *context, kiln_event **event)
{
    KILN_REQUIRE(event);
    KILN_TRY(kiln_context_resolve(&context));
    kiln_queue *queue = NULL;
    KILN_TRY(kiln_queue_open_on_host(context, &queue));
    queue->holds_host_events = true;
    kiln_status status = submit_held(queue, event);
    kiln_queue_release(queue);
    return status;
}

kiln_status kiln_host_event_signal(kiln_event *event, kiln_status status, const char *message)
{
    KILN_REQUIRE(event);
    KILN_TRY(kiln_event_check(event, __func__));
    if (!event->queue->holds_host_events)
        return kiln_invalid("%s: the event is a command's; only one from kiln_host_event_create "
                            "can be signalled",
                            __func__);
    if (status == KILN_NOT_READY)
        return kiln_invalid(
            "%s: an event cannot finish as KILN_NOT_READY; give KILN_OK or an error", __func__);
    if (!atomic_exchange(&event->unsignalled, false))
        return kiln_invalid("%s: the event has been signalled already; create another", __func__);
    kiln_event_retain(event);
    kiln_schedule_signal(event, kiln_outcome_with(status, message ? message
                                                                  : "a host event was signalled "
                                                                    "with a failure"));
    return KILN_OK;
}

void kiln_host_event_abandon(kiln_event *event)
{
    atomic_store(&event->unsignalled, false);
    kiln_event_retain(event);
    kiln_schedule_signal(event, kiln_outcome_with(KILN_ERROR_DEPENDENCY,
                                                  "a host event was released without being "
                                                  "signalled"));
}
