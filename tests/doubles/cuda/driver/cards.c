#include "tests/doubles/cuda/driver/cards.h"

#include <stdio.h>

static card cards[MAX_CARDS];
static unsigned card_count;

static unsigned shared_kib(unsigned version)
{
    switch (version) {
    case 70:
    case 72:
        return 96;
    case 75:
        return 64;
    case 80:
    case 87:
        return 163;
    default:
        return version < 70 ? 48 : version >= 90 && version < 120 ? 227 : 99;
    }
}

static void add_card(const char *name, unsigned place)
{
    guint64 version, size;
    if (!g_str_has_prefix(name, "sm_") ||
        !g_ascii_string_to_unsigned(name + 3, 10, 50, 999, &version, NULL) || place >= MAX_CARDS)
        fake_unsupported("FAKE_GPU_CUDA: %s is not one of up to %d cards like sm_86", name,
                         MAX_CARDS);
    card *added = &cards[card_count];
    *added = (card){
        .ordinal = (CUdevice)card_count++,
        .place = place,
        .version = version,
        .max_shared_bytes = shared_kib(version) * 1024,
        .total_bytes = fake_setting_number("FAKE_GPU_MEMORY_MIB", 4096) << 20,
    };
    g_auto(GStrv) grid =
        g_strsplit(fake_setting("FAKE_GPU_GRID", "2147483647,65535,65535"), ",", -1);
    for (unsigned i = 0; i < 3; i++) {
        if (g_strv_length(grid) != 3 ||
            !g_ascii_string_to_unsigned(grid[i], 10, 1, INT32_MAX, &size, NULL))
            fake_unsupported("FAKE_GPU_GRID is not X,Y,Z");
        added->max_grid[i] = size;
    }
}

/* An index, or a prefix of just one card's UUID. Gives `count` for anything else. */
static unsigned place_named(const char *item, unsigned count)
{
    guint64 index;
    if (g_ascii_string_to_unsigned(item, 10, 0, count, &index, NULL))
        return index;
    unsigned found = count, matches = 0;
    for (unsigned place = 0; place < count && g_str_has_prefix(item, "GPU-"); place++) {
        g_autofree char *uuid = g_strdup_printf("GPU-fa4e%04x-0000-0000-0000-000000000000", place);
        if (g_str_has_prefix(uuid, item)) {
            found = place;
            matches++;
        }
    }
    return matches == 1 ? found : count;
}

unsigned cards_find(void)
{
    const char *list = fake_setting("FAKE_GPU_CUDA", "sm_86");
    g_auto(GStrv) names = g_strsplit(g_str_equal(list, "none") ? "" : list, ",", -1);
    unsigned count = g_strv_length(names);
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    for (unsigned place = 0; !visible && place < count; place++)
        add_card(names[place], place);

    g_auto(GStrv) items = g_strsplit(visible ? visible : "", ",", -1);
    uint64_t taken = 0;
    for (char **item = items; *item; item++) {
        unsigned place = place_named(g_strstrip(*item), count);
        if (place == count || taken >> place & 1)
            break;
        add_card(names[place], place);
        taken |= UINT64_C(1) << place;
    }
    return card_count;
}

CUresult card_of(CUdevice ordinal, card **out)
{
    REQUIRE((unsigned)ordinal < card_count, INVALID_DEVICE);
    *out = &cards[ordinal];
    return CUDA_SUCCESS;
}

bool card_reaches(const card *from, const card *to)
{
    return from != to && fake_setting_number("FAKE_GPU_PEERS", 1);
}

unsigned card_managed_level(const card *gpu)
{
    return fake_setting_number("FAKE_GPU_MANAGED", gpu->version < 60 ? 1 : 2);
}

/* Starts a query about the card `dev`, whose answer goes to `out`. */
#define ENTER_CARD(out)      \
    ENTER();                 \
    card *gpu;               \
    TRY(card_of(dev, &gpu)); \
    REQUIRE(out, INVALID_VALUE)

CUresult cuDeviceGetCount(int *count)
{
    ENTER();
    REQUIRE(count, INVALID_VALUE);
    *count = (int)card_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    CUdevice dev = ordinal;
    ENTER_CARD(device);
    *device = gpu->ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ENTER_CARD(name && len > 0);
    snprintf(name, len, "Fake GPU sm_%u", gpu->version);
    return CUDA_SUCCESS;
}

