BENCH_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS)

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

check_PROGRAMS += bench/kiln-bench
bench_kiln_bench_SHORTNAME = b
bench_kiln_bench_CPPFLAGS = $(BENCH_CPPFLAGS) \
	-DBENCH_MANIFEST='"$(abs_top_srcdir)/bench/workload/manifest.txt"'
bench_kiln_bench_LDFLAGS = -no-install
bench_kiln_bench_LDADD = bench/harness/libharness.a lib/libkiln.la $(GLIB_LIBS) -lOpenCL -lm
bench_kiln_bench_SOURCES = \
	bench/compare/contest.c bench/compare/contest.h \
	bench/compare/main.c \
	bench/compare/table.c bench/compare/table.h

EXTRA_DIST += bench/fields bench/workload

include bench/algorithms/Makefile.inc
include bench/buffers/Makefile.inc
include bench/compile/Makefile.inc
include bench/shadow/Makefile.inc
include bench/start/Makefile.inc
include bench/gpu/Makefile.inc
include bench/graph/Makefile.inc
include bench/card/Makefile.inc
