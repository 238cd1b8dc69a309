if !SANITIZED
check_PROGRAMS += tests/embedding/embedding.test
TESTS += tests/embedding/embedding.test
endif
tests_embedding_embedding_test_SHORTNAME = t
tests_embedding_embedding_test_CPPFLAGS = $(BUILDING_CPPFLAGS) -DDOCDIR='"$(docdir)"'
tests_embedding_embedding_test_LDFLAGS = -no-install
tests_embedding_embedding_test_LDADD = $(TEST_LIBS) lib/libkiln.la -lm
EXTRA_tests_embedding_embedding_test_DEPENDENCIES = tests/installed.stamp
tests_embedding_embedding_test_SOURCES = \
	tests/embedding/formula.c \
	tests/embedding/python.c \
	tests/embedding/rust.c \
	tests/embedding/samples.c tests/embedding/samples.h

EXTRA_DIST += tests/embedding/binding.py tests/embedding/panics.rs
