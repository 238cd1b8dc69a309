/* Libraries of device code, which are built to bitcode and embedded in the compiler. */
#ifndef KILN_JIT_LIBRARY_H
#define KILN_JIT_LIBRARY_H

#include "jit/unit.h"

typedef struct {
    const char *start, *end;
} kiln_library;

/* Defines a static kiln_library that holds a file of the build tree. ccache does not notice when
 * that file changes, so the Makefile must set CCACHE_DISABLE for the object. */
#define KILN_EMBED_LIBRARY(name, path)                                                       \
    __asm__(".pushsection .rodata\n.balign 8\n" #name "_start: .incbin \"" path "\"\n" #name \
            "_end:\n.popsection");                                                           \
    __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[];    \
    static const kiln_library name = {name##_start, name##_end}

/* Reads the library's declarations only. The result must go to kiln_library_link. */
LLVMModuleRef kiln_library_open(kiln_unit *unit, kiln_library library);

/* The type of a function that the library defines, or NULL. */
LLVMTypeRef kiln_library_find(LLVMModuleRef library, const char *name);

/* Adds the functions that the unit calls, as internal ones, and disposes of the library. */
kiln_status kiln_library_link(kiln_unit *unit, LLVMModuleRef library);

#endif
