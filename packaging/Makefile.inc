# What an install holds beside the code. None of it names the prefix, so the install can be moved.

cmakedir = $(libdir)/cmake/kiln
pkgconfig_DATA = packaging/kiln.pc
cmake_DATA = packaging/kiln-config.cmake packaging/kiln-config-version.cmake
EXTRA_DIST += $(pkgconfig_DATA:=.in) $(cmake_DATA:=.in)
CLEANFILES += $(pkgconfig_DATA) $(cmake_DATA)

# Each @to_DIR@ becomes the way to that folder from the one in which the file is installed.
$(pkgconfig_DATA): home = $(pkgconfigdir)
$(cmake_DATA): home = $(cmakedir)
$(pkgconfig_DATA) $(cmake_DATA): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]VERSION@|$(VERSION)|' \
	    $(foreach name,prefix bindir libdir includedir,\
	        -e "s|@to_$(name)@|$$(realpath -ms --relative-to='$(home)' '$($(name))')|") $< >$@

# Libtool's record of the library names the prefix, and would mislead other projects' libtool.
install-exec-hook:
	rm -f '$(DESTDIR)$(libdir)/libkiln.la'
uninstall-local: uninstall-library
uninstall-library:
	rm -f '$(DESTDIR)$(libdir)'/libkiln.so*
.PHONY: uninstall-library

nobase_doc_DATA = README.md $(manual_pages) $(sample_files)
manual_pages = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.svg))
sample_files = $(sort $(filter-out %/Makefile.inc,$(filter samples/%,$(EXTRA_DIST))))

# A man page is the tool's --help, with the sections of its .h2m file.
tool_pages = packaging/man/kiln-cc.1 packaging/man/kiln-info.1 packaging/man/kiln-jit.1
EXTRA_DIST += $(tool_pages:.1=.h2m)
CLEANFILES += $(tool_pages)
if HAVE_HELP2MAN
man1_MANS = $(tool_pages)
endif
$(tool_pages): packaging/man/%.1: packaging/man/%.h2m bin/%
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(HELP2MAN) --no-info --version-string=$(VERSION) \
	    --source='$(PACKAGE_STRING)' --include=$< --output=$@ bin/$*

# Builds and runs the installed samples, as a user would.
installcheck-local:
	rm -rf packaging/samples && cp -R '$(docdir)/samples' packaging/samples
	chmod -R u+w packaging/samples
	MAKEFLAGS= PATH='$(bindir)':"$$PATH" PKG_CONFIG_PATH='$(pkgconfigdir)' \
	    KILN_CACHE_DIR='$(abs_builddir)/packaging/samples/cache' $(MAKE) -C packaging/samples check
	rm -rf packaging/samples
