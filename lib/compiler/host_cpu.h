/* What the architecture "cpu" means on this machine. */
#ifndef KILN_LIB_COMPILER_HOST_CPU_H
#define KILN_LIB_COMPILER_HOST_CPU_H

#include <stdint.h>

/* The maker, the model, its features and those that the operating system has enabled. The same on
 * every core. Compare or hash it as bytes. */
typedef struct {
    uint32_t words[24];
} kiln_host_cpu;

kiln_host_cpu kiln_host_cpu_identify(void);

#endif
