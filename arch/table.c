/* Every processor that Kiln can name. The tests hold this against LLVM's own lists, and the support
 * list in docs/architectures.md against this. */
#include "arch/text.h"

enum { KIB = 1024 };
enum { UNSUPPORTED, SUPPORTED };
enum { PLAIN = 0, XNACK = 1, SRAMECC = 2 };

#define CPU(name_, level)                  \
    {.name = (name_),                      \
     .triple = "x86_64-unknown-linux-gnu", \
     .family = KILN_FAMILY_CPU,            \
     .supported = true,                    \
     .version = (level),                   \
     .subgroup_size = 16,                  \
     .max_group_size = 4096,               \
     .max_local_bytes = 1024 * KIB,        \
     .max_static_local_bytes = 1024 * KIB, \
     .max_arg_bytes = 32 * KIB}

/* Past 48 KiB, shared memory has to be sized at launch. */
#define NVIDIA(number, letter, ptx, local_kib) \
    {.name = "sm_" #number #letter,            \
     .triple = "nvptx64-nvidia-cuda",          \
     .family = KILN_FAMILY_NVIDIA,             \
     .supported = (number) >= 50,              \
     .suffix = #letter[0],                     \
     .version = (number),                      \
     .subgroup_size = 32,                      \
     .max_group_size = 1024,                   \
     .max_local_bytes = (local_kib) * KIB,     \
     .max_static_local_bytes = 48 * KIB,       \
     .max_arg_bytes = 4 * KIB,                 \
     .ptx_version = (ptx)}

#define AMD_ROW(name_, version_, tier, wave, local_kib, features, generic_) \
    {.name = (name_),                                                       \
     .triple = "amdgcn-amd-amdhsa",                                         \
     .generic = (generic_),                                                 \
     .family = KILN_FAMILY_AMD,                                             \
     .supported = (tier) == SUPPORTED,                                      \
     .has_sramecc = ((features) & SRAMECC) != 0,                            \
     .has_xnack = ((features) & XNACK) != 0,                                \
     .version = (version_),                                                 \
     .subgroup_size = (wave),                                               \
     .max_group_size = 1024,                                                \
     .max_local_bytes = (local_kib) * KIB,                                  \
     .max_static_local_bytes = (local_kib) * KIB,                           \
     .max_arg_bytes = 4 * KIB,                                              \
     .code_object_version = (version_) ? 5 : 6}
#define AMD(number, ...) AMD_ROW("gfx" #number, 0x##number, __VA_ARGS__)
#define AMD_GENERIC(name, ...) AMD_ROW(name, 0, __VA_ARGS__, NULL)

