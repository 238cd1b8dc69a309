check_PROGRAMS += tests/spirv/spirv.test
TESTS += tests/spirv/spirv.test
tests_spirv_spirv_test_SHORTNAME = t
tests_spirv_spirv_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_spirv_spirv_test_LDADD = lib/libkiln.la $(TEST_LIBS) -lm
tests_spirv_spirv_test_LDFLAGS = -no-install
tests_spirv_spirv_test_SOURCES = \
	tests/spirv/arguments.c \
	tests/spirv/arithmetic.c \
	tests/spirv/code.c \
	tests/spirv/driver.c \
	tests/spirv/fixture.c tests/spirv/fixture.h \
	tests/spirv/optimised.c \
	tests/spirv/random.c
EXTRA_DIST += tests/spirv/kernels/idioms.c

if HAVE_OPENCL
# Only with -rpath does libtool make a shared object of what it does not install.
check_LTLIBRARIES += tests/spirv/layer.la
EXTRA_tests_spirv_spirv_test_DEPENDENCIES = tests/spirv/layer.la
tests_spirv_layer_la_SOURCES = tests/spirv/layer.c
tests_spirv_layer_la_LDFLAGS = -module -avoid-version -rpath $(privatedir)
endif
