/* What the runtime knows of each of AMD's processors. */
#ifndef KILN_TESTS_DOUBLES_HSA_RUNTIME_PROCESSORS_H
#define KILN_TESTS_DOUBLES_HSA_RUNTIME_PROCESSORS_H

#include <stdbool.h>

/* As in a code object's e_flags. */
typedef enum { FEATURE_ABSENT, FEATURE_ANY, FEATURE_OFF, FEATURE_ON } feature_state;

typedef struct {
    char name[32];
    unsigned machine, generic_machine; /* in e_flags; 0 for none */
    unsigned wave_lanes, lds_bytes, code_object_version;
    feature_state sramecc, xnack;
    bool runs; /* on the interpreter */
} processor;

/* Takes the likes of "gfx90a:xnack+", and makes up what it does not know. */
processor processor_from_name(const char *target);
bool processor_machine_is_known(unsigned machine);

#endif
