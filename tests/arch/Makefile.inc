check_PROGRAMS += tests/arch/arch.test
TESTS += tests/arch/arch.test
tests_arch_arch_test_SHORTNAME = t
tests_arch_arch_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_arch_arch_test_LDADD = arch/libarch.la $(TEST_LIBS)
tests_arch_arch_test_SOURCES = \
	tests/arch/devices.c \
	tests/arch/spellings.c \
	tests/arch/table.c \
	tests/arch/unsupported.c
EXTRA_DIST += tests/arch/spellings.tsv
