# Failure at every point: each call that libkiln makes is failed in turn.
check_PROGRAMS += tests/faults/faults.test
TESTS += tests/faults/faults.test
tests_faults_faults_test_SHORTNAME = f
tests_faults_faults_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_faults_test_LDFLAGS = -pthread -no-install
tests_faults_faults_test_LDADD = $(TEST_LIBS) lib/libkiln.la
EXTRA_tests_faults_faults_test_DEPENDENCIES = $(DOUBLES) $(private_PROGRAMS) $(private_DATA)
tests_faults_faults_test_SOURCES = \
	tests/faults/calls.c tests/faults/calls.h \
	tests/faults/fixture.c tests/faults/fixture.h \
	tests/faults/hooks.c tests/faults/hooks.h \
	tests/faults/ledger.c tests/faults/ledger.h \
	tests/faults/programs.c \
	tests/faults/sweep.c \
	tests/faults/trial.c tests/faults/trial.h
