lib_libkiln_la_SOURCES += \
	lib/device/device.c lib/device/device.h \
	lib/device/drivers.c lib/device/drivers.h \
	lib/device/interop.c \
	lib/device/rehearsal.c lib/device/rehearsal.h \
	lib/device/select.c
