noinst_LTLIBRARIES += common/libcommon.la
common_libcommon_la_SOURCES = \
	common/bytes.h \
	common/cpu_abi.h \
	common/error.c common/error.h \
	common/job.h \
	common/kernel_info.h \
	common/paths.h
