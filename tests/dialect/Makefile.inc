check_PROGRAMS += tests/dialect/dialect.test
TESTS += tests/dialect/dialect.test
tests_dialect_dialect_test_SHORTNAME = t
tests_dialect_dialect_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dialect_dialect_test_LDFLAGS = -no-install
tests_dialect_dialect_test_LDADD = $(TEST_LIBS) lib/libkiln.la -lm
EXTRA_tests_dialect_dialect_test_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
tests_dialect_dialect_test_SOURCES = \
	tests/dialect/cuda.c tests/dialect/cuda_fixture.h tests/dialect/cuda/results.h \
	tests/dialect/cuda_habits.c \
	tests/dialect/cuda_numbers.c \
	tests/dialect/cuda_random.c \
	tests/dialect/cuda_warps.c \
	tests/dialect/fixture.c tests/dialect/fixture.h \
	tests/dialect/input.c \
	tests/dialect/kiln_ir.c \
	tests/dialect/opencl.c \
	tests/dialect/opencl_numbers.c \
	tests/dialect/opencl_options.c \
	tests/dialect/refusals.c
EXTRA_DIST += \
	tests/dialect/stored/clang14-c.bitcode \
	tests/dialect/stored/clang14-cl.bitcode \
	tests/dialect/stored/sample.c \
	tests/dialect/stored/sample.cl \
	tests/dialect/stored/sample.h
EXTRA_DIST += \
	tests/dialect/cuda/blocks.cu \
	tests/dialect/cuda/habits.cu \
	tests/dialect/cuda/numbers.cu \
	tests/dialect/cuda/warps.cu

if HAVE_OPENCL
tests_dialect_dialect_test_SOURCES += tests/dialect/opencl_peer.c
tests_dialect_dialect_test_LDADD += -lOpenCL
endif
