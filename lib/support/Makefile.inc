lib_libkiln_la_SOURCES += \
	lib/support/base.c lib/support/base.h \
	lib/support/symbols.c lib/support/symbols.h \
	lib/support/tasks.c lib/support/tasks.h \
	lib/support/thread.c lib/support/thread.h
