EXTRA_PROGRAMS += bench/kiln-bench-buffers
bench_kiln_bench_buffers_SHORTNAME = b
bench_kiln_bench_buffers_LDFLAGS = -pthread -no-install
bench_kiln_bench_buffers_LDADD = lib/libkiln.la
bench_kiln_bench_buffers_SOURCES = bench/buffers/main.c
EXTRA_bench_kiln_bench_buffers_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
