check_PROGRAMS += bench/kiln-bench-gpu
bench_kiln_bench_gpu_SHORTNAME = g
bench_kiln_bench_gpu_CPPFLAGS = $(BENCH_CPPFLAGS) -DBENCH_DIR='"$(abs_top_srcdir)/bench"' \
	-DBENCH_OUTPUT='"$(abs_top_builddir)/bench/gpu/code"'
bench_kiln_bench_gpu_LDADD = bench/harness/libharness.a lib/compiler/libcompiler.la \
	common/libcommon.la arch/libarch.la $(GLIB_LIBS) -lm
bench_kiln_bench_gpu_SOURCES = \
	bench/gpu/figures.c bench/gpu/figures.h \
	bench/gpu/main.c
EXTRA_bench_kiln_bench_gpu_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)

EXTRA_DIST += bench/gpu/workload.cu
