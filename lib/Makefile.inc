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
lib_libkiln_la_SOURCES = \
	lib/base.c lib/base.h \
	lib/callbacks.c \
	lib/constants.c lib/constants.h \
	lib/context.c lib/context.h \
	lib/cpu/cpu.h \
	lib/cpu/driver.c \
	lib/cpu/launch.c \
	lib/cpu/libraries.c \
	lib/cpu/load.c \
	lib/cpu/machine.c lib/cpu/machine.h \
	lib/cpu/memory.c \
	lib/cpu/parts.h \
	lib/cpu/pool.c lib/cpu/pool.h \
	lib/cpu/promises.c \
	lib/cpu/share.h \
	lib/cpu/symbols.c \
	lib/cpu/steps.c \
	lib/deadlock.c lib/deadlock.h \
	lib/device.c lib/device.h \
	lib/driver.h \
	lib/drivers.c lib/drivers.h \
	lib/embedded.h \
	lib/event.c lib/event.h \
	lib/explain.c lib/explain.h \
	lib/fence.c \
	lib/grid.c lib/grid.h \
	lib/host_event.c \
	lib/host_task.c \
	lib/interop.c \
	lib/kernel.c \
	lib/launch.c lib/launch.h \
	lib/launch_log.c \
	lib/launch_scope.c \
	lib/link.c \
	lib/print.c lib/print.h \
	lib/report.c lib/report.h \
	lib/single_source/images.h \
	lib/single_source/link.c \
	lib/local_memory.h \
	lib/log.c lib/log.h \
	lib/memory.c \
	lib/memory.h \
	lib/module.c lib/module.h \
	lib/move_kernels.c lib/move_kernels.h \
	lib/options.c lib/options.h \
	lib/prefetch.c \
	lib/program.c lib/program.h \
	lib/queue.c lib/queue.h \
	lib/rehearsal.c lib/rehearsal.h \
	lib/recipe.c lib/recipe.h \
	lib/ranks.c lib/ranks.h \
	lib/relay.c \
	lib/running.c \
	lib/schedule.c lib/schedule.h \
	lib/select.c \
	lib/settings.c lib/settings.h \
	lib/single_source/launch.c \
	lib/strided.c \
	lib/symbols.c lib/symbols.h \
	lib/tasks.c lib/tasks.h \
	lib/thread.c lib/thread.h \
	lib/timing.c lib/timing.h \
	lib/transfer.c lib/transfer.h \
	lib/wait.c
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

include lib/buffer/Makefile.inc
include lib/check/Makefile.inc
include lib/algorithms/Makefile.inc
include lib/cuda/Makefile.inc
include lib/gpu/Makefile.inc
include lib/graph/Makefile.inc
include lib/hsa/Makefile.inc
include lib/opencl/Makefile.inc
include lib/trace/Makefile.inc
