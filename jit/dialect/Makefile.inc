jit_libjit_a_SOURCES += \
	jit/prepare.c \
	jit/dialect/atomics.c \
	jit/dialect/advice.c \
	jit/dialect/barriers.c \
	jit/dialect/groups.c \
	jit/dialect/builtins.c \
	jit/dialect/clang.c \
	jit/dialect/describe.c \
	jit/dialect/dialect.h \
	jit/dialect/division.c \
	jit/dialect/host.c \
	jit/dialect/kernels.c \
	jit/dialect/libm.c jit/dialect/libm.h \
	jit/dialect/link.c \
	jit/dialect/marks.c \
	jit/dialect/normalise.c \
	jit/dialect/parameters.c \
	jit/dialect/read.c \
	jit/dialect/reductions.c \
	jit/dialect/report/assert.c \
	jit/dialect/report/build.c \
	jit/dialect/report/gather.c \
	jit/dialect/report/lower.c \
	jit/dialect/report/panic.c \
	jit/dialect/report/print.c \
	jit/dialect/report/report.h \
	jit/dialect/report/stop.c \
	jit/dialect/resolve.c \
	jit/dialect/rules.c jit/dialect/rules.h \
	jit/dialect/stepping.c \
	jit/dialect/strict_math.c \
	jit/dialect/validate.c \
	jit/dialect/opencl/atomics.c \
	jit/dialect/opencl/call.h \
	jit/dialect/opencl/convert.c \
	jit/dialect/opencl/demangle.c \
	jit/dialect/opencl/groups.c \
	jit/dialect/opencl/lower.c \
	jit/dialect/opencl/memory.c \
	jit/dialect/opencl/vectors.c

# The compiler embeds these two. Vectorising them would only hinder the targets.
library_bitcode = jit/dialect/library/libm.bc jit/dialect/library/opencl.bc
library_objects = jit/dialect/j-libm.$(OBJEXT) jit/dialect/opencl/j-lower.$(OBJEXT)
library_headers = \
	jit/dialect/library/libc.h \
	jit/dialect/library/libm_complex.h \
	jit/dialect/library/libm_real.h \
	jit/dialect/library/opencl_half.h \
	jit/dialect/library/opencl_groups.h \
	jit/dialect/library/opencl_integer.h \
	jit/dialect/library/opencl_memory.h \
	jit/dialect/library/opencl_real.h \
	jit/dialect/library/opencl_work_item.h \
	jit/dialect/library/real.h
LIBRARY_COMPILE = $(MKDIR_P) $(@D) && $(CLANG) $(WARNINGS) -I$(top_srcdir) -O2 -fno-math-errno \
	-fno-vectorize -fno-slp-vectorize -fno-strict-aliasing -c -emit-llvm

$(library_objects): $(library_bitcode)
$(library_objects): export CCACHE_DISABLE = 1
jit/dialect/library/libm.bc: jit/dialect/library/libm.c $(library_headers) jit/ir/math.h
	$(AM_V_GEN)$(LIBRARY_COMPILE) -ffp-contract=off -fno-builtin -fno-unroll-loops $< -o $@
jit/dialect/library/opencl.bc: jit/dialect/library/opencl.cl $(library_headers) jit/ir/math.h
	$(AM_V_GEN)$(LIBRARY_COMPILE) --target=spir64 -cl-no-stdinc -Wno-unused-parameter \
		-cl-fp32-correctly-rounded-divide-sqrt $< -o $@

EXTRA_DIST += jit/dialect/library/libm.c jit/dialect/library/opencl.cl $(library_headers)
CLEANFILES += $(library_bitcode)

GROUPS_LIBRARY = jit/dialect/library/groups.bc
EXTRA_DIST += $(GROUPS_LIBRARY:.bc=.c) $(GROUPS_LIBRARY:.bc=_typed.h)
CLEANFILES += $(GROUPS_LIBRARY)
jit/dialect/j-groups.$(OBJEXT): $(GROUPS_LIBRARY)
jit/dialect/j-groups.$(OBJEXT): export CCACHE_DISABLE = 1
$(GROUPS_LIBRARY): $(GROUPS_LIBRARY:.bc=.c) $(GROUPS_LIBRARY:.bc=_typed.h) \
		include/kiln/group.h include/kiln/kernel.h include/kiln/types.h
	$(AM_V_GEN)$(LIBRARY_COMPILE) -I$(top_srcdir)/include -fconvergent-functions -fwrapv \
		-ffp-contract=off $< -o $@
