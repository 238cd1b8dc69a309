# KILN_CUDA: finds the CUDA toolkit's headers, which are all that the driver needs: it opens
# libcuda at run time. Sets have_cuda, CUDA_CPPFLAGS and the conditional HAVE_CUDA.
AC_DEFUN([KILN_CUDA], [
    AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
        [require the CUDA driver, built with the toolkit in DIR (default: build it if found)])],
        [], [with_cuda=auto])
    AS_CASE([$with_cuda],
        [no], [set dummy],
        [auto | yes], [set dummy "$CUDA_HOME" "$CUDA_PATH" /usr/local/cuda /opt/cuda /usr],
        [set dummy "$with_cuda"])
    shift

    AC_MSG_CHECKING([for the CUDA headers])
    have_cuda=no
    for kiln_root; do
        dnl cudaTypedefs.h came with CUDA 11.3.
        test -n "$kiln_root" && test -f "$kiln_root/include/cuda.h" &&
            test -f "$kiln_root/include/cudaTypedefs.h" || continue
        have_cuda=yes
        kiln_cuda_include=`cd "$kiln_root/include" && pwd`
        break
    done
    AC_MSG_RESULT([${kiln_cuda_include:-no}])

    AS_IF([test "$have_cuda" = yes], [
        AC_DEFINE([KILN_HAVE_CUDA], [1], [Whether the CUDA driver is built.])
        dnl Naming the system's own folder would change the order in which it is searched.
        test "$kiln_cuda_include" = /usr/include || CUDA_CPPFLAGS="-isystem '$kiln_cuda_include'"
    ], [test "$with_cuda" != auto && test "$with_cuda" != no], [
        AC_MSG_ERROR([--with-cuda needs DIR/include/cuda.h of CUDA 11.3 or later, and found none in:] $[*])
    ])
    AC_SUBST([CUDA_CPPFLAGS])
    AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
])

# KILN_NVCC: finds nvcc, the GPU benchmark's peer. Sets NVCC, and NVCC_ARCHS to what it is to build
# for, newest first. The driver compiles PTX for the card at hand, so these few serve all cards.
AC_DEFUN([KILN_NVCC], [
    AC_PATH_PROG([NVCC], [nvcc], [false], [$kiln_cuda_include/../bin:$PATH])
    AS_IF([test "$have_cuda" = yes], [
        NVCC_ARCHS=`"$NVCC" --list-gpu-code | grep -xE 'sm_(75|80|90)' | sort -r | tr '\n' ' '`])
    AC_SUBST([NVCC_ARCHS])
])
