# KILN_LLVM: finds LLVM 22 and its clang. Sets LLVM_CPPFLAGS, LLVM_LIBS, LLVM_BINDIR and CLANG.
AC_DEFUN([KILN_LLVM], [
    AC_ARG_VAR([LLVM_CONFIG], [llvm-config of LLVM 22])
    AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-22 llvm-config], [false])
    AS_CASE([`"$LLVM_CONFIG" --version`], [22.*], [],
        [AC_MSG_ERROR([Kiln needs LLVM 22: install llvm-22-dev, or set LLVM_CONFIG])])
    AC_SUBST([LLVM_CPPFLAGS], ["-isystem `"$LLVM_CONFIG" --includedir`"])
    AC_SUBST([LLVM_LIBS], ["-L`"$LLVM_CONFIG" --libdir` `"$LLVM_CONFIG" --link-shared --libs`"])
    AC_SUBST([LLVM_BINDIR], [`"$LLVM_CONFIG" --bindir`])
    AC_SUBST([CLANG], ["$LLVM_BINDIR/clang"])
    AS_IF([test ! -x "$CLANG"], [AC_MSG_ERROR([$CLANG is missing: install clang-22])])
    AC_DEFINE_UNQUOTED([KILN_CLANG], ["$CLANG"], [The clang that belongs to Kiln's LLVM.])
])
