#ifndef SQUARES_H
#define SQUARES_H

#include <kiln.h>

kiln_status fill_with_squares(kiln_queue *queue, int *values, size_t count);

#endif
