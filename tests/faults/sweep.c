/* Fails the calls of each program in turn, on each device. KILN_TEST_FAULTS says which calls:
 * unset for a seeded few, "all", or one call's number. */
#include "tests/faults/trial.h"
#include "tests/support/support.h"

#include <glib.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CPU, CHECK, REHEARSAL, CUDA, HSA, OPENCL, DEVICES };
enum { SAMPLE = 10, SLOW_SAMPLE = 2, MAX_COMPLAINTS = 5 };

static const char *const device_names[] = {"cpu", "check", "rehearsal", "cuda", "hsa", "opencl"};

static void use_device(int device, bool twice)
{
    g_setenv("KILN_DEVICE", device == REHEARSAL ? "gpu" : device_names[device], TRUE);
    g_setenv("FAKE_GPU_QUIET", "1", TRUE);
    if (device == REHEARSAL) {
        g_setenv("KILN_ARCH", twice ? "sm_86,sm_90" : "sm_86", TRUE);
        g_setenv("KILN_UNSUPPORTED_ARCH", "1", TRUE);
    } else if (device == CUDA || device == HSA) {
        const char *card = device == CUDA ? "sm_86" : "gfx908";
        test_use_fake_gpu(twice ? test_format("%s,%s", card, card) : card);
    } else if (device == OPENCL) {
        test_use_opencl("pocl");
    }
}

static const char *choice(void)
{
    const char *setting = getenv("KILN_TEST_FAULTS");
    return setting ? setting : "";
}

typedef struct {
    survey known;
    size_t trials[CALL_KINDS];
    GString *complaints;
    size_t complaint_count;
} sweep;

static bool try_one(sweep *s, fault planned)
{
    verdict result = trial_run(&s->known, planned);
    s->trials[result.kind] += result.reached;
    if (result.complaint)
        g_string_append_printf(s->complaints, "\n%.600s", result.complaint);
    if (result.complaint) /* One hang is slow enough. */
        s->complaint_count += strstr(result.complaint, HANGS) ? MAX_COMPLAINTS : 1;
    g_free(result.complaint);
    return result.reached && s->complaint_count < MAX_COMPLAINTS;
}

/* Threads make the count vary a little, so the last call is the last that a trial reaches. */
static void try_every_call(sweep *s)
{
    for (size_t number = 1; s->complaint_count < MAX_COMPLAINTS; number++) {
        bool reached = try_one(s, (fault){.number = number});
        if (s->complaint_count < MAX_COMPLAINTS &&
            !try_one(s, (fault){.number = number, .persists = true}) && !reached &&
            number > s->known.calls)
            return;
    }
}

/* The device itself fails, at each kernel and copy in turn. */
static void try_device_faults(sweep *s, int device, int most)
{
    static const char *const rules[][3][2] = {
        [CUDA] = {{"kernel", "700"}, {"copy", "719"}},
        [HSA] = {{"kernel", "41"}, {"copy", "1"}, {"page_fault", "1"}},
    };
    for (size_t i = 0; (device == CUDA || device == HSA) && i < 3 && rules[device][i][0]; i++) {
        const char *const *rule = rules[device][i];
        for (int n = 1; n <= most; n++)
            if (!try_one(s, (fault){.device_rule = test_format("%s:%d:%s", rule[0], n, rule[1])}))
                break;
    }
}

static void try_some_calls(sweep *s, guint32 seed, int count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int i = 0; i < count; i++)
        try_one(s, (fault){.number = g_rand_int_range(random, 1, (int)s->known.calls + 1),
                           .persists = i % 2});
}

/* What is kept for the whole process: HSA's cards, their engines and its signals, which have two
 * parts; and a trace with its file. */
static size_t count_lasting(int device, const program *subject)
{
    return (device == HSA ? 4 : 0) + (subject->traces ? 2 : 0);
}

static void sweep_on(int device, const program *subject)
{
    use_device(device, subject->pairs);
    bool reads_cache = subject->compiles || (device == CPU && subject == programs);
    sweep s = {{.subject = subject,
                .spares_compiler = !reads_cache,
                .lasting_count = count_lasting(device, subject)},
               .complaints = g_string_new(NULL)};
    const char *complaint = survey_make(&s.known);
    ck_assert_msg(!complaint, "%s: %s", subject->name, complaint);
    ck_assert_uint_gt(s.known.calls, 0);

    if (g_str_equal(choice(), "all")) {
        try_every_call(&s);
        try_device_faults(&s, device, INT_MAX);
        printf("# %s on %s: %zu memory, %zu thread, %zu file, %zu driver\n", subject->name,
               device_names[device], s.trials[CALL_MEMORY], s.trials[CALL_THREAD],
               s.trials[CALL_FILE], s.trials[CALL_DRIVER]);
    } else if (*choice()) {
        try_one(&s, (fault){.number = strtoul(choice(), NULL, 10),
                            .persists = g_str_has_suffix(choice(), "+")});
    } else {
        try_some_calls(&s, g_str_hash(subject->name) + device,
                       reads_cache || device == OPENCL ? SLOW_SAMPLE : SAMPLE);
        if (subject->inspect)
            try_device_faults(&s, device, 1);
    }
    ck_assert_msg(s.complaint_count == 0, "%s on %s:%s", subject->name, device_names[device],
                  s.complaints->str);
    g_string_free(s.complaints, TRUE);
}

/* Most of a sample's time goes on compiling and on starting drivers, so it has few programs. */
static bool is_in_sample(int device, const program *subject)
{
    if (subject->compiles || subject->warms_up)
        return false;
    if (device == CPU || subject->device || g_str_equal(subject->name, "updates"))
        return true;
    return (device == CUDA || device == HSA) && subject == programs;
}

/* The program of this number among those that suit the device, or NULL. */
static const program *program_for(int device, int number)
{
    for (const program *subject = programs; subject < programs + program_count; subject++)
        if ((!subject->device || g_str_equal(subject->device, device_names[device])) &&
            (*choice() || is_in_sample(device, subject)) && number-- == 0)
            return subject;
    return NULL;
}

static int count_programs(int device)
{
    int count = 0;
    while (program_for(device, count))
        count++;
    return count;
}

#define SWEEP(name, device)                        \
    START_TEST(name)                               \
    {                                              \
        sweep_on(device, program_for(device, _i)); \
    }                                              \
    END_TEST

SWEEP(cpu_survives_each_failure, CPU)
SWEEP(check_survives_each_failure, CHECK)
SWEEP(rehearsal_survives_each_failure, REHEARSAL)
SWEEP(cuda_survives_each_failure, CUDA)
SWEEP(hsa_survives_each_failure, HSA)
SWEEP(opencl_survives_each_failure, OPENCL)

TEST_SUITE(sweep)
{
    if (*choice())
        tcase_set_timeout(tests, 0);
    tcase_add_loop_test(tests, cpu_survives_each_failure, 0, count_programs(CPU));
    tcase_add_loop_test(tests, check_survives_each_failure, 0, count_programs(CHECK));
    tcase_add_loop_test(tests, rehearsal_survives_each_failure, 0, count_programs(REHEARSAL));
    tcase_add_loop_test(tests, cuda_survives_each_failure, 0, count_programs(CUDA));
    tcase_add_loop_test(tests, hsa_survives_each_failure, 0, count_programs(HSA));
    tcase_add_loop_test(tests, opencl_survives_each_failure, 0, count_programs(OPENCL));
}
