# Finding faults with no GPU: rehearsal, explanations, the log, gdb and perf.
check_PROGRAMS += tests/diagnose/diagnose.test
TESTS += tests/diagnose/diagnose.test
tests_diagnose_diagnose_test_SHORTNAME = d
tests_diagnose_diagnose_test_CPPFLAGS = $(BUILDING_CPPFLAGS)
tests_diagnose_diagnose_test_LDFLAGS = -pthread -no-install
tests_diagnose_diagnose_test_LDADD = $(TEST_LIBS) lib/libkiln.la -lm
EXTRA_tests_diagnose_diagnose_test_DEPENDENCIES = bin/kiln-jit $(KILN_CC_DEPS) $(LIBKILN_LINKS) \
	$(private_PROGRAMS) $(private_DATA)
tests_diagnose_diagnose_test_SOURCES = \
	tests/conformance/fixture.c \
	tests/diagnose/debugging.c \
	tests/diagnose/explain.c \
	tests/diagnose/log.c \
	tests/diagnose/messages.c \
	tests/diagnose/rehearsal.c
