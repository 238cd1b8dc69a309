lib_libkiln_la_SOURCES += \
	lib/trace/file.c lib/trace/file.h \
	lib/trace/timeline.c lib/trace/timeline.h
