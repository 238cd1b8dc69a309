# The HSA driver's own behaviour and its faults, on the double.
if HAVE_HSA
check_PROGRAMS += tests/hsa/hsa.test
TESTS += tests/hsa/hsa.test
endif
tests_hsa_hsa_test_SHORTNAME = t
tests_hsa_hsa_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hsa_hsa_test_LDFLAGS = -pthread -no-install
tests_hsa_hsa_test_LDADD = $(TEST_LIBS) lib/libkiln.la
EXTRA_tests_hsa_hsa_test_DEPENDENCIES = $(HSA_DOUBLE) $(private_PROGRAMS) $(private_DATA)
tests_hsa_hsa_test_SOURCES = \
	tests/conformance/fixture.c tests/conformance/fixture.h \
	tests/hsa/devices.c \
	tests/hsa/faults.c \
	tests/hsa/fixture.c tests/hsa/fixture.h \
	tests/hsa/launches.c \
	tests/hsa/memory.c
