if !SANITIZED
check_PROGRAMS += tests/packaging/packaging.test
TESTS += tests/packaging/packaging.test
endif
tests_packaging_packaging_test_SHORTNAME = t
tests_packaging_packaging_test_CPPFLAGS = $(BUILDING_CPPFLAGS) -DDOCDIR='"$(docdir)"' \
	-DMANDIR='"$(mandir)"' -DCMAKEDIR='"$(cmakedir)"' -DPREFIX='"$(prefix)"'
tests_packaging_packaging_test_LDADD = $(TEST_LIBS)
EXTRA_tests_packaging_packaging_test_DEPENDENCIES = tests/installed.stamp
tests_packaging_packaging_test_SOURCES = \
	tests/packaging/build_systems.c \
	tests/packaging/files.c

EXTRA_DIST += \
	tests/packaging/project/CMakeLists.txt \
	tests/packaging/project/Makefile.am \
	tests/packaging/project/by-hand.mk \
	tests/packaging/project/configure.ac \
	tests/packaging/project/main.c \
	tests/packaging/project/squares.c \
	tests/packaging/project/squares.h \
	tests/packaging/project/version.cpp