const kiln_processor kiln_processors[] = {
    CPU("cpu", 0),
    CPU("x86-64", 1),
    CPU("x86-64-v2", 2),
    CPU("x86-64-v3", 3),
    CPU("x86-64-v4", 4),

    /* number, suffix, PTX version, KiB of shared memory. Exchanges in a warp need PTX 6.3. */
    NVIDIA(20, , 63, 48),
    NVIDIA(21, , 63, 48),
    NVIDIA(30, , 63, 48),
    NVIDIA(32, , 63, 48),
    NVIDIA(35, , 63, 48),
    NVIDIA(37, , 63, 48),
    NVIDIA(50, , 63, 48),
    NVIDIA(52, , 63, 48),
    NVIDIA(53, , 63, 48),
    NVIDIA(60, , 63, 48),
    NVIDIA(61, , 63, 48),
    NVIDIA(62, , 63, 48),
    NVIDIA(70, , 63, 96),
    NVIDIA(72, , 63, 96),
    NVIDIA(75, , 63, 64),
    NVIDIA(80, , 70, 163),
    NVIDIA(86, , 71, 99),
    NVIDIA(87, , 74, 163),
    NVIDIA(88, , 90, 99),
    NVIDIA(89, , 78, 99),
    NVIDIA(90, , 78, 227),
    NVIDIA(90, a, 80, 227),
    NVIDIA(100, , 86, 227),
    NVIDIA(100, a, 86, 227),
    NVIDIA(100, f, 88, 227),
    NVIDIA(101, , 86, 227),
    NVIDIA(101, a, 86, 227),
    NVIDIA(101, f, 88, 227),
    NVIDIA(103, , 88, 227),
    NVIDIA(103, a, 88, 227),
    NVIDIA(103, f, 88, 227),
    NVIDIA(110, , 90, 227),
    NVIDIA(110, a, 90, 227),
    NVIDIA(110, f, 90, 227),
    NVIDIA(120, , 87, 99),
    NVIDIA(120, a, 87, 99),
    NVIDIA(120, f, 88, 99),
    NVIDIA(121, , 88, 99),
    NVIDIA(121, a, 88, 99),
    NVIDIA(121, f, 88, 99),

    /* number, tier, wave size, KiB of LDS, target-id features, generic target */
    AMD(600, UNSUPPORTED, 64, 32, PLAIN, NULL),
    AMD(601, UNSUPPORTED, 64, 32, PLAIN, NULL),
    AMD(602, UNSUPPORTED, 64, 32, PLAIN, NULL),
    AMD(700, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(701, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(702, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(703, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(704, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(705, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(801, UNSUPPORTED, 64, 64, XNACK, NULL),
    AMD(802, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(803, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(805, UNSUPPORTED, 64, 64, PLAIN, NULL),
    AMD(810, UNSUPPORTED, 64, 64, XNACK, NULL),
    AMD(900, SUPPORTED, 64, 64, XNACK, "gfx9-generic"),
    AMD(902, UNSUPPORTED, 64, 64, XNACK, "gfx9-generic"),
    AMD(904, UNSUPPORTED, 64, 64, XNACK, "gfx9-generic"),
    AMD(906, SUPPORTED, 64, 64, SRAMECC | XNACK, "gfx9-generic"),
    AMD(908, SUPPORTED, 64, 64, SRAMECC | XNACK, NULL),
    AMD(909, UNSUPPORTED, 64, 64, XNACK, "gfx9-generic"),
    AMD(90a, SUPPORTED, 64, 64, SRAMECC | XNACK, NULL),
    AMD(90c, UNSUPPORTED, 64, 64, XNACK, "gfx9-generic"),
    AMD(942, SUPPORTED, 64, 64, SRAMECC | XNACK, "gfx9-4-generic"),
    AMD(950, SUPPORTED, 64, 160, SRAMECC | XNACK, "gfx9-4-generic"),
    AMD(1010, UNSUPPORTED, 32, 64, XNACK, "gfx10-1-generic"),
    AMD(1011, UNSUPPORTED, 32, 64, XNACK, "gfx10-1-generic"),
    AMD(1012, UNSUPPORTED, 32, 64, XNACK, "gfx10-1-generic"),
    AMD(1013, UNSUPPORTED, 32, 64, XNACK, "gfx10-1-generic"),
    AMD(1030, SUPPORTED, 32, 64, PLAIN, "gfx10-3-generic"),
    AMD(1031, SUPPORTED, 32, 64, PLAIN, "gfx10-3-generic"),
    AMD(1032, SUPPORTED, 32, 64, PLAIN, "gfx10-3-generic"),
    AMD(1033, SUPPORTED, 32, 64, PLAIN, "gfx10-3-generic"),
    AMD(1034, SUPPORTED, 32, 64, PLAIN, "gfx10-3-generic"),
    AMD(1035, SUPPORTED, 32, 64, PLAIN, "gfx10-3-generic"),
    AMD(1036, SUPPORTED, 32, 64, PLAIN, "gfx10-3-generic"),
    AMD(1100, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1101, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1102, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1103, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1150, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1151, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1152, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1153, SUPPORTED, 32, 64, PLAIN, "gfx11-generic"),
    AMD(1200, SUPPORTED, 32, 64, PLAIN, "gfx12-generic"),
    AMD(1201, SUPPORTED, 32, 64, PLAIN, "gfx12-generic"),
    AMD(1250, UNSUPPORTED, 32, 320, PLAIN, NULL),
    AMD(1251, UNSUPPORTED, 32, 320, PLAIN, NULL),
    AMD_GENERIC("gfx9-generic", SUPPORTED, 64, 64, XNACK),
    AMD_GENERIC("gfx9-4-generic", SUPPORTED, 64, 64, SRAMECC | XNACK),
    AMD_GENERIC("gfx10-1-generic", UNSUPPORTED, 32, 64, XNACK),
    AMD_GENERIC("gfx10-3-generic", SUPPORTED, 32, 64, PLAIN),
    AMD_GENERIC("gfx11-generic", SUPPORTED, 32, 64, PLAIN),
    AMD_GENERIC("gfx12-generic", SUPPORTED, 32, 64, PLAIN),

    {.name = "spirv64",
     .triple = "spirv64-unknown-unknown",
     .family = KILN_FAMILY_SPIRV,
     .supported = true,
     .subgroup_size = 1,
     .max_group_size = 8192,
     .max_local_bytes = 1024 * KIB,
     .max_static_local_bytes = 1024 * KIB,
     .max_arg_bytes = 4 * KIB},
};

const size_t kiln_processor_count = COUNT_OF(kiln_processors);

const kiln_processor *kiln_processor_find(const char *name)
{
    for (size_t i = 0; i < kiln_processor_count; i++)
        if (strcmp(kiln_processors[i].name, name) == 0)
            return &kiln_processors[i];
    return NULL;
}
