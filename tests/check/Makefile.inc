# The checking device. kernels.c is registered at run time.
check_PROGRAMS += tests/check/check.test
TESTS += tests/check/check.test
tests_check_check_test_SHORTNAME = k
tests_check_check_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_check_test_LDFLAGS = -pthread -no-install
tests_check_check_test_LDADD = $(TEST_LIBS) lib/libkiln.la
EXTRA_tests_check_check_test_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
tests_check_check_test_SOURCES = \
	tests/check/commands.c \
	tests/check/findings.c \
	tests/conformance/fixture.c
EXTRA_DIST += tests/check/kernels.c
