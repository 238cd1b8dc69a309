#include <kiln.h>

enum { SHARING_GROUP = 16 };

typedef struct {
    float x, y, z;
} triple;

KILN_EXTERNAL triple scaled(triple value, float by);
KILN_EXTERNAL int apply_twice(int (*function)(int), int value);
/* These two share their file's local memory. */
KILN_EXTERNAL void offer(int value);
KILN_EXTERNAL int offered_by(size_t item);
