pkginclude_HEADERS += include/kiln/algorithms.h include/kiln/exact.h
lib_libkiln_la_SOURCES += \
	lib/algorithms/arrays.c lib/algorithms/arrays.h \
	lib/algorithms/reduce.c \
	lib/algorithms/scan.c \
	lib/algorithms/sort.c \
	lib/algorithms/chain.c lib/algorithms/chain.h

# The kernels, which chain.c embeds. As with registered source, no pass has run on them.
ALGORITHM_IR = \
	lib/algorithms/kernels/reduce.bc \
	lib/algorithms/kernels/scan.bc \
	lib/algorithms/kernels/sort.bc
algorithm_headers = $(ALGORITHM_IR:.bc=.h) \
	lib/algorithms/kernels/common.h \
	lib/algorithms/kernels/each_type.h \
	lib/algorithms/kernels/shape.h
EXTRA_DIST += $(ALGORITHM_IR:.bc=.c) $(algorithm_headers)
CLEANFILES += $(ALGORITHM_IR)
lib/algorithms/chain.lo: $(ALGORITHM_IR)
lib/algorithms/chain.lo: export CCACHE_DISABLE = 1
$(ALGORITHM_IR): %.bc: %.c $(algorithm_headers) \
		include/kiln/algorithms.h include/kiln/exact.h include/kiln/reduce.h
	$(AM_V_GEN)$(LIBRARY_COMPILE) -I$(top_srcdir)/include -Wno-missing-prototypes \
		-Xclang -disable-llvm-passes $< -o $@
