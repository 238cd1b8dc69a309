noinst_LTLIBRARIES += arch/libarch.la
arch_libarch_la_SOURCES = \
	arch/arch.h \
	arch/device.c \
	arch/item.c arch/item.h \
	arch/list.c \
	arch/print.c \
	arch/table.c \
	arch/text.h \
	arch/unsupported.c arch/unsupported.h
