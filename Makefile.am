# One make builds everything; each folder lists its files in a Makefile.inc.
# The build tree has an install's shape: bin/, include/, lib/ and the private lib/kiln/.

ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/include $(HSA_CPPFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS)
AM_CXXFLAGS = -std=c++17 -fno-exceptions $(WARNINGS)

privatedir = $(libdir)/kiln

bin_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_DATA =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
private_DATA =
private_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .ci .clang-format .clang-tidy bench/.clang-tidy jit/.clang-tidy \
	tests/.clang-tidy tools/.clang-tidy mypy.ini docs scripts
EXTRA_PROGRAMS =
TESTS =

include arch/Makefile.inc
include common/Makefile.inc
include lib/compiler/Makefile.inc
include lib/Makefile.inc
include jit/Makefile.inc
include tools/Makefile.inc
include tests/Makefile.inc
include samples/Makefile.inc
include bench/Makefile.inc
include bundle/Makefile.inc
include packaging/Makefile.inc
