CONFORMANCE_KERNEL_OBJECTS = \
	tests/conformance/kernels/arguments.o \
	tests/conformance/kernels/buffers.o \
	tests/conformance/kernels/complex_math.o \
	tests/conformance/kernels/atomics.o \
	tests/conformance/kernels/collectives.o \
	tests/conformance/kernels/groups.o \
	tests/conformance/kernels/language.o \
	tests/conformance/kernels/views.o \
	tests/conformance/kernels/external.o \
	tests/conformance/kernels/linked.o \
	tests/conformance/kernels/reports.o \
	tests/conformance/kernels/libm.o \
	tests/conformance/kernels/marks.o \
	tests/conformance/kernels/plain_c.o \
	tests/conformance/kernels/reductions.o \
	tests/conformance/kernels/ranges.o
EXTRA_DIST += $(CONFORMANCE_KERNEL_OBJECTS:.o=.c) $(CONFORMANCE_KERNEL_OBJECTS:.o=.h)
CLEANFILES += $(CONFORMANCE_KERNEL_OBJECTS)

$(CONFORMANCE_KERNEL_OBJECTS): %.o: %.c %.h $(KILN_CC_DEPS) $(HEADERS)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(KILN_CC) $(WARNINGS) -O2 -ffp-contract=off -c $< -o $@

CONFORMANCE_IR = tests/conformance/kernels/launches.bc
EXTRA_DIST += $(CONFORMANCE_IR:.bc=.cl)
CLEANFILES += $(CONFORMANCE_IR)
$(CONFORMANCE_IR): %.bc: %.cl
	$(OPENCL_TO_IR)

# kiln-cc adds this itself; scripts/lint finds it here.
KILN_CC_CPPFLAGS = -isystem$(top_srcdir)/include/kiln/system
