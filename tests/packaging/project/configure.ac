AC_INIT([squares], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_CHECK_FUNC([kiln_version], [], [AC_MSG_ERROR([configure with CC=kiln-cc])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
