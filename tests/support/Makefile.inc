check_LIBRARIES += tests/support/libsupport.a
tests_support_libsupport_a_SHORTNAME = s
tests_support_libsupport_a_CPPFLAGS = $(TEST_CPPFLAGS) \
	-DTEST_SOURCE_DIR='"$(abs_top_srcdir)"' \
	-DTEST_BUILD_DIR='"$(abs_top_builddir)"' \
	-DTEST_LLVM_BINDIR='"$(LLVM_BINDIR)"'
tests_support_libsupport_a_SOURCES = \
	tests/support/devices.c \
	tests/support/fork.c \
	tests/support/internal.h \
	tests/support/main.c \
	tests/support/programs.c \
	tests/support/sandbox.c \
	tests/support/select.c \
	tests/support/support.h
