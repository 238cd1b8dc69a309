include tools/jit/Makefile.inc
