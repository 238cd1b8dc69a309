# Builds the samples against an installed Kiln. Copy this folder, put Kiln's bin folder on PATH and
# its pkgconfig folder on PKG_CONFIG_PATH, and then:
#
#   make check            builds and runs them all; each checks its own results
#   make check-nbody      one of them
CFLAGS = -O2 -Wall
LLVM_CONFIG = llvm-config-14
MPIRUN ?= mpirun
RUSTC = rustc
# The one for which the distribution installs NumPy and llvmlite.
PYTHON = /usr/bin/python3

# pkg-config escapes spaces for a shell that reads its output as part of a command.
KILN_FLAGS = $(shell pkg-config --cflags --libs kiln)
LLVM_FLAGS = $(shell $(LLVM_CONFIG) --cflags --ldflags --libs)

built = nbody formula/formula rust/spelling rust/distance.ll
checks = check-nbody check-poisson check-hydro check-mpi check-formula check-python check-rust

all: $(built)
	$(MAKE) -C poisson
	$(MAKE) -C hydro
check: $(checks)
clean:
	$(RM) $(built)
	$(MAKE) -C poisson clean
	$(MAKE) -C hydro clean
.PHONY: all check clean $(checks)

# Kernels in the same file as the host's code need kiln-cc.
nbody: CC = kiln-cc
nbody: CFLAGS += -O3 -march=native -fno-math-errno
check-nbody: nbody
	./nbody

# The simulations have makefiles of their own.
check-poisson check-hydro: check-%:
	$(MAKE) -C $* check
check-mpi:
	$(MAKE) -C hydro hydro-mpi
	$(MPIRUN) -n 2 hydro/hydro-mpi sod --cells 32 --patch 16

# Any compiler builds a program that hands Kiln its kernels as IR.
formula/formula: formula/formula.c formula/parse.c formula/parse.h
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) -o $@ $(KILN_FLAGS) $(LLVM_FLAGS) -lm
check-formula: formula/formula
	formula/formula '4 / (1 + x^2)' 'exp(-x^2)' 'max(sin(2 * pi * x), 0)'

check-python:
	$(PYTHON) -B python/mandelbrot.py

rust/spelling: LDLIBS = $(KILN_FLAGS)
rust/distance.ll: rust/distance.rs
	$(RUSTC) -O --edition=2021 --crate-type=lib --emit=llvm-ir $< -o $@
check-rust: rust/spelling rust/distance.ll
	rust/spelling rust/distance.ll
