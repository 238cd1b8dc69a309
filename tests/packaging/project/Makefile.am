AM_CPPFLAGS = -DOFFSET=7
bin_PROGRAMS = main
main_SOURCES = main.c squares.c squares.h
