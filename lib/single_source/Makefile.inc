lib_libkiln_la_SOURCES += \
	lib/single_source/images.h \
	lib/single_source/launch.c \
	lib/single_source/link.c
