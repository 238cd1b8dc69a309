lib_libkiln_la_SOURCES += \
	lib/memory/memory.c lib/memory/memory.h \
	lib/memory/move_kernels.c lib/memory/move_kernels.h \
	lib/memory/prefetch.c \
	lib/memory/relay.c \
	lib/memory/strided.c \
	lib/memory/transfer.c lib/memory/transfer.h
