jit_libjit_a_SOURCES += \
	jit/vectorise/vectorise.h \
	jit/vectorise/advance.c jit/vectorise/advance.h \
	jit/vectorise/bundles.c jit/vectorise/bundles.h \
	jit/vectorise/control.c \
	jit/vectorise/cost.c jit/vectorise/cost.h \
	jit/vectorise/emit.c jit/vectorise/emit.h \
	jit/vectorise/flow.c jit/vectorise/flow.h \
	jit/vectorise/hints.c jit/vectorise/hints.h \
	jit/vectorise/lanes.c \
	jit/vectorise/linear.c \
	jit/vectorise/memory.c \
	jit/vectorise/pace.c jit/vectorise/pace.h \
	jit/vectorise/reductions.c jit/vectorise/reductions.h \
	jit/vectorise/rules.c jit/vectorise/rules.h \
	jit/vectorise/shapes.c jit/vectorise/shapes.h \
	jit/vectorise/shim.cpp jit/vectorise/shim.h \
	jit/vectorise/sums.c jit/vectorise/sums.h \
	jit/vectorise/transpose.c \
	jit/vectorise/unroll.c \
	jit/vectorise/subgroups.c jit/vectorise/subgroups.h \
	jit/vectorise/widen.c \
	jit/vectorise/within.c
