# Needs an installed Kiln, with kiln-cc on PATH. hydro-mpi also needs MPICH or Open MPI.
CC = kiln-cc
MPICC = mpicc
CFLAGS = -O2 -Wall

sources = main.c options.c problems.c grid.c
headers = options.h problems.h grid.h euler.h ranks.h

hydro: $(sources) $(headers) ranks_alone.c
	$(CC) $(CFLAGS) $(LDFLAGS) $(sources) ranks_alone.c -lm -o $@

hydro-mpi: $(sources) $(headers) ranks_mpi.c
	MPICH_CC='$(CC)' OMPI_CC='$(CC)' $(MPICC) $(CFLAGS) $(LDFLAGS) $(sources) ranks_mpi.c -lm -o $@

check: hydro
	./hydro sod
	./hydro blast --picture blast.ppm

clean:
	rm -f hydro hydro-mpi blast.ppm

.PHONY: check clean
