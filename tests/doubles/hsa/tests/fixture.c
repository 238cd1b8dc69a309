#include "tests/doubles/hsa/tests/fixture.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

fixture the;
program loaded;

static hsa_status_t note_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa_device_type_t type;
    ASSERT_HSA(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type == HSA_DEVICE_TYPE_CPU)
        the.cpu = agent;
    else if (type == HSA_DEVICE_TYPE_GPU)
        the.cards[the.card_count++] = agent;
    return HSA_STATUS_SUCCESS;
}

void find_agents(void)
{
    /* The sandbox hides every card, for fear of real ones. */
    if (g_strcmp0(getenv("ROCR_VISIBLE_DEVICES"), "-1") == 0)
        unsetenv("ROCR_VISIBLE_DEVICES");
    the.card_count = 0;
    ASSERT_HSA(hsa_init());
    ASSERT_HSA(hsa_iterate_agents(note_agent, NULL));
}

typedef struct {
    uint32_t flags;
    hsa_amd_memory_pool_t found;
} pool_search;

static hsa_status_t match_pool(hsa_amd_memory_pool_t pool, void *data)
{
    pool_search *search = data;
    uint32_t flags;
    ASSERT_HSA(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    search->found = pool;
    return flags & search->flags ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static hsa_amd_memory_pool_t find_pool(hsa_agent_t agent, uint32_t flags)
{
    pool_search search = {.flags = flags};
    ck_assert_int_eq(hsa_amd_agent_iterate_memory_pools(agent, match_pool, &search),
                     HSA_STATUS_INFO_BREAK);
    return search.found;
}

static void note_queue_error(hsa_status_t status, hsa_queue_t *source, void *unused)
{
    (void)source, (void)unused;
    hsa_signal_store_screlease(the.queue_error, status);
}

void set_up(void)
{
    setenv("FAKE_GPU_QUIET", "1", false);
    find_agents();
    the.kernarg_pool = find_pool(the.cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
    the.host_pool = find_pool(the.cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
    the.card_pool = find_pool(the.cards[0], HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
    the.queue_error = new_signal(0);
    ASSERT_HSA(hsa_queue_create(the.cards[0], 64, HSA_QUEUE_TYPE_SINGLE, note_queue_error, NULL,
                                UINT32_MAX, UINT32_MAX, &the.queue));
    the.in = allocate(the.host_pool, BYTES);
    the.out = allocate(the.host_pool, BYTES);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < ITEMS; i++)
        the.in[i] = g_rand_int(random);
    char name[64];
    ASSERT_HSA(hsa_agent_get_info(the.cards[0], HSA_AGENT_INFO_NAME, name));
    load(name);
}

void read_code(const char *name)
{
    const char *path = test_build_path(test_format("tests/doubles/hsa/tests/%s.hsaco", name));
    loaded.bytes = (char *)test_read_file(path, &loaded.size);
}

hsa_status_t try_to_load(void)
{
    ASSERT_HSA(
        hsa_code_object_reader_create_from_memory(loaded.bytes, loaded.size, &loaded.reader));
    ASSERT_HSA(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                         NULL, &loaded.executable));
    return hsa_executable_load_agent_code_object(loaded.executable, the.cards[0], loaded.reader,
                                                 NULL, NULL);
}

void load(const char *name)
{
    read_code(name);
    ASSERT_HSA(try_to_load());
    ASSERT_HSA(hsa_executable_freeze(loaded.executable, NULL));
}

hsa_executable_symbol_t find_symbol(const char *name)
{
    hsa_executable_symbol_t symbol;
    ASSERT_HSA(hsa_executable_get_symbol_by_name(loaded.executable, name, the.cards, &symbol));
    return symbol;
}

void *allocate(hsa_amd_memory_pool_t pool, size_t size)
{
    void *memory = NULL;
    ASSERT_HSA(hsa_amd_memory_pool_allocate(pool, size, 0, &memory));
    ASSERT_HSA(hsa_amd_agents_allow_access(1, the.cards, NULL, memory));
    return memory;
}

hsa_signal_t new_signal(hsa_signal_value_t value)
{
    hsa_signal_t signal;
    ASSERT_HSA(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

hsa_signal_value_t wait_while(hsa_signal_t signal, hsa_signal_value_t value)
{
    hsa_signal_value_t now;
    do
        now = hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_NE, value, UINT64_MAX,
                                        HSA_WAIT_STATE_BLOCKED);
    while (now == value);
    return now;
}

uint16_t packet_header(hsa_packet_type_t type, bool in_order, hsa_fence_scope_t acquire,
                       hsa_fence_scope_t release)
{
    return type | in_order << HSA_PACKET_HEADER_BARRIER |
           acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
           release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

hsa_kernel_dispatch_packet_t new_dispatch(const char *kernel, void *out, const void *in, uint32_t n)
{
    struct {
        void *out;
        const void *in;
        uint32_t n;
    } *arguments = allocate(the.kernarg_pool, 512);
    arguments->out = out, arguments->in = in, arguments->n = n;
    hsa_kernel_dispatch_packet_t packet = {.header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH,
                                                                   true, HSA_FENCE_SCOPE_SYSTEM,
                                                                   HSA_FENCE_SCOPE_SYSTEM),
                                           .setup = 1,
                                           .workgroup_size_x = GROUP_ITEMS,
                                           .workgroup_size_y = 1,
                                           .workgroup_size_z = 1,
                                           .grid_size_x = ITEMS,
                                           .grid_size_y = 1,
                                           .grid_size_z = 1,
                                           .kernarg_address = arguments,
                                           .completion_signal = new_signal(1)};
    hsa_executable_symbol_t symbol = find_symbol(test_format("%s.kd", kernel));
    ASSERT_HSA(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                              &packet.kernel_object));
    ASSERT_HSA(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &packet.group_segment_size));
    ASSERT_HSA(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
        &packet.private_segment_size));
    return packet;
}

hsa_barrier_and_packet_t new_barrier(hsa_signal_t dependency)
{
    return (hsa_barrier_and_packet_t){.header = packet_header(HSA_PACKET_TYPE_BARRIER_AND, true,
                                                              HSA_FENCE_SCOPE_SYSTEM,
                                                              HSA_FENCE_SCOPE_SYSTEM),
                                      .dep_signal[2] = dependency,
                                      .completion_signal = new_signal(1)};
}

uint64_t write_packet(const void *packet)
{
    uint64_t index = hsa_queue_add_write_index_relaxed(the.queue, 1);
    while (index - hsa_queue_load_read_index_scacquire(the.queue) >= the.queue->size)
        g_usleep(50);
    uint32_t *slot = (uint32_t *)the.queue->base_address + index % the.queue->size * 16, first;
    memcpy(&first, packet, sizeof first);
    memcpy(slot + 1, (const char *)packet + sizeof first, 60);
    __atomic_store_n(slot, first, __ATOMIC_RELEASE);
    return index;
}

void submit(const void *packet)
{
    hsa_signal_store_screlease(the.queue->doorbell_signal,
                               (hsa_signal_value_t)write_packet(packet));
}

hsa_status_t try_to_run(hsa_kernel_dispatch_packet_t packet)
{
    submit(&packet);
    hsa_signal_t signals[] = {packet.completion_signal, the.queue_error};
    hsa_signal_condition_t conditions[] = {HSA_SIGNAL_CONDITION_EQ, HSA_SIGNAL_CONDITION_NE};
    hsa_amd_signal_wait_any(2, signals, conditions, (hsa_signal_value_t[]){0, 0}, UINT64_MAX,
                            HSA_WAIT_STATE_BLOCKED, NULL);
    return (hsa_status_t)hsa_signal_load_relaxed(the.queue_error);
}

void run(hsa_kernel_dispatch_packet_t packet)
{
    ASSERT_HSA(try_to_run(packet));
}

hsa_signal_t close_gate(void)
{
    hsa_signal_t gate = new_signal(1);
    hsa_barrier_and_packet_t barrier = new_barrier(gate);
    submit(&barrier);
    return gate;
}

hsa_signal_t submit_behind_gate(hsa_kernel_dispatch_packet_t packet)
{
    hsa_signal_t gate = close_gate();
    submit(&packet);
    return gate;
}

hsa_signal_t start_copy(void *to, const void *from, size_t size, hsa_signal_t dependency)
{
    hsa_signal_t done = new_signal(1);
    ASSERT_HSA(hsa_amd_memory_async_copy(to, the.cards[0], from, the.cards[0], size,
                                         dependency.handle != 0,
                                         dependency.handle ? &dependency : NULL, done));
    return done;
}

void assert_dies(void (*scenario)(void), int signal, const char *message)
{
    const char *log = test_scratch_path("stderr");
    int file = creat(log, 0666);
    ck_assert_int_ge(file, 0);
    pid_t child = test_fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(file, STDERR_FILENO);
        scenario();
        _exit(0);
    }
    close(file);
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ASSERT_CONTAINS(test_read_file(log, NULL), message);
    ck_assert_msg(WIFSIGNALED(status) && WTERMSIG(status) == signal, "it ended with status %#x",
                  status);
}
