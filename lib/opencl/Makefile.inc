if HAVE_OPENCL
lib_libkiln_la_SOURCES += \
	lib/opencl/atomics.c \
	lib/opencl/devices.c \
	lib/opencl/driver.c \
	lib/opencl/errors.c \
	lib/opencl/exit.c \
	lib/opencl/launch.c \
	lib/opencl/loader.c \
	lib/opencl/memory.c \
	lib/opencl/opencl.h \
	lib/opencl/programs.c \
	lib/opencl/spirv.h \
	lib/opencl/svm.c \
	lib/opencl/volatile.c
endif
