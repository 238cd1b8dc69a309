include tools/jit/Makefile.inc
include tools/cc/Makefile.inc
