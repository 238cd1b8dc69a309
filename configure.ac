AC_PREREQ([2.71])
AC_INIT([Kiln], [0.1.0], [], [kiln])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_LN_S
dnl The default adds "u", which ar warns about.
: ${AR_FLAGS=cr}
AC_SUBST([ARFLAGS], [$AR_FLAGS])
AM_PROG_AR
LT_INIT([disable-static pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

KILN_LLVM
KILN_PATHS

PKG_CHECK_MODULES([XXHASH], [libxxhash])
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.74])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([SLEEF], [sleef])
PKG_CHECK_MODULES([SPIRV_TOOLS], [SPIRV-Tools])
PKG_CHECK_VAR([LIBCLC_DIR], [libclc], [libexecdir], [],
    [AC_MSG_ERROR([libclc is missing: install libclc-22 and libclc-22-dev])])
PKG_CHECK_MODULES([CHECK], [check], [],
    [AC_MSG_WARN([Check is missing: install the package "check" to run the tests])])

AC_CHECK_PROGS([HELP2MAN], [help2man])
AS_IF([test -z "$HELP2MAN"], [AC_MSG_WARN([no man pages: install help2man])])
AM_CONDITIONAL([HAVE_HELP2MAN], [test -n "$HELP2MAN"])

KILN_TOOLCHAIN

KILN_CUDA
KILN_NVCC
KILN_HSA

# The driver needs only the headers: it opens the loader at run time.
AC_CHECK_TYPE([clMemBlockingFreeINTEL_fn],
    [have_opencl=yes; AC_DEFINE([KILN_HAVE_OPENCL], [1], [Whether the OpenCL driver is built.])],
    [AC_MSG_WARN([no OpenCL driver: its headers are missing or too old; install ocl-icd-opencl-dev])],
    [#include <CL/cl_ext.h>])
AM_CONDITIONAL([HAVE_OPENCL], [test "$have_opencl" = yes])

AC_ARG_ENABLE([unsupported-arch], [AS_HELP_STRING([--enable-unsupported-arch],
    [allow unsupported architectures unless KILN_UNSUPPORTED_ARCH=0])])
AS_IF([test "$enable_unsupported_arch" = yes], [unsupported_arch=1], [unsupported_arch=0])
AC_DEFINE_UNQUOTED([KILN_UNSUPPORTED_ARCH_DEFAULT], [$unsupported_arch],
    [The UNSUPPORTED_ARCH switch when nothing else sets it.])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

dnl Other people's programs, such as Python, cannot load a sanitized libkiln.
AS_CASE([$CFLAGS], [*-fsanitize=*], [sanitized=yes])
AM_CONDITIONAL([SANITIZED], [test "$sanitized" = yes])

AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([Kiln's drivers:
    cpu      yes
    cuda     $have_cuda
    hsa      $have_hsa
    opencl   ${have_opencl:-no}])
