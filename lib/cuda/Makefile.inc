if HAVE_CUDA
noinst_LTLIBRARIES += lib/cuda/libdriver.la
lib_libkiln_la_LIBADD += lib/cuda/libdriver.la
lib_cuda_libdriver_la_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
lib_cuda_libdriver_la_SOURCES = \
	lib/cuda/api.c lib/cuda/api.h \
	lib/cuda/commands.c \
	lib/cuda/current.c \
	lib/cuda/devices.c \
	lib/cuda/driver.c \
	lib/cuda/errors.c \
	lib/cuda/events.c \
	lib/cuda/lanes.c \
	lib/cuda/memory.c \
	lib/cuda/parts.h \
	lib/cuda/programs.c \
	lib/cuda/streams.c
endif
