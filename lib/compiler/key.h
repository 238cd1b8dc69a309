/* A job's name in the disk cache: a hash of all that decides its result, but for the files that
 * source includes (inputs.h). */
#ifndef KILN_LIB_COMPILER_KEY_H
#define KILN_LIB_COMPILER_KEY_H

#include "common/protocol.h"
#include "lib/compiler/hash.h"
#include "lib/compiler/host_cpu.h"
#include "lib/compiler/setup.h"

/* What does the compiling. */
typedef struct {
    kiln_hash toolchain;
    kiln_host_cpu (*identify_cpu)(void); /* slow in a virtual machine, so called only if needed */
} kiln_key_machine;

/* Identifies the files in Kiln's private folder, and LLVM, clang and SLEEF, by their sizes and
 * times of modification, and Kiln's by their build ids too. Moving Kiln changes none of these. */
kiln_hash kiln_toolchain_identify(const char *private_dir);

/* False if there is no memory. */
bool kiln_key_of(const kiln_compiler_setup *setup, const kiln_key_machine *machine,
                 const kiln_job *job, kiln_hash *key);

#endif
