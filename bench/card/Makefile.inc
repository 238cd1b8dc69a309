NVCC_PTX = $(NVCC_ARCHS:%=bench/card/workload.%.ptx)
CLEANFILES += $(NVCC_PTX)
bench/card/workload.%.ptx: bench/gpu/workload.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -ptx -arch $* $< -o $@

check_PROGRAMS += bench/kiln-bench-card
bench_kiln_bench_card_SHORTNAME = c
bench_kiln_bench_card_CPPFLAGS = $(BENCH_CPPFLAGS) $(CUDA_CPPFLAGS) \
	-DBENCH_SOURCE_DIR='"$(abs_top_srcdir)"' -DBENCH_BUILD_DIR='"$(abs_top_builddir)"' \
	-DBENCH_NVCC_ARCHS='$(NVCC_ARCHS:%="%",)'
bench_kiln_bench_card_LDFLAGS = -no-install
bench_kiln_bench_card_LDADD = bench/harness/libharness.a lib/libkiln.la $(GLIB_LIBS) -lm
EXTRA_bench_kiln_bench_card_DEPENDENCIES = $(NVCC_PTX) $(private_PROGRAMS) $(private_DATA)
bench_kiln_bench_card_SOURCES = \
	bench/card/allocations.c \
	bench/card/card.c bench/card/card.h \
	bench/card/copies.c \
	bench/card/kernels.c \
	bench/card/launches.c \
	bench/card/main.c \
	bench/card/on_cuda.h \
	bench/compare/table.c
if HAVE_CUDA
bench_kiln_bench_card_SOURCES += bench/card/on_cuda.c
endif
