BENCH_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS) -DBENCH_STYLES='"$(abs_top_builddir)/bench/styles"'

check_LIBRARIES += bench/harness/libharness.a
bench_harness_libharness_a_SHORTNAME = h
bench_harness_libharness_a_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_harness_libharness_a_SOURCES = \
	bench/harness/fill.c \
	bench/harness/manifest.c \
	bench/harness/on_kiln.c \
	bench/harness/on_opencl.c \
	bench/harness/problem.c bench/harness/problem.h \
	bench/harness/reference/fields.c \
	bench/harness/reference/reference.c bench/harness/reference/reference.h \
	bench/harness/reference/workload.c \
	bench/harness/trial.c bench/harness/trial.h

check_LIBRARIES += bench/compare/libceiling.a
bench_compare_libceiling_a_SHORTNAME = c
bench_compare_libceiling_a_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_compare_libceiling_a_CFLAGS = $(AM_CFLAGS) -march=native -ffp-contract=fast -fpeel-loops
bench_compare_libceiling_a_SOURCES = bench/compare/ceiling.c bench/compare/ceiling.h

check_PROGRAMS += bench/kiln-bench
bench_kiln_bench_SHORTNAME = b
bench_kiln_bench_CPPFLAGS = $(BENCH_CPPFLAGS) -DBENCH_FOLDER='"$(abs_top_srcdir)/bench"'
bench_kiln_bench_LDFLAGS = -no-install
bench_kiln_bench_LDADD = bench/compare/libceiling.a bench/harness/libharness.a \
	lib/libkiln.la $(GLIB_LIBS) -lOpenCL -lm
bench_kiln_bench_SOURCES = \
	bench/compare/chart.c bench/compare/chart.h \
	bench/compare/contest.c bench/compare/contest.h \
	bench/compare/languages.c bench/compare/languages.h \
	bench/compare/main.c \
	bench/compare/table.c bench/compare/table.h

EXTRA_DIST += bench/fields bench/workload

include bench/algorithms/Makefile.inc
include bench/applications/Makefile.inc
include bench/buffers/Makefile.inc
include bench/compile/Makefile.inc
include bench/load/Makefile.inc
include bench/shadow/Makefile.inc
include bench/start/Makefile.inc
include bench/styles/Makefile.inc
include bench/gpu/Makefile.inc
include bench/graph/Makefile.inc
include bench/card/Makefile.inc

.PHONY: benchmarks
benchmarks: $(filter bench/%,$(EXTRA_PROGRAMS) $(check_PROGRAMS))
