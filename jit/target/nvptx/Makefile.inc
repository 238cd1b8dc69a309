jit_libjit_a_SOURCES += \
	jit/target/nvptx/atomics.c jit/target/nvptx/atomics.h \
	jit/target/nvptx/nvptx.c
