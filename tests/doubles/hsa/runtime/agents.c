#include "tests/doubles/hsa/runtime/agents.h"

#include <stdio.h>
#include <stdlib.h>

/* Each kind of handle has its own range, so that one taken for another is refused. */
enum { FIRST_AGENT_HANDLE = 0xa6e00, FIRST_ISA_HANDLE = 0x15a00 };

typedef struct {
    char text[64];
} name_text;

typedef struct {
    char text[21];
} uuid_text;

static fake_agent agents[MAX_AGENTS];
static fake_agent *listed[MAX_AGENTS + 1];

static uuid_text uuid_of(const fake_agent *agent)
{
    uuid_text uuid = {"CPU-XX"};
    if (agent->is_card)
        snprintf(uuid.text, sizeof uuid.text, "GPU-fa4e00000000000%x", agent->index % 16);
    return uuid;
}

static fake_agent *find_card(const char *word, unsigned card_count)
{
    guint64 index;
    if (g_ascii_string_to_unsigned(word, 10, 0, card_count - 1, &index, NULL))
        return &agents[index];
    fake_agent *found = NULL;
    for (unsigned i = 0; i < card_count && strlen(word) > strlen("GPU-"); i++) {
        if (g_ascii_strncasecmp(uuid_of(&agents[i]).text, word, strlen(word)) == 0) {
            if (found)
                return NULL;
            found = &agents[i];
        }
    }
    return found;
}

static void list_agents(unsigned card_count)
{
    fake_agent **next = listed;
    *next++ = &agents[AGENT_DSP];
    const char *filter = getenv("ROCR_VISIBLE_DEVICES");
    g_auto(GStrv) words = g_strsplit(filter ? filter : "", ",", -1);
    for (unsigned i = 0; filter ? words[i] != NULL : i < card_count; i++) {
        fake_agent *card = filter ? find_card(g_strstrip(words[i]), card_count) : &agents[i];
        if (!card || card->is_visible)
            break;
        card->is_visible = true;
        *next++ = card;
    }
    *next++ = &agents[AGENT_CPU];
    *next = NULL;
}

