jit_libjit_a_SOURCES += \
	jit/check/check.h \
	jit/check/hooks.c \
	jit/check/instrument.c \
	jit/check/origins.c \
	jit/check/parts.h \
	jit/check/tables.c \
	jit/check/uses.c \
	jit/check/variables.c