static CUresult answer_uuid(CUuuid *uuid, const card *gpu)
{
    *uuid = (CUuuid){{(char)0xfa, 0x4e, 0, (char)gpu->place}};
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    ENTER_CARD(uuid);
    return answer_uuid(uuid, gpu);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    system_check_age(__func__);
    ENTER_CARD(uuid);
    return answer_uuid(uuid, gpu);
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice dev)
{
    ENTER_CARD(bytes);
    *bytes = gpu->total_bytes;
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev)
{
    ENTER_CARD(canAccessPeer);
    card *peer;
    TRY(card_of(peerDev, &peer));
    *canAccessPeer = card_reaches(gpu, peer);
    return CUDA_SUCCESS;
}

#define IS(name, value)              \
    case CU_DEVICE_ATTRIBUTE_##name: \
        return (value)

static unsigned attribute(const card *gpu, CUdevice_attribute which)
{
    /* NOLINTBEGIN(bugprone-branch-clone) */
    switch (which) {
        IS(COMPUTE_CAPABILITY_MAJOR, gpu->version / 10);
        IS(COMPUTE_CAPABILITY_MINOR, gpu->version % 10);
        IS(MAX_THREADS_PER_BLOCK, MAX_BLOCK_THREADS);
        IS(MAX_BLOCK_DIM_X, MAX_BLOCK_THREADS);
        IS(MAX_BLOCK_DIM_Y, MAX_BLOCK_THREADS);
        IS(MAX_BLOCK_DIM_Z, MAX_BLOCK_Z);
        IS(MAX_GRID_DIM_X, gpu->max_grid[0]);
        IS(MAX_GRID_DIM_Y, gpu->max_grid[1]);
        IS(MAX_GRID_DIM_Z, gpu->max_grid[2]);
        IS(MAX_SHARED_MEMORY_PER_BLOCK, DEFAULT_SHARED_BYTES);
        IS(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu->max_shared_bytes);
        IS(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, gpu->max_shared_bytes + 1024);
        IS(MAX_REGISTERS_PER_BLOCK, 65536);
        IS(MAX_REGISTERS_PER_MULTIPROCESSOR, 65536);
        IS(MAX_THREADS_PER_MULTIPROCESSOR, 1536);
        IS(MAX_BLOCKS_PER_MULTIPROCESSOR, 16);
        IS(MULTIPROCESSOR_COUNT, 4);
        IS(WARP_SIZE, 32);
        IS(TOTAL_CONSTANT_MEMORY, 65536);
        IS(L2_CACHE_SIZE, 1 << 20);
        IS(CLOCK_RATE, 1000000);
        IS(MEMORY_CLOCK_RATE, 1000000);
        IS(GLOBAL_MEMORY_BUS_WIDTH, 128);
        IS(ASYNC_ENGINE_COUNT, 2);
        IS(CONCURRENT_KERNELS, 1);
        IS(UNIFIED_ADDRESSING, 1);
        IS(CAN_MAP_HOST_MEMORY, 1);
        IS(HOST_REGISTER_SUPPORTED, 1);
        IS(CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 1);
        IS(MANAGED_MEMORY, card_managed_level(gpu) > 0);
        IS(CONCURRENT_MANAGED_ACCESS, card_managed_level(gpu) > 1);
        IS(MEMORY_POOLS_SUPPORTED, system_version() >= 11020);
        IS(PAGEABLE_MEMORY_ACCESS, 0);
        IS(HOST_NATIVE_ATOMIC_SUPPORTED, 0);
        IS(INTEGRATED, 0);
        IS(ECC_ENABLED, 0);
        IS(KERNEL_EXEC_TIMEOUT, 0);
        IS(COMPUTE_MODE, CU_COMPUTEMODE_DEFAULT);
        IS(PCI_DOMAIN_ID, 0);
        IS(PCI_BUS_ID, 1 + gpu->place);
        IS(PCI_DEVICE_ID, 0);
    default:
        fake_unsupported("cuDeviceGetAttribute: attribute %d", which);
    }
    /* NOLINTEND(bugprone-branch-clone) */
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    ENTER_CARD(pi && attrib > 0 && attrib < CU_DEVICE_ATTRIBUTE_MAX);
    *pi = (int)attribute(gpu, attrib);
    return CUDA_SUCCESS;
}
