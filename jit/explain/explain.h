/* What kiln-jit --explain prints. Passes leave remarks on the unit as they compile as usual, so the
 * text is about the very code that would run. Call these only if unit->remarks is set. */
#ifndef KILN_JIT_EXPLAIN_EXPLAIN_H
#define KILN_JIT_EXPLAIN_EXPLAIN_H

#include "jit/unit.h"

G_BEGIN_DECLS

/* ---- remarks.c */

typedef struct kiln_remarks kiln_remarks;

kiln_remarks *kiln_remarks_new(void);
void kiln_remarks_free(kiln_remarks *remarks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kiln_remarks, kiln_remarks_free)

/* About a whole kernel. These are printed in the order in which they are made. */
G_GNUC_PRINTF(3, 4)
void kiln_remark(const kiln_unit *unit, const char *kernel, const char *format, ...);
/* About one instruction. These follow, in the order of the source, and each only once. */
void kiln_remark_at(const kiln_unit *unit, const char *kernel, LLVMValueRef instruction,
                    const char *text);

/* Replaces the binary's code with the text for its kernels. */
void kiln_remarks_print(const kiln_unit *unit, kiln_binary *binary);

/* ---- Before inlining */

void kiln_explain_promotions(const kiln_unit *unit);

/* ---- After a GPU's code is made; or for AMD before, as its back end reports while it works */

void kiln_explain_nvptx(const kiln_unit *unit, const kiln_binary *binary);
/* The binary must last as long as the unit makes code. */
void kiln_explain_amdgpu(const kiln_unit *unit, const kiln_binary *binary);

G_END_DECLS

#endif
