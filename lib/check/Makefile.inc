lib_libkiln_la_SOURCES += \
	lib/check/access.c \
	lib/check/barriers.c \
	lib/check/blocks.c \
	lib/check/check.h \
	lib/check/driver.c \
	lib/check/findings.c \
	lib/check/launch.c \
	lib/check/mappings.c \
	lib/check/parts.h \
	lib/check/past.c lib/check/past.h \
	lib/check/races.c \
	lib/check/transfers.c \
	lib/check/unset.c \
	lib/check/visits.c
