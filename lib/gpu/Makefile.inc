# What the CUDA and HSA drivers share.
lib_libkiln_la_SOURCES += \
	lib/gpu/pool.c lib/gpu/pool.h \
	lib/gpu/range.c lib/gpu/range.h \
	lib/gpu/transfer.c lib/gpu/transfer.h
