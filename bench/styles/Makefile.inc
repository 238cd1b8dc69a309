STYLE_COMMON = bench/styles/kernels.h bench/styles/style.h
BENCH_STYLE_FLAGS = -O3 -march=native -fno-math-errno -fPIC -shared -I$(top_srcdir) \
	-I$(top_srcdir)/include -Wno-unknown-pragmas
EXTRA_DIST += $(STYLE_COMMON) bench/styles/openmp.c bench/styles/single_source.c
CLEANFILES += bench/styles/kiln-c.so bench/styles/openmp.so

bench/styles/kiln-c.so: bench/styles/single_source.c $(STYLE_COMMON) $(KILN_CC_DEPS) $(LIBKILN_LINKS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(KILN_CC) $(BENCH_STYLE_FLAGS) $< -lm -o $@
bench/styles/openmp.so: bench/styles/openmp.c $(STYLE_COMMON)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(BENCH_STYLE_FLAGS) -fopenmp $< -lm -o $@
