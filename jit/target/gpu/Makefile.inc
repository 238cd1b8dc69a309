jit_libjit_a_SOURCES += \
	jit/target/gpu/entry.c \
	jit/target/gpu/gpu.h \
	jit/target/gpu/ids.c \
	jit/target/gpu/layout.c \
	jit/target/gpu/limits.c \
	jit/target/gpu/lower.c \
	jit/target/gpu/math.c \
	jit/target/gpu/passes.h \
	jit/target/gpu/rounds.c \
	jit/target/gpu/rounds.h \
	jit/target/gpu/spaces.c \
	jit/target/gpu/symbols.c \
	jit/target/gpu/wide.c

# The math library is cut out of libclc here, and math.c embeds it: an install needs no libclc.
GPU_MATH = jit/target/gpu/math/library.bc
GPU_MATH_FILES = \
	jit/target/gpu/math/exponential.cl \
	jit/target/gpu/math/gamma.cl \
	jit/target/gpu/math/library.cl \
	jit/target/gpu/math/library.h \
	jit/target/gpu/math/neutral.sed \
	jit/target/gpu/math/trigonometric.cl
EXTRA_DIST += $(GPU_MATH_FILES)
CLEANFILES += $(GPU_MATH) $(GPU_MATH:.bc=.ll)

jit/target/gpu/j-math.$(OBJEXT): $(GPU_MATH)
jit/target/gpu/j-math.$(OBJEXT): export CCACHE_DISABLE = 1
$(GPU_MATH): $(GPU_MATH_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(CLANG) --target=nvptx64 -cl-std=CL1.2 -O2 -fno-slp-vectorize -ffp-contract=off $(WARNINGS) \
		-Xclang -mlink-builtin-bitcode -Xclang $(LIBCLC_DIR)/nvptx64--.bc -S -emit-llvm \
		$(srcdir)/jit/target/gpu/math/library.cl -o $(@:.bc=.ll) && \
	sed -E -f $(srcdir)/jit/target/gpu/math/neutral.sed $(@:.bc=.ll) | $(LLVM_BINDIR)/llvm-as -o $@