static hsa_status_t read_override(name_text *name)
{
    const char *version = getenv("HSA_OVERRIDE_GFX_VERSION");
    if (!version)
        return HSA_STATUS_SUCCESS;
    g_auto(GStrv) parts = g_strsplit(version, ".", -1);
    guint64 numbers[3];
    REQUIRE(g_strv_length(parts) == 3, OUT_OF_RESOURCES);
    for (int i = 0; i < 3; i++)
        REQUIRE(g_ascii_string_to_unsigned(parts[i], 10, 0, 255, &numbers[i], NULL),
                OUT_OF_RESOURCES);
    snprintf(name->text, sizeof name->text, "gfx%" PRIu64 "%" PRIx64 "%" PRIx64, numbers[0],
             numbers[1], numbers[2]);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t agents_discover(void)
{
    g_auto(GStrv) names = g_strsplit(fake_setting("FAKE_GPU_HSA", "gfx908"), ",", -1);
    unsigned card_count = g_strv_length(names);
    if (card_count > MAX_CARDS)
        fake_unsupported("FAKE_GPU_HSA lists more than %d cards", MAX_CARDS);
    REQUIRE(!g_str_equal(names[0], "none"), OUT_OF_RESOURCES);
    name_text override = {""};
    TRY(read_override(&override));

    for (unsigned i = 0; i < MAX_AGENTS; i++)
        agents[i] = (fake_agent){.index = i, .is_visible = i >= MAX_CARDS};
    agents[AGENT_CPU].memory_bytes = 16ULL << 30;
    for (unsigned i = 0; i < card_count; i++) {
        fake_agent *card = &agents[i];
        card->is_card = true;
        card->processor =
            processor_from_name(*override.text ? override.text : g_strstrip(names[i]));
        card->processor.code_object_version =
            fake_setting_number("FAKE_GPU_CODE_OBJECT", card->processor.code_object_version);
        card->memory_bytes = fake_setting_number("FAKE_GPU_MEMORY_MIB", 4096) << 20;
        card->max_queues = fake_setting_number("FAKE_GPU_QUEUES", 128);
    }
    list_agents(card_count);
    return HSA_STATUS_SUCCESS;
}

fake_agent *agent_at(unsigned index)
{
    return &agents[index];
}

static fake_agent *visible_agent(uint64_t index)
{
    return index < MAX_AGENTS && agents[index].is_visible ? &agents[index] : NULL;
}

fake_agent *agent_from_handle(hsa_agent_t handle)
{
    return visible_agent(handle.handle - FIRST_AGENT_HANDLE);
}

hsa_agent_t agent_handle(const fake_agent *agent)
{
    return (hsa_agent_t){FIRST_AGENT_HANDLE + agent->index};
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void *), void *data)
{
    ENTER();
    REQUIRE(callback, INVALID_ARGUMENT);
    for (fake_agent **agent = listed; *agent; agent++)
        TRY(callback(agent_handle(*agent), data));
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t answer_name(void *value, const char *prefix, const char *name)
{
    memset(value, 0, sizeof(name_text));
    snprintf(value, sizeof(name_text), "%s%s", prefix, name);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t get_amd_info(const fake_agent *agent, unsigned attribute, void *value)
{
    switch (attribute) {
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        return answer_name(value, "Fake ", agent->is_card ? agent->processor.name : "host");
    case HSA_AMD_AGENT_INFO_UUID:
        return memcpy(value, uuid_of(agent).text, sizeof(uuid_text)), HSA_STATUS_SUCCESS;
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
        return ANSWER(uint32_t, 0);
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
        return ANSWER(uint32_t, agent->index);
    case HSA_AMD_AGENT_INFO_BDFID:
        return ANSWER(uint32_t, (agent->index + 1) << 8);
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
        return ANSWER(uint32_t, 64);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
        return ANSWER(uint32_t, 4);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
        return ANSWER(uint32_t, 40);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
        return ANSWER(uint32_t, 1000);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
        return ANSWER(uint32_t, 256);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
        return ANSWER(bool, false);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

static hsa_status_t answer_group_limits(void *value, uint16_t limit)
{
    const uint16_t limits[3] = {limit, limit, limit};
    memcpy(value, limits, sizeof limits);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t get_info(const fake_agent *agent, hsa_agent_info_t attribute, void *value)
{
    uint32_t if_card = agent->is_card ? UINT32_MAX : 0;
    switch (attribute) {
    case HSA_AGENT_INFO_NAME:
        return answer_name(value, "", agent->is_card ? agent->processor.name : "Fake host");
    case HSA_AGENT_INFO_VENDOR_NAME:
        return answer_name(value, "", agent->is_card ? "AMD" : "CPU");
    case HSA_AGENT_INFO_DEVICE:
        return ANSWER(hsa_device_type_t, agent->is_card              ? HSA_DEVICE_TYPE_GPU
                                         : agent->index == AGENT_CPU ? HSA_DEVICE_TYPE_CPU
                                                                     : HSA_DEVICE_TYPE_DSP);
    case HSA_AGENT_INFO_FEATURE:
        return ANSWER(hsa_agent_feature_t, if_card & HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    case HSA_AGENT_INFO_MACHINE_MODEL:
        return ANSWER(hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_PROFILE:
        return ANSWER(hsa_profile_t, agent->is_card ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
        return ANSWER(uint32_t, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    case HSA_AGENT_INFO_FAST_F16_OPERATION:
        return ANSWER(bool, agent->is_card);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
        return ANSWER(uint32_t, agent->processor.wave_lanes);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        return answer_group_limits(value, if_card & MAX_GROUP_ITEMS);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
        return ANSWER(uint32_t, if_card &MAX_GROUP_ITEMS);
    case HSA_AGENT_INFO_GRID_MAX_DIM:
        return memset(value, (int)if_card, sizeof(hsa_dim3_t)), HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_GRID_MAX_SIZE:
        return ANSWER(uint32_t, if_card);
    case HSA_AGENT_INFO_QUEUES_MAX:
        return ANSWER(uint32_t, agent->max_queues);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
        return ANSWER(uint32_t, if_card &MIN_QUEUE_PACKETS);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
        return ANSWER(uint32_t, if_card &MAX_QUEUE_PACKETS);
    case HSA_AGENT_INFO_QUEUE_TYPE:
        return ANSWER(hsa_queue_type32_t, HSA_QUEUE_TYPE_MULTI);
    case HSA_AGENT_INFO_NODE:
        return ANSWER(uint32_t, agent->index);
    case HSA_AGENT_INFO_CACHE_SIZE:
        return memcpy(value, (uint32_t[4]){16 << 10, 8 << 20}, sizeof(uint32_t[4])),
               HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_ISA:
        return ANSWER(hsa_isa_t, if_card & (FIRST_ISA_HANDLE + agent->index));
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
        return ANSWER(uint16_t, 1);
    default:
        return get_amd_info(agent, attribute, value);
    }
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
    ENTER();
    REQUIRE(agent_from_handle(agent), INVALID_AGENT);
    REQUIRE(value, INVALID_ARGUMENT);
    return get_info(agent_from_handle(agent), attribute, value);
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t, void *),
                                    void *data)
{
    ENTER();
    const fake_agent *card = agent_from_handle(agent);
    REQUIRE(card, INVALID_AGENT);
    REQUIRE(callback, INVALID_ARGUMENT);
    return card->is_card ? callback((hsa_isa_t){FIRST_ISA_HANDLE + card->index}, data)
                         : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value)
{
    ENTER();
    const fake_agent *card = visible_agent(isa.handle - FIRST_ISA_HANDLE);
    REQUIRE(card && card->is_card, INVALID_ISA);
    REQUIRE(value, INVALID_ARGUMENT);
    static const char *const sramecc[] = {"", "", ":sramecc-", ":sramecc+"};
    static const char *const xnack[] = {"", "", ":xnack-", ":xnack+"};
    g_autofree char *name =
        g_strconcat("amdgcn-amd-amdhsa--", card->processor.name, sramecc[card->processor.sramecc],
                    xnack[card->processor.xnack], NULL);
    switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH:
        return ANSWER(uint32_t, strlen(name) + 1);
    case HSA_ISA_INFO_NAME:
        return memcpy(value, name, strlen(name) + 1), HSA_STATUS_SUCCESS;
    case HSA_ISA_INFO_FAST_F16_OPERATION:
        return get_info(card, HSA_AGENT_INFO_FAST_F16_OPERATION, value);
    case HSA_ISA_INFO_WORKGROUP_MAX_DIM:
        return get_info(card, HSA_AGENT_INFO_WORKGROUP_MAX_DIM, value);
    case HSA_ISA_INFO_WORKGROUP_MAX_SIZE:
        return get_info(card, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, value);
    case HSA_ISA_INFO_GRID_MAX_DIM:
        return get_info(card, HSA_AGENT_INFO_GRID_MAX_DIM, value);
    case HSA_ISA_INFO_GRID_MAX_SIZE:
        return ANSWER(uint64_t, UINT64_MAX);
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}
