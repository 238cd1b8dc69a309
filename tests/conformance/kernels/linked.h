#include <kiln.h>

typedef struct {
    float z;
    int applied, neighbours;
    unsigned target, version;
} linked_result;

KILN_EXTERNAL int offset(void);
void use_externals(linked_result *results);
/* The target; on the host it also counts its calls. */
unsigned note_target(void);
extern int host_calls;
