lib_libkiln_la_SOURCES += \
	lib/launch/grid.c lib/launch/grid.h \
	lib/launch/launch.c lib/launch/launch.h \
	lib/launch/local_memory.h \
	lib/launch/log.c \
	lib/launch/print.c lib/launch/print.h \
	lib/launch/report.c lib/launch/report.h \
	lib/launch/scope.c
