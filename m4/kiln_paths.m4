# KILN_PATHS: records the way from bindir to libdir, so that the tools of a moved install work.
AC_DEFUN([KILN_PATHS], [
    AS_CASE(["$prefix$exec_prefix$libdir"], [*" "*], [AC_MSG_ERROR(m4_normalize([
        libtool cannot install in a path with a space. Choose another prefix, and move the
        install there afterwards]))])
    kiln_bindir_to_libdir=`
        test "$prefix" = NONE && prefix=$ac_default_prefix
        test "$exec_prefix" = NONE && exec_prefix=$prefix
        eval "exec_prefix=\"$exec_prefix\""
        eval "realpath -ms --relative-to=\"$bindir\" \"$libdir\""`
    AC_SUBST([BINDIR_TO_LIBDIR], [$kiln_bindir_to_libdir])
    AC_DEFINE_UNQUOTED([KILN_BINDIR_TO_LIBDIR], ["$kiln_bindir_to_libdir"],
        [The relative path from the tools' folder to the library's.])
])

# KILN_TOOLCHAIN: lists the files outside Kiln that decide its output, for the cache's key.
# libclc is not one: what Kiln uses of it is built into the worker.
AC_DEFUN([KILN_TOOLCHAIN], [
    kiln_files=
    for file in `"$LLVM_CONFIG" --link-shared --libfiles` "$CLANG" \
        "`$PKG_CONFIG --variable=libdir sleef`/libsleef.so"; do
        kiln_files="$kiln_files\"$file\", "
    done
    AC_DEFINE_UNQUOTED([KILN_TOOLCHAIN_FILES], [$kiln_files],
        [The files outside Kiln that decide its output.])
])
