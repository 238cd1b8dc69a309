check_PROGRAMS += tests/targets/targets.test
TESTS += tests/targets/targets.test
tests_targets_targets_test_SHORTNAME = t
tests_targets_targets_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_targets_targets_test_LDADD = tests/targets/gpu-math.o $(TEST_LIBS) -lm
tests_targets_targets_test_SOURCES = \
	tests/targets/math.c

CLEANFILES += tests/targets/gpu-math.o
tests/targets/gpu-math.o: $(GPU_MATH)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CLANG) -w -fPIC -c $(GPU_MATH) -o $@
