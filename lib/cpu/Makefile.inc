lib_libkiln_la_SOURCES += \
	lib/cpu/cpu.h \
	lib/cpu/driver.c \
	lib/cpu/launch.c \
	lib/cpu/libraries.c \
	lib/cpu/load.c \
	lib/cpu/machine.c lib/cpu/machine.h \
	lib/cpu/memory.c \
	lib/cpu/parts.h \
	lib/cpu/pool.c lib/cpu/pool.h \
	lib/cpu/promises.c \
	lib/cpu/share.h \
	lib/cpu/steps.c \
	lib/cpu/symbols.c
