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
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -fno-sanitize=all -shared -Wl,-z,defs,--exclude-libs,ALL -o $@
lib_kiln_kiln_cc_plugin_so_LDADD = $(plugin_archives) $(LLVM_LIBS) $(GLIB_LIBS) $(XXHASH_LIBS)
lib_kiln_kiln_cc_plugin_so_DEPENDENCIES = $(plugin_prerequisites)
lib_kiln_kiln_cc_plugin_so_SOURCES = \
	jit/ir/builtins.c \
	jit/ir/debug.cpp \
	jit/ir/ir.c \
	jit/ir/reductions.c \
	tools/cc/plugin/annotations.c \
	tools/cc/plugin/check.c \
	tools/cc/plugin/device.c \
	tools/cc/plugin/embed.c \
	tools/cc/plugin/external.c \
	tools/cc/plugin/groups.c \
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

# It runs the JIT's first stages, which a sanitized build must therefore compile a second time.
plain_archive = tools/cc/plain/libjit.a
plugin_archives = $(if $(SANITIZERS),$(plain_archive),\
	jit/libjit.a common/.libs/libcommon.a arch/.libs/libarch.a)
plugin_prerequisites = $(if $(SANITIZERS),$(plain_archive),\
	jit/libjit.a common/libcommon.la arch/libarch.la)
plain_objects = $(patsubst %,tools/cc/plain/%.o,$(filter-out %.h jit/target/% jit/vectorise/%.c,\
	$(jit_libjit_a_SOURCES) $(common_libcommon_la_SOURCES) $(arch_libarch_la_SOURCES)))
PLAIN_FLAGS = $(DEFS) $(DEFAULT_INCLUDES) $(jit_libjit_a_CPPFLAGS) $(XXHASH_CFLAGS) $(CPPFLAGS)
CLEANFILES += $(plain_archive) $(plain_objects)
tools/cc/plain/%.c.o: %.c jit/libjit.a
	$(AM_V_CC)$(MKDIR_P) $(@D) && CCACHE_DISABLE=1 $(CC) $(PLAIN_FLAGS) -c $< -o $@
tools/cc/plain/%.cpp.o: %.cpp jit/libjit.a
	$(AM_V_CXX)$(MKDIR_P) $(@D) && $(CXX) $(PLAIN_FLAGS) $(AM_CXXFLAGS) -c $< -o $@
$(plain_archive): $(plain_objects)
	$(AM_V_AR)rm -f $@ && $(AR) qcs $@ $(plain_objects)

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
