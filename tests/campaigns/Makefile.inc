# Campaigns are too long for the suite, so they are run by hand: see docs/testing.md.
EXTRA_DIST += \
	tests/campaigns/.shellcheckrc \
	tests/campaigns/cache \
	tests/campaigns/clangs \
	tests/campaigns/common.sh \
	tests/campaigns/limits \
	tests/campaigns/run.c
