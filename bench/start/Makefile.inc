EXTRA_PROGRAMS += bench/kiln-bench-start bench/start/saxpy-opencl
bench_kiln_bench_start_SHORTNAME = b
bench_kiln_bench_start_CPPFLAGS = $(BENCH_CPPFLAGS) \
	-DBENCH_PROGRAMS='"$(abs_top_builddir)/bench/start"' -DBENCH_SOURCES='"$(abs_top_srcdir)"'
bench_kiln_bench_start_LDADD = $(GLIB_LIBS) -lm
bench_kiln_bench_start_SOURCES = bench/start/main.c
EXTRA_bench_kiln_bench_start_DEPENDENCIES = bench/start/saxpy bench/start/saxpy-opencl$(EXEEXT) \
	$(private_PROGRAMS) $(private_DATA)

bench_start_saxpy_opencl_LDADD = -lOpenCL
bench_start_saxpy_opencl_SOURCES = bench/start/saxpy_opencl.c

CLEANFILES += bench/start/saxpy
bench/start/saxpy: tests/contract/saxpy.c $(KILN_CC_DEPS) $(LIBKILN_LINKS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(KILN_CC) $(SANITIZER_RUNTIME) -O2 $< -o $@
