lib_libkiln_la_SOURCES += \
	lib/module/constants.c lib/module/constants.h \
	lib/module/embedded.h \
	lib/module/explain.c lib/module/explain.h \
	lib/module/kernel.c \
	lib/module/link.c \
	lib/module/module.c lib/module/module.h \
	lib/module/options.c lib/module/options.h \
	lib/module/program.c lib/module/program.h
