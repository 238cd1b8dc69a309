check_PROGRAMS += tests/vectorise/vectorise.test
TESTS += tests/vectorise/vectorise.test
tests_vectorise_vectorise_test_SHORTNAME = t
tests_vectorise_vectorise_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_vectorise_vectorise_test_LDADD = lib/libkiln.la $(TEST_LIBS)
tests_vectorise_vectorise_test_SOURCES = \
	tests/vectorise/code.c \
	tests/vectorise/compare.c tests/vectorise/compare.h \
	tests/vectorise/generate.c tests/vectorise/generate.h \
	tests/vectorise/huge.c \
	tests/vectorise/promises.c \
	tests/vectorise/random.c \
	tests/vectorise/results.c
EXTRA_DIST += \
	tests/vectorise/kernels/back_ends.c \
	tests/vectorise/kernels/barriers.c \
	tests/vectorise/kernels/bundles.c \
	tests/vectorise/kernels/common.h \
	tests/vectorise/kernels/control.c \
	tests/vectorise/kernels/indices.c \
	tests/vectorise/kernels/memory.c \
	tests/vectorise/kernels/on_host.c \
	tests/vectorise/kernels/random.h \
	tests/vectorise/kernels/within.c
