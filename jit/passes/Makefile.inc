jit_libjit_a_SOURCES += \
	jit/compile.c \
	jit/passes/constants.c \
	jit/passes/contract.c \
	jit/passes/convergence.c jit/passes/convergence.h \
	jit/passes/inline.c \
	jit/passes/warps.c \
	jit/passes/mirror.c \
	jit/passes/overruns.c \
	jit/passes/passes.h \
	jit/passes/reveal.c \
	jit/passes/powers.c \
	jit/passes/target.c jit/passes/target.h \
	jit/passes/reductions.c \
	jit/passes/queries.c
