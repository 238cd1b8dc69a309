/* The pieces from which instrument.c puts the pass together. */
#ifndef KILN_JIT_CHECK_PARTS_H
#define KILN_JIT_CHECK_PARTS_H

#include "common/check_abi.h"
#include "jit/ir/ir.h"
#include "jit/unit.h"

#include <llvm-c/Target.h>

/* A struct is loaded whole, but a member must be set only on the paths that use it. */
typedef struct {
    LLVMValueRef load, pointer;
    LLVMValueRef place;
    kiln_check_site site;
} kiln_check_later_use;

typedef struct {
    kiln_unit *unit;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMTypeRef i32, i64, pointer;
    LLVMValueRef link;
    GPtrArray *sites, *variables; /* the rows of its tables */

    /* For the kernel in hand. */
    LLVMValueRef kernel, item;
    bool has_type_tags;
    GHashTable *origins; /* by pointer */
    GHashTable *unset;   /* by load of a piece of a struct */
    GArray *later_uses;
} kiln_instrumenter;

/* hooks.c */
void kiln_check_hook_kernel(kiln_instrumenter *in);

/* origins.c. The pointer that another was computed from, as an i64. Moves the builder. */
LLVMValueRef kiln_check_origin(kiln_instrumenter *in, LLVMValueRef pointer);
/* Without its offsets and casts. */
LLVMValueRef kiln_check_root(LLVMValueRef pointer);

/* uses.c */
bool kiln_check_has_type_tag(LLVMValueRef access);
/* Whether SROA cut this copy out of a whole struct's. */
bool kiln_check_copies_piece(LLVMValueRef move);
/* Fills in what becomes of a load's value, and adds to the later uses. */
void kiln_check_find_uses(const kiln_instrumenter *in, LLVMValueRef load, kiln_check_site *site);

/* variables.c */
void kiln_check_copy_arguments(kiln_unit *unit, LLVMValueRef kernel);
void kiln_check_place_kernel_variables(kiln_instrumenter *in);
void kiln_check_place_globals(kiln_instrumenter *in);

/* tables.c. A row's number comes back as an i32, and a variable's address as an i64. */
void kiln_check_declare_link(kiln_instrumenter *in);
LLVMValueRef kiln_check_add_site(kiln_instrumenter *in, LLVMValueRef instruction,
                                 kiln_check_site site);
LLVMValueRef kiln_check_add_variable(kiln_instrumenter *in, kiln_check_variable variable,
                                     LLVMValueRef contents);
void kiln_check_define_link(kiln_instrumenter *in);

#endif
