jit_libjit_a_SOURCES += \
	jit/dialect/cuda/cuda.h \
	jit/dialect/cuda/demangle.cpp jit/dialect/cuda/demangle.h \
	jit/dialect/cuda/ids.c \
	jit/dialect/cuda/lower.c \
	jit/dialect/cuda/names.c \
	jit/dialect/cuda/print.c \
	jit/dialect/cuda/refusals.c \
	jit/dialect/cuda/shifts.c \
	jit/dialect/cuda/source.c \
	jit/dialect/cuda/variables.c \
	jit/dialect/cuda/warps.c

CUDA_LIBRARY = jit/dialect/cuda/library/cuda.bc
cuda_library_sources = \
	jit/dialect/cuda/library/cuda.c \
	jit/dialect/cuda/library/blocks.h \
	jit/dialect/cuda/library/integers.h \
	jit/dialect/cuda/library/reals.h \
	jit/dialect/cuda/library/warps.h
EXTRA_DIST += $(cuda_library_sources)
CLEANFILES += $(CUDA_LIBRARY)
jit/dialect/cuda/j-lower.$(OBJEXT): $(CUDA_LIBRARY)
jit/dialect/cuda/j-lower.$(OBJEXT): export CCACHE_DISABLE = 1
$(CUDA_LIBRARY): $(cuda_library_sources) include/kiln/atomic.h include/kiln/group.h
	$(AM_V_GEN)$(LIBRARY_COMPILE) -I$(top_srcdir)/include -D_GNU_SOURCE -fconvergent-functions \
		-ffp-contract=off -fno-builtin -fno-unroll-loops $< -o $@

cudaincludedir = $(pkgincludedir)/cuda
cudainclude_HEADERS = \
	include/kiln/cuda/builtin_types.h \
	include/kiln/cuda/cooperative_groups.h \
	include/kiln/cuda/cuComplex.h \
	include/kiln/cuda/cuda.h \
	include/kiln/cuda/cuda_bf16.h \
	include/kiln/cuda/cuda_device_runtime_api.h \
	include/kiln/cuda/cuda_fp16.h \
	include/kiln/cuda/cuda_profiler_api.h \
	include/kiln/cuda/cuda_runtime.h \
	include/kiln/cuda/cuda_runtime_api.h \
	include/kiln/cuda/device_atomic_functions.h \
	include/kiln/cuda/device_functions.h \
	include/kiln/cuda/device_launch_parameters.h \
	include/kiln/cuda/device_types.h \
	include/kiln/cuda/driver_functions.h \
	include/kiln/cuda/driver_types.h \
	include/kiln/cuda/host_defines.h \
	include/kiln/cuda/math_constants.h \
	include/kiln/cuda/math_functions.h \
	include/kiln/cuda/mma.h \
	include/kiln/cuda/packed_functions.h \
	include/kiln/cuda/real16.h \
	include/kiln/cuda/texture_types.h \
	include/kiln/cuda/vector_functions.h \
	include/kiln/cuda/vector_types.h \
	include/kiln/cuda/warp_functions.h
cudagroupsincludedir = $(cudaincludedir)/cooperative_groups
cudagroupsinclude_HEADERS = \
	include/kiln/cuda/cooperative_groups/memcpy_async.h \
	include/kiln/cuda/cooperative_groups/reduce.h \
	include/kiln/cuda/cooperative_groups/scan.h
