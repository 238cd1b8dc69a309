jit_libjit_a_SOURCES += \
	jit/target/host/host.h \
	jit/target/host/aliasing.c \
	jit/target/host/atomics.c \
	jit/target/host/barriers.c \
	jit/target/host/copies.c \
	jit/target/host/debug.c \
	jit/target/host/explain.c \
	jit/target/host/frame.c \
	jit/target/host/ids.c \
	jit/target/host/joins.c \
	jit/target/host/link.c \
	jit/target/host/loops.c \
	jit/target/host/machine.c \
	jit/target/host/masks.c \
	jit/target/host/math.c \
	jit/target/host/permutes.c \
	jit/target/host/private.c \
	jit/target/host/subgroups.c \
	jit/target/host/turns.c \
	jit/target/host/reductions.c \
	jit/target/host/regions.c \
	jit/target/host/rows.c \
	jit/target/host/sleef.c \
	jit/target/host/slopes.c jit/target/host/slopes.h \
	jit/target/host/streams.c \
	jit/target/host/tuning.h \
	jit/target/host/target.c

# Device code, which math.c embeds.
HOST_MATH = jit/target/host/library/math.bc
EXTRA_DIST += $(HOST_MATH:.bc=.c)
CLEANFILES += $(HOST_MATH)
jit/target/host/j-math.$(OBJEXT): $(HOST_MATH)
jit/target/host/j-math.$(OBJEXT): export CCACHE_DISABLE = 1
$(HOST_MATH): $(HOST_MATH:.bc=.c)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CLANG) -std=c11 -O1 -fPIC -ffp-contract=off -fno-builtin \
		-fno-math-errno $(WARNINGS) -c -emit-llvm $(srcdir)/$(HOST_MATH:.bc=.c) -o $@

HOST_TURNS = jit/target/host/library/turns.bc
EXTRA_DIST += $(HOST_TURNS:.bc=.c)
CLEANFILES += $(HOST_TURNS)
jit/target/host/j-turns.$(OBJEXT): $(HOST_TURNS)
jit/target/host/j-turns.$(OBJEXT): export CCACHE_DISABLE = 1
$(HOST_TURNS): $(HOST_TURNS:.bc=.c)
	$(AM_V_GEN)$(LIBRARY_COMPILE) -fPIC $< -o $@
