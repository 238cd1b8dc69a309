# The simulations of samples/, built by their own makefiles against an installed Kiln.
check_PROGRAMS += tests/applications/applications.test
TESTS += tests/applications/applications.test
tests_applications_applications_test_SHORTNAME = t
tests_applications_applications_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_applications_applications_test_LDADD = $(TEST_LIBS) -lm
EXTRA_tests_applications_applications_test_DEPENDENCIES = tests/applications/built.stamp
tests_applications_applications_test_SOURCES = \
	tests/applications/hydro.c \
	tests/applications/mpi.c \
	tests/applications/poisson.c \
	tests/applications/samples.h

# For the linter.
MPI_CPPFLAGS = $(patsubst -I%,-isystem%,$(shell pkg-config --silence-errors --cflags mpich))

BUILD_SIMULATION = PATH="$(abs_builddir)/tests/installed$(bindir):$$PATH" MAKEFLAGS= make --silent \
	CFLAGS='-O2 $(WARNINGS)' LDFLAGS='$(SANITIZER_RUNTIME)' MPICC=mpicc.mpich

CLEANFILES += tests/applications/built.stamp
tests/applications/built.stamp: tests/installed.stamp $(poisson_files) $(hydro_files)
	$(AM_V_GEN)rm -rf $(@D)/built && $(MKDIR_P) $(@D)/built && \
	    cp -R $(srcdir)/samples/poisson $(srcdir)/samples/hydro $(@D)/built && \
	    chmod -R u+w $(@D)/built
	$(AM_V_at)$(BUILD_SIMULATION) -C $(@D)/built/poisson clean poisson
	$(AM_V_at)$(BUILD_SIMULATION) -C $(@D)/built/hydro clean hydro \
	    $$(command -v mpicc.mpich >/dev/null && test -n '$(MPI_CPPFLAGS)' && echo hydro-mpi)
	$(AM_V_at)touch $@

clean-local: clean-simulations
clean-simulations:
	rm -rf tests/applications/built
.PHONY: clean-simulations
