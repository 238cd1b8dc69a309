if HAVE_HSA
lib_libkiln_la_SOURCES += \
	lib/hsa/agents.c \
	lib/hsa/cards.c \
	lib/hsa/copies.c \
	lib/hsa/driver.c \
	lib/hsa/engine.h \
	lib/hsa/faults.c \
	lib/hsa/hsa.h \
	lib/hsa/loader.c \
	lib/hsa/memory.c \
	lib/hsa/monitor.c \
	lib/hsa/probe.c \
	lib/hsa/programs.c \
	lib/hsa/ring.c lib/hsa/ring.h \
	lib/hsa/signals.c \
	lib/hsa/slabs.c lib/hsa/slabs.h \
	lib/hsa/streams.c
endif
