BUILDING_CPPFLAGS = $(TEST_CPPFLAGS) -DSANITIZER_RUNTIME='"$(SANITIZER_RUNTIME)"' \
	-DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"' -DINCLUDEDIR='"$(includedir)"' \
	-DPKGCONFIGDIR='"$(pkgconfigdir)"'

check_PROGRAMS += tests/cc/cc.test
TESTS += tests/cc/cc.test
tests_cc_cc_test_SHORTNAME = t
tests_cc_cc_test_CPPFLAGS = $(BUILDING_CPPFLAGS)
tests_cc_cc_test_LDFLAGS = -no-install -pthread
tests_cc_cc_test_LDADD = $(TEST_LIBS) lib/libkiln.la
EXTRA_tests_cc_cc_test_DEPENDENCIES = tests/installed.stamp $(LIBKILN_LINKS)
tests_cc_cc_test_SOURCES = \
	tests/cc/building.h \
	tests/cc/driver.c \
	tests/cc/external.c \
	tests/cc/flags.c \
	tests/cc/views.c \
	tests/cc/refusals.c \
	tests/cc/lifetime.c \
	tests/cc/precompiled.c \
	tests/cc/programs.c

EXTRA_DIST += \
	tests/cc/programs/app.c tests/cc/programs/app.h \
	tests/cc/programs/large_groups.c \
	tests/cc/programs/library.c \
	tests/cc/programs/mistakes.c \
	tests/cc/programs/part.c \
	tests/cc/programs/plugin.c tests/cc/programs/plugin_host.c \
	tests/cc/stored/version1.c tests/cc/stored/version1.object

CLEANFILES += tests/installed.stamp
tests/installed.stamp: $(PROGRAMS) $(LTLIBRARIES) $(DATA) $(HEADERS) $(MANS)
	$(AM_V_GEN)rm -rf tests/installed && \
	    $(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/tests/installed' >$@.log 2>&1 || \
	    { cat $@.log; exit 1; }
	$(AM_V_at)mv $@.log $@

clean-local: clean-test-installation
clean-test-installation:
	rm -rf tests/installed
.PHONY: clean-test-installation
