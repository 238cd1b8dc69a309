check_PROGRAMS += tests/compiler/compiler.test
TESTS += tests/compiler/compiler.test
tests_compiler_compiler_test_SHORTNAME = t
tests_compiler_compiler_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_compiler_compiler_test_LDADD = lib/compiler/libcompiler.la common/libcommon.la \
	arch/libarch.la $(TEST_LIBS)
tests_compiler_compiler_test_SOURCES = \
	tests/compiler/bundle.c \
	tests/compiler/cache.c \
	tests/compiler/fixture.c tests/compiler/fixture.h \
	tests/compiler/key.c \
	tests/compiler/kiln_jit.c \
	tests/compiler/space.c \
	tests/compiler/wire.c \
	tests/compiler/worker.c
EXTRA_DIST += tests/compiler/slow_start.c
