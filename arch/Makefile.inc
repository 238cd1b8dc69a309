noinst_LTLIBRARIES += arch/libarch.la
arch_libarch_la_SOURCES = arch/arch.h
