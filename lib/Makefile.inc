include_HEADERS = include/kiln.h
pkginclude_HEADERS = \
	include/kiln/atomic.h \
	include/kiln/base.h \
	include/kiln/group.h \
	include/kiln/types.h \
	include/kiln/context.h \
	include/kiln/device.h \
	include/kiln/event.h \
	include/kiln/graph.h \
	include/kiln/interop.h \
	include/kiln/kernel.h \
	include/kiln/launch.h \
	include/kiln/memory.h \
	include/kiln/module.h \
	include/kiln/numbers.h \
	include/kiln/vector.h \
	include/kiln/view.h \
	include/kiln/reduce.h \
	include/kiln/target.h \
	include/kiln/queue.h
systemincludedir = $(pkgincludedir)/system
systeminclude_HEADERS = include/kiln/system/complex.h

lib_LTLIBRARIES += lib/libkiln.la
lib_libkiln_la_SOURCES = lib/driver.h
lib_libkiln_la_LIBADD = lib/compiler/libcompiler.la arch/libarch.la common/libcommon.la -lm
# nodelete: Kiln's threads may outlive a dlclose.
lib_libkiln_la_LDFLAGS = -pthread -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(top_srcdir)/lib/libkiln.sym
EXTRA_lib_libkiln_la_DEPENDENCIES = lib/libkiln.sym
EXTRA_DIST += lib/libkiln.abi lib/libkiln.abignore lib/libkiln.sym

# Records the interface that scripts/lint holds later builds to.
.PHONY: pin-abi
pin-abi: lib/libkiln.la
	abidw --exported-interfaces-only --drop-undefined-syms --no-corpus-path --no-comp-dir-path \
		--no-show-locs --short-locs --no-elf-needed --type-id-style hash \
		--headers-dir $(top_srcdir)/include --drop-private-types \
		--out-file $(top_srcdir)/lib/libkiln.abi lib/.libs/libkiln.so

include lib/algorithms/Makefile.inc
include lib/buffer/Makefile.inc
include lib/check/Makefile.inc
include lib/context/Makefile.inc
include lib/cpu/Makefile.inc
include lib/cuda/Makefile.inc
include lib/device/Makefile.inc
include lib/gpu/Makefile.inc
include lib/graph/Makefile.inc
include lib/hsa/Makefile.inc
include lib/launch/Makefile.inc
include lib/memory/Makefile.inc
include lib/module/Makefile.inc
include lib/opencl/Makefile.inc
include lib/queue/Makefile.inc
include lib/single_source/Makefile.inc
include lib/support/Makefile.inc
include lib/trace/Makefile.inc
