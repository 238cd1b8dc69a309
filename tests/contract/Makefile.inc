check_PROGRAMS += tests/contract/contract.test
TESTS += tests/contract/contract.test
tests_contract_contract_test_SHORTNAME = t
tests_contract_contract_test_CPPFLAGS = $(BUILDING_CPPFLAGS)
tests_contract_contract_test_LDADD = $(TEST_LIBS)
EXTRA_tests_contract_contract_test_DEPENDENCIES = tests/installed.stamp
tests_contract_contract_test_SOURCES = tests/contract/installed.c

EXTRA_DIST += \
	tests/contract/buffers.c \
	tests/contract/diamond.c \
	tests/contract/must.h \
	tests/contract/register_ir.c \
	tests/contract/saxpy.c
