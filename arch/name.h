/* Reads one name, once list.c has split it off and removed its wrappers. */
#ifndef KILN_ARCH_NAME_H
#define KILN_ARCH_NAME_H

#include "arch/text.h"

/* What a name stands for. A generation of NVIDIA's is several architectures. */
typedef struct {
    kiln_arch archs[4];
    size_t count;
} kiln_arch_meaning;

/* The error gives the cause and a hint, but does not quote the name. */
bool kiln_arch_read_name(span name, kiln_arch_meaning *meaning, kiln_arch_error *error);

/* The row with this name in any letter case, or NULL. */
const kiln_processor *kiln_processor_named(span name);

/* The name that a typing slip most likely came from, or NULL if none is close. */
const char *kiln_arch_suggest(span typed);

#endif
