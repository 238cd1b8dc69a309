EXTRA_PROGRAMS += bench/kiln-bench-load
bench_kiln_bench_load_SHORTNAME = b
bench_kiln_bench_load_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_kiln_bench_load_LDFLAGS = -pthread -no-install
bench_kiln_bench_load_LDADD = lib/libkiln.la $(GLIB_LIBS)
bench_kiln_bench_load_SOURCES = \
	bench/load/crowd.c \
	bench/load/endurance.c \
	bench/load/growth.c \
	bench/load/load.c bench/load/load.h \
	bench/load/main.c
EXTRA_bench_kiln_bench_load_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
