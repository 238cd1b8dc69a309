#include "lib/compiler/host_cpu.h"

#include <cpuid.h>
#include <pthread.h>
#include <stddef.h>

enum { EAX = 1 << 0, EBX = 1 << 1, ECX = 1 << 2, EDX = 1 << 3 };

/* The leaves from which LLVM names the host and lists its features. Leaf 1's EBX and leaf
 * 0x80000008's ECX number the cores, so they are left out. */
static const struct {
    uint32_t leaf, subleaf, registers;
} queries[] = {
    {0x1, 0, EAX | ECX | EDX},
    {0x0, 0, EBX},
    {0x7, 0, EBX | ECX | EDX},
    {0x7, 1, EAX | EBX | ECX | EDX},
    {0xd, 1, EAX},
    {0x1e, 1, EAX},
    {0x24, 0, EBX},
    {0x80000001, 0, ECX | EDX},
    {0x80000008, 0, EBX},
};

static kiln_host_cpu host;

static void identify(void)
{
    /* Each cpuid traps in a virtual machine, so the highest leaves are asked for once. */
    const uint32_t highest[] = {__get_cpuid_max(0, NULL), __get_cpuid_max(0x80000000, NULL)};
    uint32_t *word = host.words;
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        uint32_t values[4] = {0};
        if (queries[i].leaf <= highest[queries[i].leaf >> 31])
            __cpuid_count(queries[i].leaf, queries[i].subleaf, values[0], values[1], values[2],
                          values[3]);
        for (unsigned reg = 0; reg < 4; reg++)
            if (queries[i].registers & (1U << reg))
                *word++ = values[reg];
    }
    if (host.words[1] & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(word[0]), "=d"(word[1]) : "c"(0));
}

kiln_host_cpu kiln_host_cpu_identify(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    return host;
}
