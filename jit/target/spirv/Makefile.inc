jit_libjit_a_SOURCES += \
	jit/target/spirv/addresses.c \
	jit/target/spirv/aggregates.c \
	jit/target/spirv/atomics.c \
	jit/target/spirv/block_moves.c \
	jit/target/spirv/build.c \
	jit/target/spirv/build.h \
	jit/target/spirv/builtins.c \
	jit/target/spirv/cast_chains.c \
	jit/target/spirv/control_flow.c \
	jit/target/spirv/entry_points.c \
	jit/target/spirv/fills.c \
	jit/target/spirv/float_intrinsics.c \
	jit/target/spirv/half.c \
	jit/target/spirv/hints.c \
	jit/target/spirv/integer_intrinsics.c \
	jit/target/spirv/integers.c \
	jit/target/spirv/limbs.c \
	jit/target/spirv/limbs.h \
	jit/target/spirv/passes.h \
	jit/target/spirv/remains.c \
	jit/target/spirv/spaces.c \
	jit/target/spirv/spirv.c \
	jit/target/spirv/storage.c \
	jit/target/spirv/subgroups.c \
	jit/target/spirv/tables.c \
	jit/target/spirv/vectors.c \
	jit/target/spirv/wide_integers.c
