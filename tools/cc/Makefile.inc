bin_PROGRAMS += bin/kiln-cc
bin_kiln_cc_SHORTNAME = cc
bin_kiln_cc_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS)
bin_kiln_cc_LDADD = arch/libarch.la common/libcommon.la $(GLIB_LIBS)
bin_kiln_cc_SOURCES = \
	tools/cc/command_line.c tools/cc/command_line.h \
	tools/cc/main.c \
	tools/cc/settings.h

# Linked without libtool, which would hide the uninstalled file in .libs.
private_PROGRAMS += lib/kiln/kiln-cc-plugin.so
lib_kiln_kiln_cc_plugin_so_SHORTNAME = plugin
lib_kiln_kiln_cc_plugin_so_CPPFLAGS = $(JIT_CPPFLAGS) $(XXHASH_CFLAGS) -fPIC -fvisibility=hidden
lib_kiln_kiln_cc_plugin_so_LINK = \
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -fno-sanitize=all -shared -Wl,-z,defs -o $@
lib_kiln_kiln_cc_plugin_so_LDADD = $(LLVM_LIBS) $(GLIB_LIBS) $(XXHASH_LIBS)
lib_kiln_kiln_cc_plugin_so_SOURCES = \
	jit/ir/builtins.c \
	jit/ir/debug.cpp \
	jit/ir/ir.c \
	jit/ir/reductions.c \
	tools/cc/plugin/annotations.c \
	tools/cc/plugin/device.c \
	tools/cc/plugin/embed.c \
	tools/cc/plugin/host.c \
	tools/cc/plugin/instrumentation.c \
	tools/cc/plugin/lines.c \
	tools/cc/plugin/plugin.h \
	tools/cc/plugin/precompile.c \
	tools/cc/plugin/shim.cpp tools/cc/plugin/shim.h \
	tools/cc/plugin/split.c \
	tools/cc/plugin/stub.c

# The plugin runs inside clang, which has no sanitizer's runtime.
$(lib_kiln_kiln_cc_plugin_so_OBJECTS): override CFLAGS += -fno-sanitize=all
$(lib_kiln_kiln_cc_plugin_so_OBJECTS): override CXXFLAGS += -fno-sanitize=all

# kiln-cc links with the libkiln above lib/kiln/, which libtool keeps in lib/.libs.
LIBKILN_LINKS = lib/libkiln.so lib/libkiln.so.0
noinst_DATA += $(LIBKILN_LINKS)
CLEANFILES += $(LIBKILN_LINKS)
$(LIBKILN_LINKS): | lib/libkiln.la
	$(AM_V_GEN)ln -sf .libs/$(@F) $@

# What a rule that runs kiln-cc depends on.
KILN_CC = bin/kiln-cc
KILN_CC_DEPS = $(KILN_CC) lib/kiln/kiln-cc-plugin.so lib/kiln/include

# A program that kiln-cc links with a sanitized libkiln must load gcc's runtime before all else.
SANITIZERS = $(filter -fsanitize=%,$(CFLAGS))
SANITIZER_RUNTIME = $(if $(findstring address,$(SANITIZERS)),-lasan,$(if \
	$(findstring thread,$(SANITIZERS)),-ltsan))
