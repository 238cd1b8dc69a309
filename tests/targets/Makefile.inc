check_PROGRAMS += tests/targets/targets.test
TESTS += tests/targets/targets.test
tests_targets_targets_test_SHORTNAME = t
tests_targets_targets_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_targets_targets_test_LDADD = tests/targets/gpu-math.o lib/compiler/libcompiler.la \
	common/libcommon.la arch/libarch.la $(TEST_LIBS) -lm
EXTRA_tests_targets_targets_test_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
tests_targets_targets_test_SOURCES = \
	tests/targets/accepted.c \
	tests/targets/code.c \
	tests/targets/compile.c tests/targets/compile.h \
	tests/targets/launch.c \
	tests/targets/limits.c \
	tests/targets/math.c \
	tests/targets/memory.c
EXTRA_DIST += tests/targets/unusual.ll

CLEANFILES += tests/targets/gpu-math.o
tests/targets/gpu-math.o: $(GPU_MATH)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CLANG) -w -fPIC -c $(GPU_MATH) -o $@
