# What must hold on every device. tests/runtime/ has the rest of the runtime's tests.
check_PROGRAMS += tests/conformance/conformance.test
TESTS += tests/conformance/conformance.test
tests_conformance_conformance_test_SHORTNAME = t
tests_conformance_conformance_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_conformance_conformance_test_CFLAGS = $(AM_CFLAGS) -Wno-psabi
tests_conformance_conformance_test_LDFLAGS = -pthread -no-install
tests_conformance_conformance_test_LDADD = $(CONFORMANCE_KERNEL_OBJECTS) $(TEST_LIBS) lib/libkiln.la -lm
tests_conformance_conformance_test_LDADD += -lmpfr
EXTRA_tests_conformance_conformance_test_DEPENDENCIES = \
	$(CONFORMANCE_KERNEL_OBJECTS) $(CONFORMANCE_IR) $(private_PROGRAMS) $(private_DATA)
tests_conformance_conformance_test_SOURCES = \
	tests/conformance/buffers.c \
	tests/conformance/events.c \
	tests/conformance/algorithms.c \
	tests/conformance/exact_sums.c \
	tests/conformance/fixture.c tests/conformance/fixture.h \
	tests/conformance/graphs.c \
	tests/conformance/launches.c \
	tests/conformance/linking.c \
	tests/conformance/memory.c \
	tests/conformance/reports.c \
	tests/conformance/reports_at_random.c \
	tests/conformance/opencl_collectives.c \
	tests/conformance/queues.c \
	tests/conformance/reductions.c \
	tests/conformance/random_buffers.c tests/conformance/random_buffers.h \
	tests/conformance/replays.c \
	tests/conformance/single_source.h \
	tests/conformance/single_source_arguments.c \
	tests/conformance/single_source_complex.c \
	tests/conformance/single_source_marks.c \
	tests/conformance/single_source_atomics.c \
	tests/conformance/single_source_collectives.c \
	tests/conformance/single_source_groups.c \
	tests/conformance/single_source_language.c \
	tests/conformance/single_source_views.c \
	tests/conformance/single_source_libm.c \
	tests/conformance/single_source_plain_c.c \
	tests/conformance/single_source_ranges.c \
	tests/conformance/strided.c

include tests/conformance/kernels/Makefile.inc
