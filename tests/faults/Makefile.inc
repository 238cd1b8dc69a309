# Failure at every point: each call that libkiln makes is failed in turn.
# It finds leaks by itself, and its many processes would be slow under a sanitizer.
if !SANITIZED
check_PROGRAMS += tests/faults/faults.test
TESTS += tests/faults/faults.test
endif
tests_faults_faults_test_SHORTNAME = f
tests_faults_faults_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_faults_test_LDFLAGS = -pthread -no-install
tests_faults_faults_test_LDADD = $(FAULTS_KERNEL_OBJECTS) $(TEST_LIBS) lib/libkiln.la
EXTRA_tests_faults_faults_test_DEPENDENCIES = \
	$(FAULTS_KERNEL_OBJECTS) $(DOUBLES) $(private_PROGRAMS) $(private_DATA)
tests_faults_faults_test_SOURCES = \
	tests/faults/calls.c tests/faults/calls.h \
	tests/faults/fixture.c tests/faults/fixture.h \
	tests/faults/hooks.c tests/faults/hooks.h \
	tests/faults/kernels.h \
	tests/faults/ledger.c tests/faults/ledger.h \
	tests/faults/programs.c \
	tests/faults/sweep.c \
	tests/faults/trial.c tests/faults/trial.h

FAULTS_KERNEL_OBJECTS = tests/faults/external.o tests/faults/kernels.o
EXTRA_DIST += $(FAULTS_KERNEL_OBJECTS:.o=.c)
CLEANFILES += $(FAULTS_KERNEL_OBJECTS)
$(FAULTS_KERNEL_OBJECTS): %.o: %.c tests/faults/kernels.h $(KILN_CC_DEPS) $(HEADERS)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(KILN_CC) $(WARNINGS) -O2 -c $< -o $@
