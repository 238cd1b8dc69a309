# Stand-ins for the GPU drivers, which README.md describes. `make doubles` builds them alone.
EXTRA_DIST += tests/doubles/README.md

DOUBLES =
DOUBLE_CFLAGS = $(AM_CFLAGS) -fPIC -pthread
# Not through libtool, which would hide them in .libs. Their threads may outlive a dlclose.
DOUBLE_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -shared -Wl,-z,nodelete,-Bsymbolic,-soname,$(@F) -o $@
DOUBLE_LIBS = tests/doubles/common/libcommon.a $(GLIB_LIBS) -lm

doubles: $(DOUBLES)
.PHONY: doubles

check_LIBRARIES += tests/doubles/common/libcommon.a
tests_doubles_common_libcommon_a_SHORTNAME = d
tests_doubles_common_libcommon_a_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS)
tests_doubles_common_libcommon_a_CFLAGS = $(DOUBLE_CFLAGS)
tests_doubles_common_libcommon_a_SOURCES = \
	tests/doubles/common/calls.c tests/doubles/common/calls.h \
	tests/doubles/common/memory.c tests/doubles/common/memory.h \
	tests/doubles/common/report.c tests/doubles/common/report.h

if HAVE_HSA
include tests/doubles/hsa/Makefile.inc
endif
include tests/doubles/cuda/Makefile.inc
