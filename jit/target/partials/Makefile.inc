jit_libjit_a_SOURCES += \
	jit/target/partials/calls.c \
	jit/target/partials/groups.c \
	jit/target/partials/library.h \
	jit/target/partials/partials.h

# Device code, which calls.c embeds.
PARTIALS = jit/target/partials/library.bc
EXTRA_DIST += $(PARTIALS:.bc=.c)
CLEANFILES += $(PARTIALS)
jit/target/partials/j-calls.$(OBJEXT): $(PARTIALS)
jit/target/partials/j-calls.$(OBJEXT): export CCACHE_DISABLE = 1
$(PARTIALS): $(PARTIALS:.bc=.c) $(PARTIALS:.bc=.h)
	$(AM_V_GEN)$(LIBRARY_COMPILE) -I$(top_srcdir)/include -ffp-contract=off $< -o $@
