EXTRA_PROGRAMS += bench/kiln-bench-applications
bench_kiln_bench_applications_SHORTNAME = b
bench_kiln_bench_applications_CPPFLAGS = $(BENCH_CPPFLAGS) \
	-DBENCH_APPLICATIONS='"$(abs_top_builddir)/bench/applications"'
bench_kiln_bench_applications_LDADD = $(GLIB_LIBS) -lm
bench_kiln_bench_applications_SOURCES = bench/applications/main.c
EXTRA_bench_kiln_bench_applications_DEPENDENCIES = $(timed_on_kiln) $(timed_on_openmp) \
	$(private_PROGRAMS) $(private_DATA)

EXTRA_DIST += \
	bench/applications/clock.h \
	bench/applications/hydro_openmp.c \
	bench/applications/poisson_openmp.c \
	bench/applications/time_hydro.c \
	bench/applications/time_poisson.c

timed_on_kiln = bench/applications/poisson-kiln bench/applications/hydro-kiln
timed_on_openmp = $(timed_on_kiln:-kiln=-openmp) $(timed_on_kiln:-kiln=-fast-math)
CLEANFILES += $(timed_on_kiln) $(timed_on_openmp)

timed_poisson = bench/applications/time_poisson.c samples/poisson/mesh.c samples/poisson/element.h
timed_hydro = bench/applications/time_hydro.c samples/hydro/problems.c samples/hydro/euler.h
timed_poisson_openmp = $(timed_poisson) bench/applications/poisson_openmp.c
timed_hydro_openmp = $(timed_hydro) bench/applications/hydro_openmp.c

# Kiln's side is built as the samples' own makefiles do it.
LINK_TIMED = $(WARNINGS) -I$(top_srcdir) $(filter %.c,$^) -lm -o $@
TIME_KILN = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(KILN_CC) $(SANITIZER_RUNTIME) -O2 $(LINK_TIMED)
TIME_OPENMP = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -O3 -march=native -fopenmp $(LINK_TIMED)

bench/applications/poisson-kiln: $(timed_poisson) samples/poisson/solver.c \
		$(KILN_CC_DEPS) $(LIBKILN_LINKS)
	$(TIME_KILN)
bench/applications/poisson-openmp: $(timed_poisson_openmp)
	$(TIME_OPENMP)
bench/applications/poisson-fast-math: $(timed_poisson_openmp)
	$(TIME_OPENMP) -ffast-math
bench/applications/hydro-kiln: $(timed_hydro) samples/hydro/grid.c samples/hydro/ranks_alone.c \
		$(KILN_CC_DEPS) $(LIBKILN_LINKS)
	$(TIME_KILN)
bench/applications/hydro-openmp: $(timed_hydro_openmp)
	$(TIME_OPENMP)
bench/applications/hydro-fast-math: $(timed_hydro_openmp)
	$(TIME_OPENMP) -ffast-math
