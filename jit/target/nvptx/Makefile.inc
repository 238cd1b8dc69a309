jit_libjit_a_SOURCES += \
	jit/target/nvptx/atomics.c \
	jit/target/nvptx/copies.c \
	jit/target/nvptx/leavers.c \
	jit/target/nvptx/nulls.c \
	jit/target/nvptx/nvptx.c \
	jit/target/nvptx/passes.h \
	jit/target/nvptx/subgroups.c \
	jit/target/nvptx/tables.c
