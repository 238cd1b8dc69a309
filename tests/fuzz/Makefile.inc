# The parsers are private, so these programs hold libkiln's objects and do not load it.
check_LTLIBRARIES += tests/fuzz/libruntime.la
tests_fuzz_libruntime_la_SOURCES =
tests_fuzz_libruntime_la_LIBADD = $(lib_libkiln_la_OBJECTS) $(lib_libkiln_la_LIBADD)
EXTRA_tests_fuzz_libruntime_la_DEPENDENCIES = $(lib_libkiln_la_OBJECTS) \
	$(lib_libkiln_la_DEPENDENCIES)

fuzz_sources = \
	jit/dialect/opencl/demangle.c \
	tests/fuzz/binary.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/targets.c \
	tests/fuzz/text.c \
	tools/cc/command_line.c

check_PROGRAMS += tests/fuzz/fuzz.test
TESTS += tests/fuzz/fuzz.test
tests_fuzz_fuzz_test_SHORTNAME = f
tests_fuzz_fuzz_test_CPPFLAGS = $(TEST_CPPFLAGS) $(LLVM_CPPFLAGS)
tests_fuzz_fuzz_test_LDFLAGS = -pthread
tests_fuzz_fuzz_test_LDADD = tests/fuzz/libruntime.la $(TEST_LIBS)
tests_fuzz_fuzz_test_SOURCES = $(fuzz_sources) tests/fuzz/seeded.c

# For scripts/fuzz. clang compiles the parsers again, and the archive supplies the rest.
EXTRA_DIST += tests/fuzz/libfuzzer.c
FUZZ_FLAGS = -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
fuzz_objects = $(patsubst %.c,tests/fuzz/objects/%.o,$(filter %.c, \
	$(fuzz_sources) tests/fuzz/libfuzzer.c lib/module/options.c lib/launch/print.c lib/device/select.c lib/context/settings.c \
	$(arch_libarch_la_SOURCES) $(common_libcommon_la_SOURCES) \
	$(lib_compiler_libcompiler_la_SOURCES)))
-include $(fuzz_objects:.o=.d)
tests/fuzz/objects/%.o: %.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CLANG) -std=c11 -I. $(tests_fuzz_fuzz_test_CPPFLAGS) \
		$(XXHASH_CFLAGS) $(FUZZ_FLAGS) -MMD -MP -c $< -o $@
tests/fuzz/fuzzer: $(fuzz_objects) tests/fuzz/libruntime.la
	$(AM_V_CCLD)$(CLANG) $(FUZZ_FLAGS) $(fuzz_objects) tests/fuzz/.libs/libruntime.a \
		$(GLIB_LIBS) -o $@

clean-local: clean-fuzzer
clean-fuzzer:
	rm -rf tests/fuzz/fuzzer tests/fuzz/objects tests/fuzz/runs
.PHONY: clean-fuzzer
