# Needs an installed Kiln, with kiln-cc on PATH.
CC = kiln-cc
CFLAGS = -O2 -Wall

poisson: main.c mesh.c solver.c element.h mesh.h solver.h
	$(CC) $(CFLAGS) $(LDFLAGS) main.c mesh.c solver.c -lm -o $@

check: poisson
	./poisson

clean:
	rm -f poisson

.PHONY: check clean
