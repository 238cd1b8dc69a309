BENCH_ALGORITHMS = bench/algorithms/main.c bench/algorithms/by_hand.c bench/algorithms/by_hand.h
EXTRA_DIST += $(BENCH_ALGORITHMS)
CLEANFILES += bench/kiln-bench-algorithms
bench/kiln-bench-algorithms: $(BENCH_ALGORITHMS) $(KILN_CC_DEPS) $(LIBKILN_LINKS) \
		$(private_PROGRAMS) $(private_DATA)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(KILN_CC) $(SANITIZER_RUNTIME) $(WARNINGS) -O3 -march=native \
		-pthread $(filter %.c,$^) -lm -o $@
