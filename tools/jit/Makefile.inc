bin_PROGRAMS += bin/kiln-jit
bin_kiln_jit_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS)
bin_kiln_jit_SOURCES = tools/jit/main.c tools/jit/options.c tools/jit/options.h
bin_kiln_jit_LDADD = lib/compiler/libcompiler.la common/libcommon.la arch/libarch.la $(GLIB_LIBS)
EXTRA_bin_kiln_jit_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
