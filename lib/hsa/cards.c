/* The process's list of GPUs, and the runtime's news that one is lost. */
#include "lib/context/log.h"
#include "lib/hsa/hsa.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* A reset. It is newer than the oldest headers that will do, and starts with the agent too. */
enum { HARDWARE_EXCEPTION_EVENT = 1 };

static kiln_hsa_card *cards;
static char absence[512];     /* why there are none, or why some are left out */
static _Atomic pid_t starter; /* the process that has started the runtime, or 0 */
static bool ready;

static void start_probes(void)
{
    for (kiln_hsa_card *card = cards; card; card = card->next) {
        atomic_store(&card->unguarded, true);
        if (atomic_load(&card->used))
            kiln_hsa_engine_wake(card->engine);
    }
}

/* Runs on the runtime's thread. Unless a handler claims the event, the runtime aborts. */
static hsa_status_t note_loss(const hsa_amd_event_t *event, void *unused)
{
    (void)unused;
    if ((unsigned)event->event_type > HARDWARE_EXCEPTION_EVENT)
        return HSA_STATUS_ERROR;
    start_probes();
    for (kiln_hsa_card *card = cards; card; card = card->next) {
        if (card->agent.gpu.handle != event->memory_fault.agent.handle)
            continue;
        if (!atomic_load(&card->lost))
            card->loss = *event;
        atomic_store(&card->lost, true);
        if (!atomic_load(&card->used))
            break; /* It is the application's own fault. */
        kiln_hsa_engine_wake(card->engine);
        return HSA_STATUS_SUCCESS;
    }
    return HSA_STATUS_ERROR;
}

void kiln_hsa_describe_loss(const kiln_hsa_card *card)
{
    const hsa_amd_gpu_memory_fault_info_t *fault = &card->loss.memory_fault;
    uint32_t reasons = fault->fault_reason_mask;
    if (atomic_load(&card->silent))
        kiln_error_set("stopped answering (ROCm reports no page fault after a process's first)");
    else if (card->loss.event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT ||
             (reasons & (uint32_t)HSA_AMD_MEMORY_FAULT_HANG))
        kiln_error_set("was lost when the GPU was reset");
    else if (reasons & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC))
        kiln_error_set("was lost to an uncorrectable error in its memory");
    else
        kiln_error_set("was lost to a page fault at %#" PRIx64 " (%s)", fault->virtual_address,
                       reasons & HSA_AMD_MEMORY_FAULT_READ_ONLY ? "read-only memory"
                                                                : "outside its allocations");
}

static kiln_status add_card(hsa_agent_t gpu)
{
    kiln_hsa_agent agent;
    KILN_TRY(kiln_hsa_agent_describe(gpu, &agent));
    kiln_hsa_card *card = calloc(1, sizeof *card);
    if (!card || !(card->engine = kiln_hsa_engine_create(card))) {
        free(card);
        return kiln_no_memory("a device");
    }
    unsigned index = 0;
    kiln_hsa_card **end = &cards;
    for (; *end; end = &(*end)->next)
        index++;
    card->agent = agent;
    kiln_append(card->label, sizeof card->label, "hsa:%u (%s)", index, agent.info.name);
    *end = card;
    return KILN_OK;
}

/* One GPU that cannot be used does not hide the others. */
static hsa_status_t consider_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa_device_type_t type;
    KILN_HSA_TRY(kiln_hsa.hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type == HSA_DEVICE_TYPE_GPU && add_card(agent) != KILN_OK)
        kiln_append(absence, sizeof absence, "%s%s", absence[0] ? "; " : "", kiln_error_message());
    return HSA_STATUS_SUCCESS;
}

static kiln_status search(void)
{
    if (!starter)
        KILN_TRY(kiln_hsa_start());
    starter = getpid();
    absence[0] = '\0';
    hsa_status_t code =
        cards ? HSA_STATUS_SUCCESS : kiln_hsa.hsa_iterate_agents(consider_agent, NULL);
    if (!cards) {
        if (code != HSA_STATUS_SUCCESS)
            kiln_hsa_fail(KILN_ERROR_NOT_FOUND, code, "the ROCm runtime cannot list its GPUs");
        else
            kiln_error_set("%s", absence[0] ? absence : "the ROCm runtime lists no GPU");
        kiln_hsa_mention("ROCR_VISIBLE_DEVICES");
        kiln_hsa_mention(KILN_HSA_OVERRIDE);
        return KILN_ERROR_NOT_FOUND;
    }
    code = kiln_hsa.hsa_amd_register_system_event_handler(note_loss, NULL);
    if (code != HSA_STATUS_SUCCESS)
        return kiln_hsa_fail(KILN_ERROR_NOT_FOUND, code,
                             "the ROCm runtime will not report faults to Kiln");
    return KILN_OK;
}

kiln_status kiln_hsa_cards(const kiln_context *context, kiln_hsa_card **first)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (starter && starter != getpid())
        return kiln_fail(KILN_ERROR_NOT_FOUND,
                         "this process was forked after its parent had started the ROCm runtime, "
                         "which cannot be used again before exec");
    /* A search that fails is made again, as its cause may pass. */
    pthread_mutex_lock(&lock);
    kiln_status status = ready ? KILN_OK : search();
    ready = status == KILN_OK;
    pthread_mutex_unlock(&lock);
    KILN_TRY(status);
    if (absence[0])
        kiln_log(context, KILN_LOG_INFO, "%s", absence);
    *first = cards;
    return KILN_OK;
}
