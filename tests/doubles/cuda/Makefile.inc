if HAVE_CUDA
check_PROGRAMS += tests/doubles/cuda/libcuda.so.1
DOUBLES += tests/doubles/cuda/libcuda.so.1
endif
tests_doubles_cuda_libcuda_so_1_SHORTNAME = d
tests_doubles_cuda_libcuda_so_1_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) $(GLIB_CFLAGS)
tests_doubles_cuda_libcuda_so_1_CFLAGS = $(DOUBLE_CFLAGS) -fvisibility=hidden -frounding-math
tests_doubles_cuda_libcuda_so_1_LINK = $(DOUBLE_LINK)
tests_doubles_cuda_libcuda_so_1_LDADD = $(DOUBLE_LIBS)
tests_doubles_cuda_libcuda_so_1_SOURCES = \
	tests/doubles/cuda/driver/api.h \
	tests/doubles/cuda/driver/capture.c \
	tests/doubles/cuda/driver/cards.c tests/doubles/cuda/driver/cards.h \
	tests/doubles/cuda/driver/contexts.c tests/doubles/cuda/driver/contexts.h \
	tests/doubles/cuda/driver/copies.c \
	tests/doubles/cuda/driver/engine.c tests/doubles/cuda/driver/engine.h \
	tests/doubles/cuda/driver/events.c \
	tests/doubles/cuda/driver/launch.c \
	tests/doubles/cuda/driver/memory.c tests/doubles/cuda/driver/memory.h \
	tests/doubles/cuda/driver/modules.c tests/doubles/cuda/driver/modules.h \
	tests/doubles/cuda/driver/old_names.c \
	tests/doubles/cuda/driver/streams.c tests/doubles/cuda/driver/streams.h \
	tests/doubles/cuda/driver/symbols.c \
	tests/doubles/cuda/driver/system.c tests/doubles/cuda/driver/system.h \
	tests/doubles/cuda/ptx/approximate.c \
	tests/doubles/cuda/ptx/body.c \
	tests/doubles/cuda/ptx/code.h \
	tests/doubles/cuda/ptx/collective.c \
	tests/doubles/cuda/ptx/compare.c \
	tests/doubles/cuda/ptx/control.c \
	tests/doubles/cuda/ptx/convert.c \
	tests/doubles/cuda/ptx/decode.c \
	tests/doubles/cuda/ptx/integer.c \
	tests/doubles/cuda/ptx/memory.c \
	tests/doubles/cuda/ptx/module.c \
	tests/doubles/cuda/ptx/operands.c \
	tests/doubles/cuda/ptx/parse.h \
	tests/doubles/cuda/ptx/ptx.h \
	tests/doubles/cuda/ptx/real.c \
	tests/doubles/cuda/ptx/run.c \
	tests/doubles/cuda/ptx/scan.c tests/doubles/cuda/ptx/scan.h \
	tests/doubles/cuda/ptx/services.c \
	tests/doubles/cuda/ptx/thread.h \
	tests/doubles/cuda/ptx/variables.c

if HAVE_CUDA
check_PROGRAMS += tests/doubles/cuda/fake_cuda.test
TESTS += tests/doubles/cuda/fake_cuda.test
endif
tests_doubles_cuda_fake_cuda_test_SHORTNAME = t
tests_doubles_cuda_fake_cuda_test_CPPFLAGS = $(TEST_CPPFLAGS) $(CUDA_CPPFLAGS)
# The old kind of run path comes before LD_LIBRARY_PATH, which may hold a real driver.
tests_doubles_cuda_fake_cuda_test_LDFLAGS = -Wl,--disable-new-dtags,-rpath,'$$ORIGIN'
tests_doubles_cuda_fake_cuda_test_LDADD = tests/doubles/cuda/libcuda.so.1 $(TEST_LIBS) -lm
tests_doubles_cuda_fake_cuda_test_SOURCES = \
	tests/doubles/cuda/tests/both_sides.h \
	tests/doubles/cuda/tests/contexts.c \
	tests/doubles/cuda/tests/fixture.c tests/doubles/cuda/tests/fixture.h \
	tests/doubles/cuda/tests/instructions.c \
	tests/doubles/cuda/tests/kernels.c \
	tests/doubles/cuda/tests/nvcc.c \
	tests/doubles/cuda/tests/streams.c
EXTRA_DIST += tests/doubles/cuda/tests/by_nvcc.cu
