# The CUDA driver's own behaviour and its faults, on the double.
if HAVE_CUDA
check_PROGRAMS += tests/cuda/cuda.test
TESTS += tests/cuda/cuda.test
endif
tests_cuda_cuda_test_SHORTNAME = t
tests_cuda_cuda_test_CPPFLAGS = $(TEST_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_cuda_cuda_test_LDFLAGS = -pthread -no-install
tests_cuda_cuda_test_LDADD = $(TEST_LIBS) lib/libkiln.la
EXTRA_tests_cuda_cuda_test_DEPENDENCIES = $(DOUBLES) bin/kiln-info $(private_PROGRAMS) $(private_DATA)
tests_cuda_cuda_test_SOURCES = \
	tests/conformance/fixture.c tests/conformance/fixture.h \
	tests/conformance/random_buffers.c \
	tests/cuda/buffers.c \
	tests/cuda/commands.c \
	tests/cuda/devices.c \
	tests/cuda/faults.c \
	tests/cuda/fixture.c tests/cuda/fixture.h \
	tests/cuda/interop.c \
	tests/cuda/mixed.c
