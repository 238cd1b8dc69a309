pkginclude_HEADERS += include/kiln/buffer.h
lib_libkiln_la_SOURCES += \
	lib/buffer/access.c lib/buffer/access.h \
	lib/buffer/accessors.c \
	lib/buffer/buffer.c \
	lib/buffer/commands.c \
	lib/buffer/event_set.h \
	lib/buffer/host.c lib/buffer/host.h \
	lib/buffer/launch.c \
	lib/buffer/segments.c lib/buffer/segments.h \
	lib/buffer/store.c lib/buffer/store.h
