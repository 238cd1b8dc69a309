noinst_LTLIBRARIES += arch/libarch.la
arch_libarch_la_SOURCES = \
	arch/arch.h \
	arch/device.c \
	arch/list.c \
	arch/name.c arch/name.h \
	arch/print.c \
	arch/suggest.c \
	arch/table.c \
	arch/text.h \
	arch/unsupported.c arch/unsupported.h
