EXTRA_PROGRAMS += bench/kiln-bench-graph
bench_kiln_bench_graph_SHORTNAME = b
bench_kiln_bench_graph_CPPFLAGS = $(BENCH_CPPFLAGS)
bench_kiln_bench_graph_LDFLAGS = -no-install
bench_kiln_bench_graph_LDADD = lib/libkiln.la $(GLIB_LIBS)
bench_kiln_bench_graph_SOURCES = bench/graph/main.c
EXTRA_bench_kiln_bench_graph_DEPENDENCIES = $(private_PROGRAMS) $(private_DATA)
