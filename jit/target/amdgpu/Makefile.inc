jit_libjit_a_SOURCES += \
	jit/target/amdgpu/subgroups.c jit/target/amdgpu/subgroups.h \
	jit/target/amdgpu/amdgpu.c \
	jit/target/amdgpu/hazards.c jit/target/amdgpu/hazards.h \
	jit/target/amdgpu/descriptor.c jit/target/amdgpu/descriptor.h
