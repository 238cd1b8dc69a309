bin_PROGRAMS += bin/kiln-info
bin_kiln_info_SHORTNAME = info
bin_kiln_info_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS)
bin_kiln_info_SOURCES = tools/info/cache.c tools/info/cache.h tools/info/main.c
bin_kiln_info_LDADD = lib/libkiln.la lib/compiler/libcompiler.la common/libcommon.la \
	arch/libarch.la $(GLIB_LIBS) $(JANSSON_LIBS)
# So that a moved install still finds its library.
bin_kiln_info_LDFLAGS = -Wl,-rpath,'$$ORIGIN/$(BINDIR_TO_LIBDIR)'
