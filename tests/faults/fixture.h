/* The programs whose calls are failed, and the objects that they use. */
#ifndef KILN_TESTS_FAULTS_FIXTURE_H
#define KILN_TESTS_FAULTS_FIXTURE_H

#include <kiln.h>

enum { ITEMS = 64, BYTES = ITEMS * sizeof(int), FEW = 4 };

/* A program keeps here all that it makes, so it may return at any point. */
typedef struct {
    kiln_context_desc settings;
    kiln_context *context;
    kiln_device *device;
    kiln_queue *queue;
    kiln_module *module;
    kiln_kernel *add;     /* add(int *x, int k): x[i] += k */
    kiln_kernel *confirm; /* confirm(int *x): asserts that x[i] is not negative */

    /* These last for one run. */
    kiln_queue *queues[FEW];
    kiln_event *events[FEW];
    kiln_buffer *buffers[FEW];
    kiln_module *modules[FEW];
    kiln_kernel *kernel;
    kiln_device *other;
    kiln_graph *graph;
    int *memory[FEW];
    void *code;

    kiln_buffer *kept; /* until the failure is over, to see what it did to the data */
} fixture;

typedef struct {
    const char *name;
    kiln_status (*run)(fixture *f); /* stops at the first failure */
    /* Checks what a failed run has left, now that calls succeed again. May be NULL. */
    void (*inspect)(fixture *f);
    bool starts;   /* failures begin before there is a context */
    bool compiles; /* with an empty cache, and alike for every device */
    bool traces;
    bool pairs;         /* it uses a second device: another of the same kind, if there can be one */
    const char *device; /* the only one that it suits, or NULL */
    bool warms_up;      /* it runs once beforehand, so as not to load its many kernels each time */
} program;

extern const program programs[];
extern const size_t program_count;

/* Makes what is missing of the lasting objects. */
kiln_status fixture_open(fixture *f);
/* Has the compiler's client do each kind of its work. */
kiln_status fixture_compile(fixture *f);
/* Lets go of what a run has made, and waits for nothing. Keeps memory that it fails to free. */
void fixture_tidy(fixture *f);
void fixture_close(fixture *f);

/* Ends the trial as failed. */
__attribute__((format(printf, 1, 2))) _Noreturn void complain(const char *format, ...);

#define TRY(call)                     \
    do {                              \
        kiln_status status_ = (call); \
        if (status_ != KILN_OK)       \
            return status_;           \
    } while (0)

#endif
