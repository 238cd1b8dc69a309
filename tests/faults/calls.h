/* The functions that libkiln calls and that can fail: how they do, and what they hand out. */
#ifndef KILN_TESTS_FAULTS_CALLS_H
#define KILN_TESTS_FAULTS_CALLS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { CALL_MEMORY, CALL_THREAD, CALL_FILE, CALL_DRIVER, CALL_KINDS } call_kind;

/* Where a resource is, unless it is in an argument. Those count from 1. */
enum { NOWHERE = 0, IN_RESULT = -1, ONLY_COUNTED = -2 };

typedef struct {
    const char *name;
    call_kind kind;
    intptr_t failure; /* what it returns then */
    int error;        /* and leaves in errno, or where code_at points */
    int code_at;
    int takes; /* an argument points to what it gives the caller */
    int gives; /* an argument is what the caller gives back */
    int pages; /* 1 if it maps as many bytes as its second argument says, and -1 if it unmaps them
                */
    bool never_fails;
    bool acts;  /* even when it fails: a close has closed, and a wait has ended */
    bool polls; /* so a run of calls from one place counts once */
} call;

/* False for one that is not of interest. */
bool call_find(const char *name, call *found);

#endif
