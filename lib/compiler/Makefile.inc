noinst_LTLIBRARIES += lib/compiler/libcompiler.la
lib_compiler_libcompiler_la_CPPFLAGS = $(AM_CPPFLAGS) $(XXHASH_CFLAGS)
lib_compiler_libcompiler_la_SHORTNAME = c
lib_compiler_libcompiler_la_SOURCES = \
	lib/compiler/bundle.c lib/compiler/bundle.h \
	lib/compiler/cache.c lib/compiler/cache.h \
	lib/compiler/compiler.c lib/compiler/compiler.h \
	lib/compiler/descriptor.c lib/compiler/descriptor.h \
	lib/compiler/dump.c lib/compiler/dump.h \
	lib/compiler/files.c lib/compiler/files.h \
	lib/compiler/hash.c lib/compiler/hash.h \
	lib/compiler/host_cpu.c lib/compiler/host_cpu.h \
	lib/compiler/inputs.c lib/compiler/inputs.h \
	lib/compiler/key.c lib/compiler/key.h \
	lib/compiler/limits.c lib/compiler/limits.h \
	lib/compiler/location.c lib/compiler/location.h \
	lib/compiler/pool.c lib/compiler/pool.h \
	lib/compiler/process.c lib/compiler/process.h \
	lib/compiler/setup.c lib/compiler/setup.h \
	lib/compiler/turn.c lib/compiler/turn.h \
	lib/compiler/space.c lib/compiler/space.h \
	lib/compiler/worker.c lib/compiler/worker.h
