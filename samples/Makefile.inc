EXTRA_DIST += samples/nbody.c
EXTRA_DIST += samples/Makefile \
	samples/formula/formula.c samples/formula/parse.c samples/formula/parse.h \
	samples/python/kiln.py samples/python/mandelbrot.py \
	samples/rust/distance.rs samples/rust/spelling.c
CLEANFILES += samples/nbody

EXTRA_DIST += $(poisson_files) $(hydro_files)
poisson_files = \
	samples/poisson/Makefile \
	samples/poisson/element.h \
	samples/poisson/main.c \
	samples/poisson/mesh.c \
	samples/poisson/mesh.h \
	samples/poisson/solver.c \
	samples/poisson/solver.h
hydro_files = \
	samples/hydro/Makefile \
	samples/hydro/euler.h \
	samples/hydro/grid.c \
	samples/hydro/grid.h \
	samples/hydro/main.c \
	samples/hydro/options.c \
	samples/hydro/options.h \
	samples/hydro/problems.c \
	samples/hydro/problems.h \
	samples/hydro/ranks.h \
	samples/hydro/ranks_alone.c \
	samples/hydro/ranks_mpi.c

# Tuned for this machine, so that the plain loop which Kiln is compared with has every advantage.
samples/nbody: samples/nbody.c $(KILN_CC_DEPS) $(LIBKILN_LINKS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(KILN_CC) $(SANITIZER_RUNTIME) $(WARNINGS) \
	    -O3 -march=native -fno-math-errno $(srcdir)/samples/nbody.c -o $@
