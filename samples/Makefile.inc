EXTRA_DIST += samples/nbody.c
EXTRA_DIST += samples/Makefile \
	samples/formula/formula.c samples/formula/parse.c samples/formula/parse.h \
	samples/python/kiln.py samples/python/mandelbrot.py \
	samples/rust/distance.rs samples/rust/spelling.c
CLEANFILES += samples/nbody

# Tuned for this machine, so that the plain loop which Kiln is compared with has every advantage.
samples/nbody: samples/nbody.c $(KILN_CC_DEPS) $(LIBKILN_LINKS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(KILN_CC) $(SANITIZER_RUNTIME) $(WARNINGS) \
	    -O3 -march=native -fno-math-errno $(srcdir)/samples/nbody.c -o $@
