/* kiln-cc speaks to its plugin through these variables, which it always sets or clears itself. */
#ifndef KILN_TOOLS_CC_SETTINGS_H
#define KILN_TOOLS_CC_SETTINGS_H

/* Set: the user asked for -O0, although clang was told otherwise. */
#define KILN_CC_UNOPTIMISED "KILN_CC_UNOPTIMISED"
/* With --arch: the list, checked and canonical, and the kiln-jit that compiles for it. */
#define KILN_CC_ARCH "KILN_CC_ARCH"
#define KILN_CC_JIT "KILN_CC_JIT"

#endif
