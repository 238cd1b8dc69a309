// Translates a formula in x straight to LLVM IR.
#ifndef FORMULA_PARSE_H
#define FORMULA_PARSE_H

#include <llvm-c/Core.h>
#include <stddef.h>

typedef struct {
    size_t offset; // in the text
    char cause[160];
} mistake;

// Adds "double formula(double x)" to the module. Gives NULL, and the first mistake, if there is
// one.
LLVMValueRef parse_formula(const char *text, LLVMModuleRef module, mistake *first);

#endif
