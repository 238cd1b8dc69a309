check_PROGRAMS += tests/workload/workload.test
TESTS += tests/workload/workload.test
tests_workload_workload_test_SHORTNAME = t
tests_workload_workload_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_workload_workload_test_LDFLAGS = -no-install
tests_workload_workload_test_LDADD = bench/harness/libharness.a $(TEST_LIBS) lib/libkiln.la -lm
EXTRA_tests_workload_workload_test_DEPENDENCIES = bench/kiln-bench bench/kiln-bench-card $(DOUBLES)
tests_workload_workload_test_SOURCES = tests/workload/card.c tests/workload/workload.c
