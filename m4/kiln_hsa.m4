# KILN_HSA: finds the ROCm runtime's headers, which are all that the driver needs: it opens
# libhsa-runtime64 at run time. Sets have_hsa, HSA_CPPFLAGS and the conditional HAVE_HSA.
AC_DEFUN([KILN_HSA], [
    AC_ARG_WITH([hsa], [AS_HELP_STRING([--with-hsa@<:@=DIR@:>@],
        [require the HSA driver, built with the ROCm in DIR (default: build it if found)])],
        [], [with_hsa=auto])
    AS_CASE([$with_hsa],
        [no], [set dummy],
        [auto | yes], [set dummy "$ROCM_PATH" /usr /opt/rocm],
        [set dummy "$with_hsa"])
    shift

    AC_MSG_CHECKING([for the HSA headers])
    have_hsa=no
    for kiln_root; do
        test -n "$kiln_root" && test -f "$kiln_root/include/hsa/hsa_ext_amd.h" || continue
        have_hsa=yes
        kiln_hsa_include=`cd "$kiln_root/include" && pwd`
        break
    done
    AC_MSG_RESULT([${kiln_hsa_include:-no}])

    AS_IF([test "$have_hsa" = yes], [
        AC_DEFINE([KILN_HAVE_HSA], [1], [Whether the HSA driver is built.])
        dnl Naming the system's own folder would change the order in which it is searched.
        test "$kiln_hsa_include" = /usr/include || HSA_CPPFLAGS="-isystem '$kiln_hsa_include'"
    ], [test "$with_hsa" != auto && test "$with_hsa" != no], [
        AC_MSG_ERROR([--with-hsa needs DIR/include/hsa/hsa_ext_amd.h (Debian: libhsa-runtime-dev), and found none in:] $[*])
    ])
    AC_SUBST([HSA_CPPFLAGS])
    AM_CONDITIONAL([HAVE_HSA], [test "$have_hsa" = yes])
])
