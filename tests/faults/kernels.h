#ifndef KILN_TESTS_FAULTS_KERNELS_H
#define KILN_TESTS_FAULTS_KERNELS_H

/* to[i] = from[i] + 1, and *sum gains every from[i]. tile holds an int for each of a group. */
void step_and_sum(int *to, const int *from, int *sum, int *tile);
/* Prints "constant WORD NUMBER". */
void greet(const char *word, int number);
/* Every work-item writes its own id to the same place. */
void collide(int *x);

#endif
