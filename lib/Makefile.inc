include_HEADERS = include/kiln.h
pkginclude_HEADERS = \
	include/kiln/base.h \
	include/kiln/context.h \
	include/kiln/device.h \
	include/kiln/kernel.h \
	include/kiln/launch.h \
	include/kiln/memory.h \
	include/kiln/module.h \
	include/kiln/queue.h

lib_LTLIBRARIES += lib/libkiln.la
lib_libkiln_la_SOURCES = \
	lib/driver.h \
	lib/embedded.h \
	lib/launch.h \
	lib/log.h \
	lib/symbols.c lib/symbols.h
lib_libkiln_la_LIBADD = arch/libarch.la common/libcommon.la
# nodelete: Kiln's threads may outlive a dlclose.
lib_libkiln_la_LDFLAGS = -pthread -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(top_srcdir)/lib/libkiln.sym
EXTRA_lib_libkiln_la_DEPENDENCIES = lib/libkiln.sym
EXTRA_DIST += lib/libkiln.sym

# libtool keeps the uninstalled library in lib/.libs, and it looks for kiln/ beside itself.
BUILT_SOURCES += lib/.libs/kiln
lib/.libs/kiln:
	$(AM_V_GEN)$(MKDIR_P) lib/kiln lib/.libs && ln -sfn ../kiln $@
