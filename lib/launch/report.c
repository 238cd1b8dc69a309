/* Reports lie in host memory, so reading one needs no command. A device has a fixed number of them,
 * which bounds that memory however many launches are queued; the others wait their turn. */
#include "lib/launch/report.h"

#include "common/report.h"
#include "lib/context/log.h"
#include "lib/launch/print.h"
#include "lib/module/module.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_REPORTS = 256, CPU_PRINTERS = 8, PRINT_BYTES = KILN_PRINT_WORDS * sizeof(uint64_t) };

/* Reports of one size. */
typedef struct {
    kiln_allocation memory;
    void *spare[SMALL_REPORTS];
    unsigned spare_count;
    kiln_event *first_waiting, *last_waiting;
} shelf;

struct kiln_reports {
    pthread_mutex_t lock;
    shelf for_asserts, for_prints;
};

static shelf *shelf_for(struct kiln_reports *reports, const kiln_kernel_info *kernel)
{
    return kernel->uses & KILN_USES_PRINT ? &reports->for_prints : &reports->for_asserts;
}

/* A stream starts a launch before the one that it follows has been collected. With a single report
 * to print to, their output still comes in order. */
static kiln_status stock(shelf *empty, kiln_device *device, bool prints)
{
    unsigned printers = kiln_device_has_streams(device) ? 1 : CPU_PRINTERS;
    unsigned count = prints ? printers : SMALL_REPORTS;
    size_t each = kiln_round_up(sizeof(kiln_report) + (prints ? PRINT_BYTES : 0), KILN_BLOCK_ALIGN);
    kiln_allocation memory = {NULL, count * each, KILN_MEMORY_HOST, device};
    KILN_TRY(device->driver->allocate(&memory));
    empty->memory = memory;
    while (count > 0)
        empty->spare[empty->spare_count++] = (char *)memory.base + (--count * each);
    return KILN_OK;
}

static struct kiln_reports *reports_of(kiln_device *device)
{
    struct kiln_reports *reports = atomic_load(&device->reports);
    struct kiln_reports *made = reports ? NULL : calloc(1, sizeof *made);
    if (!made)
        return reports;
    pthread_mutex_init(&made->lock, NULL);
    if (atomic_compare_exchange_strong(&device->reports, &reports, made))
        return made;
    free(made);
    return reports;
}

kiln_status kiln_reports_reserve(kiln_device *device, const kiln_kernel_info *kernel)
{
    if (!(kernel->uses & KILN_USES_REPORT))
        return KILN_OK;
    struct kiln_reports *reports = reports_of(device);
    if (!reports)
        return kiln_no_memory("kernels' reports");
    shelf *needed = shelf_for(reports, kernel);
    pthread_mutex_lock(&reports->lock);
    kiln_status status =
        needed->memory.base ? KILN_OK : stock(needed, device, kernel->uses & KILN_USES_PRINT);
    pthread_mutex_unlock(&reports->lock);
    if (status != KILN_OK)
        kiln_error_set("kernel %s uses printf, assert or a trap, which need host memory: %s",
                       kernel->name, kiln_error_message());
    return status;
}

void kiln_reports_destroy(kiln_device *device)
{
    struct kiln_reports *reports = device->reports;
    if (!reports)
        return;
    if (reports->for_asserts.memory.base)
        device->driver->deallocate(&reports->for_asserts.memory);
    if (reports->for_prints.memory.base)
        device->driver->deallocate(&reports->for_prints.memory);
    pthread_mutex_destroy(&reports->lock);
    free(reports);
}

/* ---- Lending */

static const kiln_kernel_info *kernel_of(const kiln_event *event)
{
    return event->command.launch.program->info;
}

static void hand_over(kiln_event *event, void *report)
{
    memset(report, 0, sizeof(kiln_report));
    char *end = (char *)event->command.launch.args + kernel_of(event)->arg_bytes;
    memcpy(end - sizeof report, (const void *)&report, sizeof report);
    event->report = report;
}

bool kiln_report_lend(kiln_event *event)
{
    struct kiln_reports *reports = event->device->reports;
    shelf *from = shelf_for(reports, kernel_of(event));
    pthread_mutex_lock(&reports->lock);
    bool lent = from->spare_count > 0;
    if (lent) {
        hand_over(event, from->spare[--from->spare_count]);
    } else {
        event->next = NULL;
        *(from->first_waiting ? &from->last_waiting->next : &from->first_waiting) = event;
        from->last_waiting = event;
    }
    pthread_mutex_unlock(&reports->lock);
    return lent;
}

static kiln_event *take_back(kiln_event *event)
{
    struct kiln_reports *reports = event->device->reports;
    shelf *to = shelf_for(reports, kernel_of(event));
    pthread_mutex_lock(&reports->lock);
    kiln_event *waiting = to->first_waiting;
    if (waiting) {
        to->first_waiting = waiting->next;
        hand_over(waiting, event->report);
    } else {
        to->spare[to->spare_count++] = event->report;
    }
    pthread_mutex_unlock(&reports->lock);
    event->report = NULL;
    return waiting;
}

/* ---- Reading. A kernel that writes wildly may have left anything here. */

static kiln_status print(const kiln_event *event, const kiln_report *report)
{
    const kiln_kernel_info *kernel = kernel_of(event);
    bool dropped = report->wanted > KILN_PRINT_WORDS;
    kiln_tasks_may_block();
    bool whole =
        kiln_print_records(kernel->texts, report->records,
                           kiln_min(dropped ? report->kept : report->wanted, KILN_PRINT_WORDS));
    if (dropped)
        kiln_log(event->device->context, KILN_LOG_WARN,
                 "kernel %s: some of printf's output was dropped: a launch may fill %d bytes of "
                 "buffer, and this one needed %" PRIu64 ". Print from fewer work-items",
                 kernel->name, PRINT_BYTES, report->wanted * sizeof(uint64_t));
    if (!whole)
        return kiln_fail(KILN_ERROR_OUT_OF_MEMORY,
                         "kernel %s ran, but there was no memory to print all of its output",
                         kernel->name);
    return KILN_OK;
}

static kiln_status explain_failure(const kiln_event *event, const kiln_report *report)
{
    const kiln_kernel_info *kernel = kernel_of(event);
    char item[96] = "", others[64] = "";
    for (unsigned dim = 0; dim < event->command.launch.grid.dims; dim++)
        kiln_append(item, sizeof item, "%s%" PRIu64, dim ? ", " : "", report->item[dim]);
    if (report->failures > 1)
        kiln_append(others, sizeof others, "; %" PRIu64 " more failed too", report->failures - 1);
    bool brackets = event->command.launch.grid.dims > 1;
    return kiln_fail(KILN_ERROR_KERNEL, "%.3000s in work-item %s%s%s of kernel %s%s",
                     kiln_report_text_at(kernel->texts, report->assertion), brackets ? "(" : "",
                     item, brackets ? ")" : "", kernel->name, others);
}

kiln_event *kiln_report_collect(kiln_event *event, kiln_outcome *outcome)
{
    const kiln_report *report = event->report;
    /* After a fault the device may not have finished writing, and the memory may be gone. */
    if (outcome->status == KILN_OK) {
        bool prints = report->wanted && (kernel_of(event)->uses & KILN_USES_PRINT);
        kiln_status status = prints ? print(event, report) : KILN_OK;
        *outcome = kiln_outcome_of(report->failures ? explain_failure(event, report) : status);
    }
    return take_back(event);
}
