lib_libkiln_la_SOURCES += \
	lib/graph/buffers.c \
	lib/graph/graph.c lib/graph/graph.h \
	lib/graph/parameters.c \
	lib/graph/record.c lib/graph/record.h \
	lib/graph/replay.c \
	lib/graph/steps.c
