if !SANITIZED
check_PROGRAMS += tests/manual/manual.test
TESTS += tests/manual/manual.test
endif
tests_manual_manual_test_SHORTNAME = t
tests_manual_manual_test_CPPFLAGS = $(BUILDING_CPPFLAGS)
tests_manual_manual_test_LDADD = $(TEST_LIBS)
EXTRA_tests_manual_manual_test_DEPENDENCIES = $(KILN_CC_DEPS) $(LIBKILN_LINKS) bin/kiln-jit
tests_manual_manual_test_SOURCES = \
	tests/manual/code.c \
	tests/manual/given.h \
	tests/manual/links.c \
	tests/manual/pages.c tests/manual/pages.h
