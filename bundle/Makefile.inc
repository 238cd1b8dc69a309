# `make gpu-bundle` packs the tests and the GPU benchmark for a machine that has only a GPU driver.
# `make gpu-bundle-folder` stops before compressing them.
BUNDLE = kiln-gpu-bundle-$(VERSION)
BUNDLED = bench/kiln-bench-card tests/conformance/conformance.test \
	tests/workload/workload.test
WORKLOAD_IR = $(patsubst $(srcdir)/%.cl,%.bc,$(wildcard $(srcdir)/bench/workload/*.cl))

EXTRA_DIST += bundle/README bundle/gather bundle/pack bundle/run bundle/start bundle/worker
CLEANFILES += $(WORKLOAD_IR) $(BUNDLE).tar.xz bundle/borrowed-*.xz

$(WORKLOAD_IR): %.bc: %.cl
	$(OPENCL_TO_IR)

gpu-bundle-folder: bin/kiln-info $(BUNDLED) $(WORKLOAD_IR)
	$(AM_V_GEN)$(srcdir)/bundle/gather $(BUNDLE) $(BUNDLED) -- \
		$(CONFORMANCE_IR) $(WORKLOAD_IR) $(NVCC_PTX)

gpu-bundle: gpu-bundle-folder
	$(AM_V_GEN)$(srcdir)/bundle/pack $(BUNDLE)

clean-local: clean-gpu-bundle
clean-gpu-bundle:
	rm -rf $(BUNDLE)

.PHONY: gpu-bundle gpu-bundle-folder clean-gpu-bundle
