EXTRA_PROGRAMS += bench/kiln-bench-shadow
bench_kiln_bench_shadow_SHORTNAME = b
bench_kiln_bench_shadow_LDFLAGS = -no-install
bench_kiln_bench_shadow_LDADD = lib/libkiln.la
bench_kiln_bench_shadow_SOURCES = bench/shadow/main.c
EXTRA_bench_kiln_bench_shadow_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
