/* One run of a program, in a process of its own, with one of its calls failing. */
#ifndef KILN_TESTS_FAULTS_TRIAL_H
#define KILN_TESTS_FAULTS_TRIAL_H

#include "tests/faults/fixture.h"
#include "tests/faults/ledger.h"

/* What the trials of one program share. */
typedef struct {
    const program *subject;
    /* Reading the cache is alike for every device and program, and a miss is slow. So only the
     * CPU's start, and the programs that compile, have those calls fail. */
    bool spares_compiler;
    sites compiler;
    sites lasting;        /* what is asked for here is kept until the process ends */
    size_t lasting_count; /* the most such places that there should be */
    size_t calls;         /* in a run with no failure */
} survey;

typedef struct {
    size_t number; /* of the call that fails, from 1 */
    bool persists; /* all later calls of its kind fail too, until the program has given up */
    const char *device_rule; /* in place of those, a rule for the GPU's double */
} fault;

#define HANGS "It hangs"

typedef struct {
    bool reached;
    call_kind kind;
    char *complaint; /* from GLib; NULL if all went well */
} verdict;

/* Runs the program with no failure, to fill in the rest. Gives a complaint, or NULL. */
char *survey_make(survey *made);

verdict trial_run(const survey *known, fault planned);

#endif
