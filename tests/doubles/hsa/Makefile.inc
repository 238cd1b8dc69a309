HSA_DOUBLE = tests/doubles/hsa/libhsa-runtime64.so.1
DOUBLES += $(HSA_DOUBLE)
check_PROGRAMS += tests/doubles/hsa/libhsa-runtime64.so.1
tests_doubles_hsa_libhsa_runtime64_so_1_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS) $(LLVM_CPPFLAGS)
tests_doubles_hsa_libhsa_runtime64_so_1_CFLAGS = $(DOUBLE_CFLAGS) -fno-semantic-interposition
tests_doubles_hsa_libhsa_runtime64_so_1_LINK = \
	$(DOUBLE_LINK) -Wl,--version-script=$(srcdir)/tests/doubles/hsa/exports.sym
tests_doubles_hsa_libhsa_runtime64_so_1_LDADD = $(DOUBLE_LIBS) $(LLVM_LIBS)
tests_doubles_hsa_libhsa_runtime64_so_1_SOURCES = \
	tests/doubles/hsa/exports.sym \
	tests/doubles/hsa/gfx9/control.c \
	tests/doubles/hsa/gfx9/decode.c \
	tests/doubles/hsa/gfx9/encodings.c \
	tests/doubles/hsa/gfx9/float_ops.c \
	tests/doubles/hsa/gfx9/gfx9.h \
	tests/doubles/hsa/gfx9/grid.c \
	tests/doubles/hsa/gfx9/instruction.h \
	tests/doubles/hsa/gfx9/integer_ops.c \
	tests/doubles/hsa/gfx9/lanes.h \
	tests/doubles/hsa/gfx9/memory.c \
	tests/doubles/hsa/gfx9/memory.h \
	tests/doubles/hsa/gfx9/memory_forms.c \
	tests/doubles/hsa/gfx9/numbers.h \
	tests/doubles/hsa/gfx9/scalar.c \
	tests/doubles/hsa/gfx9/vector.c \
	tests/doubles/hsa/gfx9/wave.c \
	tests/doubles/hsa/gfx9/wave.h \
	tests/doubles/hsa/runtime/agents.c \
	tests/doubles/hsa/runtime/agents.h \
	tests/doubles/hsa/runtime/bus.c \
	tests/doubles/hsa/runtime/bus.h \
	tests/doubles/hsa/runtime/copies.c \
	tests/doubles/hsa/runtime/dispatches.c \
	tests/doubles/hsa/runtime/dispatches.h \
	tests/doubles/hsa/runtime/engine.c \
	tests/doubles/hsa/runtime/engine.h \
	tests/doubles/hsa/runtime/executables.c \
	tests/doubles/hsa/runtime/executables.h \
	tests/doubles/hsa/runtime/handlers.c \
	tests/doubles/hsa/runtime/handlers.h \
	tests/doubles/hsa/runtime/loader.c \
	tests/doubles/hsa/runtime/loader.h \
	tests/doubles/hsa/runtime/metadata.c \
	tests/doubles/hsa/runtime/metadata.h \
	tests/doubles/hsa/runtime/packets.c \
	tests/doubles/hsa/runtime/pools.c \
	tests/doubles/hsa/runtime/pools.h \
	tests/doubles/hsa/runtime/processors.c \
	tests/doubles/hsa/runtime/processors.h \
	tests/doubles/hsa/runtime/queues.c \
	tests/doubles/hsa/runtime/queues.h \
	tests/doubles/hsa/runtime/signals.c \
	tests/doubles/hsa/runtime/signals.h \
	tests/doubles/hsa/runtime/system.c \
	tests/doubles/hsa/runtime/system.h

# The interpreter stands for the hardware, and like a kernel is never instrumented: it must be quick.
tests/doubles/hsa/gfx9/%.o: override CFLAGS += -O2 -g1 -fno-sanitize=all -fno-math-errno -fno-trapping-math

check_PROGRAMS += tests/doubles/hsa/tests/hsa-double.test
TESTS += tests/doubles/hsa/tests/hsa-double.test
tests_doubles_hsa_tests_hsa_double_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doubles_hsa_tests_hsa_double_test_LDFLAGS = -pthread -Wl,-rpath,'$$ORIGIN/..'
tests_doubles_hsa_tests_hsa_double_test_LDADD = $(HSA_DOUBLE) $(TEST_LIBS) -lm
EXTRA_tests_doubles_hsa_tests_hsa_double_test_DEPENDENCIES = $(HSA_TEST_CODE)
tests_doubles_hsa_tests_hsa_double_test_SOURCES = \
	tests/doubles/hsa/tests/arithmetic.c \
	tests/doubles/hsa/tests/cases.h \
	tests/doubles/hsa/tests/fixture.c tests/doubles/hsa/tests/fixture.h \
	tests/doubles/hsa/tests/loading.c \
	tests/doubles/hsa/tests/memory.c \
	tests/doubles/hsa/tests/queues.c \
	tests/doubles/hsa/tests/signals.c \
	tests/doubles/hsa/tests/waves.c

# Its kernels come from clang's own OpenCL compiler, so that Kiln has no part in them.
HSA_TESTS = tests/doubles/hsa/tests
HSA_TEST_CODE = $(patsubst %,$(HSA_TESTS)/%.hsaco,cases gfx908 gfx1030 matrix undefined)
HSA_TEST_CLANG = $(CLANG) --target=amdgcn-amd-amdhsa -nogpulib -mcode-object-version=5 -O2 \
	-cl-std=CL2.0 -cl-no-stdinc -cl-fp32-correctly-rounded-divide-sqrt -ffp-contract=off \
	-mllvm -amdgpu-internalize-symbols -I$(top_srcdir)
EXTRA_DIST += $(HSA_TESTS)/cases.cl $(HSA_TESTS)/kernels.cl
CLEANFILES += $(HSA_TEST_CODE)
$(HSA_TESTS)/cases.hsaco: $(HSA_TESTS)/cases.cl $(HSA_TESTS)/cases.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(HSA_TEST_CLANG) -mcpu=gfx908 $< -o $@
HSA_TEST_FLAGS_gfx1030 = -mcpu=gfx1030
HSA_TEST_FLAGS_matrix = -DWITH_MATRIX_INSTRUCTION
HSA_TEST_FLAGS_undefined = -DWITH_UNDEFINED_VARIABLE -Wl,--unresolved-symbols=ignore-all
$(HSA_TESTS)/%.hsaco: $(HSA_TESTS)/kernels.cl
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(HSA_TEST_CLANG) -mcpu=gfx908 $(HSA_TEST_FLAGS_$*) $< -o $@
