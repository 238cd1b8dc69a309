EXTRA_PROGRAMS += bench/kiln-bench-compile
bench_kiln_bench_compile_SHORTNAME = b
bench_kiln_bench_compile_CPPFLAGS = $(bench_kiln_bench_CPPFLAGS)
bench_kiln_bench_compile_LDADD = bench/harness/libharness.a lib/compiler/libcompiler.la \
	common/libcommon.la arch/libarch.la $(GLIB_LIBS) -lm
bench_kiln_bench_compile_SOURCES = bench/compile/main.c
EXTRA_bench_kiln_bench_compile_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
