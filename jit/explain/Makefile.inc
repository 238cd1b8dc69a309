jit_libjit_a_SOURCES += \
	jit/explain/amdgpu.cpp \
	jit/explain/explain.h \
	jit/explain/nvptx.c \
	jit/explain/promotions.c \
	jit/explain/remarks.c
