noinst_LTLIBRARIES += common/libcommon.la
common_libcommon_la_SOURCES = \
	common/bytes.h \
	common/channel.c common/channel.h \
	common/check_abi.h \
	common/cpu_abi.h \
	common/dimensions.h \
	common/error.c common/error.h \
	common/format.c common/format.h \
	common/image.h \
	common/gpu_abi.h \
	common/constants.h \
	common/job.c common/job.h \
	common/kernel_info.h \
	common/kernel_names.c common/kernel_names.h \
	common/paths.c common/paths.h \
	common/protocol.c common/protocol.h \
	common/report.h \
	common/text.c common/text.h \
	common/wire.c common/wire.h

# The private folder links to the public headers, so they are found wherever it is.
noinst_DATA += lib/kiln/include
CLEANFILES += lib/kiln/include
lib/kiln/include:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ln -sfn '$(abs_top_srcdir)/include' $@

install-data-local: install-include-link
install-include-link:
	$(MKDIR_P) '$(DESTDIR)$(privatedir)'
	ln -sfnr '$(DESTDIR)$(includedir)' '$(DESTDIR)$(privatedir)/include'

uninstall-local: uninstall-include-link
uninstall-include-link:
	rm -f '$(DESTDIR)$(privatedir)/include'
