lib_libkiln_la_SOURCES += \
	lib/context/context.c lib/context/context.h \
	lib/context/log.c lib/context/log.h \
	lib/context/ranks.c lib/context/ranks.h \
	lib/context/settings.c lib/context/settings.h
