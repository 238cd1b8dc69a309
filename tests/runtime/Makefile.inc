# The runtime above the drivers, and what is particular to the CPU device.
check_PROGRAMS += tests/runtime/runtime.test
TESTS += tests/runtime/runtime.test
tests_runtime_runtime_test_SHORTNAME = r
tests_runtime_runtime_test_CPPFLAGS = $(TEST_CPPFLAGS) $(JANSSON_CFLAGS)
tests_runtime_runtime_test_LDFLAGS = -pthread -no-install
tests_runtime_runtime_test_LDADD = $(TEST_LIBS) lib/libkiln.la $(JANSSON_LIBS) -lm
EXTRA_tests_runtime_runtime_test_DEPENDENCIES = bin/kiln-info $(private_PROGRAMS) $(private_DATA)
tests_runtime_runtime_test_SOURCES = \
	bench/load/crowd.c \
	bench/load/load.c \
	tests/conformance/fixture.c \
	tests/runtime/api.c \
	tests/runtime/cpu.c \
	tests/runtime/environment.c \
	tests/runtime/gpu_features.c \
	tests/runtime/habits.c \
	tests/runtime/host_tasks.c \
	tests/runtime/kiln_info.c \
	tests/runtime/limits.c \
	tests/runtime/load.c \
	tests/runtime/marks.c \
	tests/runtime/modules.c \
	tests/runtime/process.c \
	tests/runtime/ranks.c \
	tests/runtime/trace.c \
	tests/runtime/two_devices.c
