JIT_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS) $(GLIB_CFLAGS)
JIT_LIBS = jit/libjit.a common/libcommon.la arch/libarch.la \
	-llldELF -llldCommon $(LLVM_LIBS) -lz -lzstd $(SPIRV_TOOLS_LIBS) $(GLIB_LIBS)

noinst_LIBRARIES += jit/libjit.a
# kiln-cc's plugin links it too.
jit_libjit_a_CPPFLAGS = $(JIT_CPPFLAGS) -fPIC -fvisibility=hidden
jit_libjit_a_SHORTNAME = j
jit_libjit_a_SOURCES = \
	jit/jit.h \
	jit/library.c jit/library.h \
	jit/effort.c \
	jit/unit.c jit/unit.h \
	jit/ir/atomics.c jit/ir/atomics.h \
	jit/ir/subgroups.c jit/ir/subgroups.h \
	jit/ir/builtins.c jit/ir/builtins.h \
	jit/ir/debug.cpp jit/ir/debug.h \
	jit/ir/ir.c jit/ir/ir.h \
	jit/ir/kernel.c jit/ir/kernel.h \
	jit/ir/math.h \
	jit/ir/reductions.c jit/ir/reductions.h \
	jit/ir/shim.cpp jit/ir/shim.h \
	jit/ir/spaces.cpp jit/ir/spaces.h \
	jit/ir/where.c jit/ir/where.h \
	jit/target/emit.c jit/target/emit.h \
	jit/target/link.cpp jit/target/link.h \
	jit/target/target.h

include jit/dialect/Makefile.inc
include jit/dialect/cuda/Makefile.inc
include jit/explain/Makefile.inc
include jit/passes/Makefile.inc
include jit/check/Makefile.inc
include jit/vectorise/Makefile.inc
include jit/target/partials/Makefile.inc
include jit/target/host/Makefile.inc
include jit/target/gpu/Makefile.inc
include jit/target/nvptx/Makefile.inc
include jit/target/amdgpu/Makefile.inc
include jit/target/spirv/Makefile.inc

private_PROGRAMS += lib/kiln/kiln-worker
lib_kiln_kiln_worker_SOURCES = jit/worker.c
lib_kiln_kiln_worker_LDADD = $(JIT_LIBS)
lib_kiln_kiln_worker_LDFLAGS = -Wl,--as-needed
EXTRA_lib_kiln_kiln_worker_DEPENDENCIES = jit/libjit.a common/libcommon.la arch/libarch.la \
	lib/kiln/include
# A C++ source that is never built makes Automake link with the C++ driver.
nodist_EXTRA_lib_kiln_kiln_worker_SOURCES = jit/unused.cpp
