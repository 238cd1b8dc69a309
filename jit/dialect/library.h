/* The two libraries in library/, which are built to bitcode and embedded in the compiler. */
#ifndef KILN_JIT_DIALECT_LIBRARY_H
#define KILN_JIT_DIALECT_LIBRARY_H

#include "jit/unit.h"

#define KILN_LIBM_PREFIX "kiln.libm."

typedef enum { KILN_LIBRARY_LIBM, KILN_LIBRARY_OPENCL } kiln_library;

/* Reads the library's declarations only. The result must go to kiln_library_link. */
LLVMModuleRef kiln_library_open(kiln_unit *unit, kiln_library library);

/* The type of a function that the library defines, or NULL. */
LLVMTypeRef kiln_library_find(LLVMModuleRef library, const char *name);

/* Adds the functions that the unit calls, as internal ones, and disposes of the library. */
kiln_status kiln_library_link(kiln_unit *unit, LLVMModuleRef library);

#endif
