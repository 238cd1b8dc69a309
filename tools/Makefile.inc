include tools/jit/Makefile.inc
include tools/cc/Makefile.inc
include tools/info/Makefile.inc
