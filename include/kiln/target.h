/* Functions that kernels of other files may call, and code that differs from target to target. */
#ifndef KILN_TARGET_H
#define KILN_TARGET_H

#ifdef __cplusplus
extern "C" {
#endif

/* On a function's declaration and its definition, which kiln-cc must compile. The host may call it
 * too. Linking finds its device code by the symbol NAME.KILN_EXTERNAL. */
#ifdef __clang__
#define KILN_EXTERNAL __attribute__((annotate("kiln.external")))
#else
#define KILN_EXTERNAL
#endif

typedef enum {
    KILN_TARGET_HOST, /* called by the application, and not by a kernel */
    KILN_TARGET_CPU,
    KILN_TARGET_NVIDIA,
    KILN_TARGET_AMD,
    KILN_TARGET_SPIRV,
} kiln_target_kind;

/* What the calling code is compiled for. Both become constants, so the branches for other targets
 * vanish, and one that only the host takes may hold what no device can run. */
kiln_target_kind kiln_current_target(void);
/* 86 for sm_86, 0x90a for gfx90a, 3 for x86-64-v3. Otherwise 0, as for "cpu" and the host. */
unsigned kiln_target_version(void);

#ifdef __cplusplus
}
#endif

#endif
