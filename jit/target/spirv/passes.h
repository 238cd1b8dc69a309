/* The passes of the SPIR-V target, in the order in which spirv.c runs them.
 *
 * LLVM's back end is dependable only on a small part of the IR: scalars of the usual widths,
 * pointers that stay in registers, flat arrays, and calls that name a SPIR-V instruction.
 * Each pass removes one thing that lies outside it. All work under the host's data layout. */
#ifndef KILN_JIT_TARGET_SPIRV_PASSES_H
#define KILN_JIT_TARGET_SPIRV_PASSES_H

#include "jit/target/spirv/build.h"

/* The back end keeps the alignment of a private variable, or an access, in a signed byte. */
enum { KILN_SPIRV_MAX_ALIGN = 64 };

kiln_status kiln_spirv_keep_leavers(kiln_unit *unit);
kiln_status kiln_spirv_wrap_kernels(kiln_unit *unit);
kiln_status kiln_spirv_dissolve_arrays(kiln_unit *unit);
kiln_status kiln_spirv_require_subgroups(kiln_unit *unit);
kiln_status kiln_spirv_drop_hints(kiln_unit *unit);
kiln_status kiln_spirv_expand_block_moves(kiln_unit *unit);
kiln_status kiln_spirv_split_aggregates(kiln_unit *unit);
kiln_status kiln_spirv_split_vectors(kiln_unit *unit);
kiln_status kiln_spirv_flatten_tables(kiln_unit *unit);
kiln_status kiln_spirv_simplify_addresses(kiln_unit *unit);
kiln_status kiln_spirv_flatten_storage(kiln_unit *unit);
kiln_status kiln_spirv_assign_spaces(kiln_unit *unit);
kiln_status kiln_spirv_lower_atomics(kiln_unit *unit);
kiln_status kiln_spirv_expand_float_intrinsics(kiln_unit *unit);
kiln_status kiln_spirv_expand_integer_intrinsics(kiln_unit *unit);
kiln_status kiln_spirv_expand_wide_integers(kiln_unit *unit);
kiln_status kiln_spirv_emulate_half(kiln_unit *unit);
kiln_status kiln_spirv_veil_branches(kiln_unit *unit);
kiln_status kiln_spirv_simplify_control_flow(kiln_unit *unit);
kiln_status kiln_spirv_legalise_integers(kiln_unit *unit);
kiln_status kiln_spirv_align_accesses(kiln_unit *unit);
kiln_status kiln_spirv_mark_walks(kiln_unit *unit);
kiln_status kiln_spirv_lower_builtins(kiln_unit *unit);
kiln_status kiln_spirv_break_cast_chains(kiln_unit *unit);
/* Refuses whatever is still outside that part. */
kiln_status kiln_spirv_check_remains(kiln_unit *unit);
/* After that, as a ballot is the one thing that gives a vector. */
void kiln_spirv_lower_exchanges(kiln_unit *unit);

/* Fails, naming the kernel and the target. */
__attribute__((format(printf, 3, 4))) kiln_status kiln_spirv_refuse(const kiln_unit *unit,
                                                                    LLVMValueRef kernel,
                                                                    const char *format, ...);

/* walks.c: asks the driver not to vectorise the kernel, by giving it this metadata. */
#define KILN_SPIRV_SCALAR_MARK "vec_type_hint"
void kiln_spirv_keep_scalar(const kiln_unit *unit, LLVMValueRef kernel);

#endif
