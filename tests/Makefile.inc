# Each folder holds one Check program, tests/FOLDER/FOLDER.test, listed in its own Makefile.inc.

TEST_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) $(GLIB_CFLAGS)
TEST_LIBS = tests/support/libsupport.a $(CHECK_LIBS) $(GLIB_LIBS)

TEST_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER_FLAGS = --comments --ignore-exit

# A recipe, for kernels that must run with no clang. As at run time, optimising is left to Kiln.
OPENCL_TO_IR = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(CLANG) --target=spir64 -cl-std=CL1.2 -O2 \
	-fno-math-errno -Xclang -disable-llvm-passes -c -emit-llvm $< -o $@

check_LIBRARIES =
check_LTLIBRARIES =

clean-local: clean-test-files
clean-test-files:
	rm -rf tests/tmp
.PHONY: clean-test-files

include tests/support/Makefile.inc
include tests/arch/Makefile.inc
include tests/spirv/Makefile.inc
include tests/targets/Makefile.inc
include tests/compiler/Makefile.inc
include tests/dialect/Makefile.inc
include tests/conformance/Makefile.inc
include tests/workload/Makefile.inc
include tests/runtime/Makefile.inc
include tests/check/Makefile.inc
include tests/vectorise/Makefile.inc
include tests/doubles/Makefile.inc
include tests/cuda/Makefile.inc
include tests/hsa/Makefile.inc
include tests/cc/Makefile.inc
include tests/applications/Makefile.inc
include tests/contract/Makefile.inc
include tests/embedding/Makefile.inc
include tests/manual/Makefile.inc
include tests/packaging/Makefile.inc
include tests/diagnose/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/campaigns/Makefile.inc
include tests/faults/Makefile.inc
