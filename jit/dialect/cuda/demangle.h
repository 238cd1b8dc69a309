/* LLVM's demangler, which LLVM-C lacks. */
#ifndef KILN_JIT_DIALECT_CUDA_DEMANGLE_H
#define KILN_JIT_DIALECT_CUDA_DEMANGLE_H

#include <llvm-c/ExternC.h>

LLVM_C_EXTERN_C_BEGIN

/* These give text from malloc, or NULL if the symbol is not one of C++'s. */

/* A function's name, as in ns::scale<float, 4u>; or a variable's. */
char *kiln_demangle_name(const char *symbol);
/* A function's parameters, as in (float*, int). */
char *kiln_demangle_parameters(const char *symbol);

LLVM_C_EXTERN_C_END

#endif
