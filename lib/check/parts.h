/* The checking device runs one command at a time, and one group at a time, on one thread. So its
 * findings are the same on every run, and its shadow memory needs no locks. */
#ifndef KILN_LIB_CHECK_PARTS_H
#define KILN_LIB_CHECK_PARTS_H

#include "common/check_abi.h"
#include "lib/check/check.h"
#include "lib/check/past.h"
#include "lib/cpu/parts.h"
#include "lib/queue/queue.h"

#include <setjmp.h>

/* ---- Shadow memory: a cell for each word. Within a word, a mask has a bit for each byte. */

enum { KILN_WORD = 4 };

typedef enum {
    KILN_TOUCH_READ,
    KILN_TOUCH_WRITE,
    KILN_TOUCH_ATOMIC_READ,
    KILN_TOUCH_ATOMIC_WRITE,
} kiln_touch_kind;

/* The kinds that must not meet this one unordered, with a bit for each. */
static inline unsigned kiln_touch_rivals(kiln_touch_kind kind)
{
    static const uint8_t rivals[] = {
        [KILN_TOUCH_READ] = 1 << KILN_TOUCH_WRITE | 1 << KILN_TOUCH_ATOMIC_WRITE,
        [KILN_TOUCH_WRITE] = 0xf,
        [KILN_TOUCH_ATOMIC_READ] = 1 << KILN_TOUCH_WRITE,
        [KILN_TOUCH_ATOMIC_WRITE] = 1 << KILN_TOUCH_READ | 1 << KILN_TOUCH_WRITE,
    };
    return rivals[kind];
}

typedef struct {
    kiln_command_id id;
    const char *name; /* "kernel scale"; lasts as long as the checker */
} kiln_actor;

/* One kind of access by one command, at the head of a list of earlier ones that it does not
 * supersede. All the words with the same history share a list. 0 is none. */
typedef struct {
    kiln_actor actor;
    uint32_t next;
    uint8_t next_mask; /* the bytes that the next one touched */
    uint8_t kind, kinds_in_list;
    /* These hold for the running command, if they are not below its first visit. */
    uint32_t child, sibling; /* its visits whose next is this one */
    uint32_t all_past;       /* the whole list is in its past */
} kiln_visit;

typedef struct __attribute__((packed)) {
    uint32_t visit, item, time;
    uint16_t site;
    uint8_t near[KILN_WORD]; /* who touched each byte, relative to item; 0 if nobody did */
} kiln_footprint;

typedef struct {
    kiln_footprint write, read;
    uint8_t set; /* the bytes that have been given a value */
} kiln_cell;

_Static_assert(sizeof(kiln_cell) <= 10 * KILN_WORD, "the manual promises ten times the data");

/* ---- Memory */

typedef enum {
    KILN_OBJECT_PRIVATE,
    KILN_OBJECT_LOCAL,
    KILN_OBJECT_CONSTANT,
    KILN_OBJECT_BLOCK,
    KILN_OBJECT_MAPPING, /* the application's own memory, whose bounds we cannot know */
} kiln_object_kind;

typedef struct kiln_object {
    kiln_object_kind kind;
    uint64_t base, bytes; /* as kernels see it */
    unsigned char *data;
    uint64_t item_stride; /* between the work-items' copies of a private variable */
    kiln_cell *cells;     /* NULL if it has none */
    bool read_only;
    const kiln_device *owner; /* of device memory, or NULL */
    const char *name;
    uint64_t number; /* of a block, in order of allocation; of a variable, in its table */
    struct kiln_object *next;
} kiln_object;

enum { KILN_BLOCK_USERS = 8 };

typedef struct kiln_block {
    kiln_allocation zone; /* with the empty room on both sides */
    kiln_object object;
    kiln_memory_kind kind;
    /* Under the checker's lock. */
    bool freed;
    kiln_actor users[KILN_BLOCK_USERS]; /* the latest, and those that it does not follow */
    unsigned user_count;
    STAILQ_ENTRY(kiln_block) in_freed;
} kiln_block;

/* A copy's or fill's use of ordinary memory. */
typedef struct {
    kiln_actor actor;
    uint64_t first, end;
    bool writes;
} kiln_host_use;

enum { KILN_HOST_USES = 256 };

/* All the checking devices of a context share one. */
typedef struct kiln_checker {
    kiln_context *context;
    kiln_cpu_pool *thread;

    pthread_mutex_t lock;
    void *blocks; /* a tsearch tree, with freed ones too */
    STAILQ_HEAD(, kiln_block) just_freed, quarantine;
    uint64_t blocks_made, quarantined, quarantined_bytes;
    bool running;

    /* The thread's own. */
    void *names; /* a tsearch tree */
    kiln_visit *visits;
    uint32_t visit_count, visit_capacity;
    kiln_host_use host_uses[KILN_HOST_USES];
    uint64_t host_use_count;
} kiln_checker;

/* ---- A command that is running */

typedef enum {
    KILN_FINDING_BOUNDS,
    KILN_FINDING_FREED,
    KILN_FINDING_UNREACHABLE,
    KILN_FINDING_MISALIGNED,
    KILN_FINDING_READ_ONLY,
    KILN_FINDING_UNSET,
    KILN_FINDING_RACE,
    KILN_FINDING_BARRIER,
    KILN_FINDING_UNORDERED,
} kiln_finding_kind;

enum { KILN_MAX_FINDINGS = 8, KILN_FINDING_BYTES = 1024 };

typedef struct {
    kiln_finding_kind kind;
    const kiln_check_site *site;
    uint64_t repeats;
    char text[KILN_FINDING_BYTES];
} kiln_finding;

/* Who does what, and where. */
typedef struct {
    const kiln_check_site *site;
    uint32_t item; /* in the running group */
    kiln_object *object;
    uint64_t offset, bytes;
    bool changes_nothing; /* it writes what is there already */
} kiln_check_access;

/* Times count the synchronisations in a launch. One made at time t covers accesses up to t. */
typedef struct {
    uint32_t waits_at; /* its team's count of barriers, when it last came to one */
    uint32_t released; /* when it last did, to its group at least */
    uint32_t acquired; /* the latest release that it has synchronised with */
    uint32_t seen;     /* or would have, after an acquire fence */
    uint32_t fenced;   /* its last release fence */
    bool suppress_next;
} kiln_item_state;

/* A group, or a sub-group. */
typedef struct {
    uint32_t barriers, met;  /* how many it has passed, and when it last did */
    uint32_t acquired, will; /* by any member before that, and before the one to come */
} kiln_team;

/* The object that a site reached last, and the origins that lead there. */
typedef struct {
    kiln_object *object;
    uint64_t origin, span;
    uint64_t tag; /* what rehearsal has added to its addresses */
} kiln_site_cache;

enum { KILN_PLACE_SLOTS = 4096 };

struct kiln_check_run {
    kiln_checker *checker;
    const kiln_device *device;
    const kiln_command *command;
    kiln_actor actor;
    const kiln_past *past;
    uint32_t first_visit;
    bool starved;

    kiln_finding findings[KILN_MAX_FINDINGS];
    unsigned finding_count;
    uint64_t findings_left_out;

    /* The rest is for launches. */
    kiln_check_link *link;
    kiln_site_cache *caches;
    kiln_object *variables, *mappings;
    kiln_object report; /* for printf and assert; it is Kiln's own, so it has no shadow */
    double *sums;       /* what reductions have added to floats, unrounded; by kiln_check_place */
    void *sink;         /* where suppressed accesses go */
    uint64_t suppressed;
    jmp_buf give_up;

    uint64_t local[3], group_count[3];
    uint64_t group;
    uint32_t group_size, subgroup_size;
    uint32_t first_item; /* of the group, numbering all in the launch */
    uint32_t now;
    kiln_item_state *items;
    kiln_team *teams;         /* the group, then its sub-groups */
    uint32_t group_published; /* its accesses up to then are covered by some member's release */
    const kiln_check_site *barrier; /* that the group is gathering at */
    uint32_t arrived, first_arrival;
    /* NULL if the kernel never releases. */
    uint32_t *item_releases, *group_releases; /* to other groups */
    uint32_t *place_releases;                 /* by kiln_check_place */
};

/* blocks.c */
kiln_status kiln_check_allocate(kiln_allocation *allocation);
void kiln_check_deallocate(const kiln_allocation *allocation);
/* The block that an address is in or near, noting that the command uses it; or NULL. */
kiln_block *kiln_check_use_block(kiln_check_run *run, uint64_t address, bool *freed);
/* While a command runs, freed blocks keep their memory. */
void kiln_check_set_running(kiln_checker *checker, bool running);
void kiln_check_destroy_blocks(kiln_checker *checker);

/* mappings.c. NULL if nothing readable is there. */
kiln_object *kiln_check_find_mapping(kiln_check_run *run, uint64_t address);
void kiln_check_forget_mappings(kiln_check_run *run);

/* access.c */
void kiln_check_install_hooks(kiln_check_link *link);

/* unset.c */
void kiln_check_poison(unsigned char *data, uint64_t bytes);
void kiln_check_discard(const kiln_object *object, uint64_t offset, uint64_t bytes);
/* A bit for each of an access's first 64 bytes that nothing has written. */
uint64_t kiln_check_unset_bytes(const kiln_check_access *access);
bool kiln_check_is_all_unset(const kiln_check_access *access);
void kiln_check_mark_set(const kiln_check_access *access, uint64_t but_for);
void kiln_check_copy_set(const kiln_check_access *to, const kiln_check_access *from);

/* races.c. Compares an access with those before it, of this command and others, and records it. */
void kiln_check_touch(kiln_check_run *run, const kiln_check_access *access);

/* visits.c */
bool kiln_check_begin_visits(kiln_check_run *run);
/* The checker's one copy of start followed by end, or NULL. Sets added if it had none. */
const char *kiln_check_intern(kiln_checker *checker, const char *start, const char *end,
                              bool *added);
/* The running command's visit to the bytes of mask, on top of a list whose head touched others. */
uint32_t kiln_check_visit(kiln_check_run *run, kiln_touch_kind kind, unsigned mask, uint32_t list,
                          unsigned list_mask);
/* A visit in the list that conflicts with this access and is not in its past, or NULL. */
const kiln_visit *kiln_check_find_rival(kiln_check_run *run, kiln_touch_kind kind, unsigned mask,
                                        uint32_t list, unsigned list_mask);

/* barriers.c */
void kiln_check_begin_group(kiln_check_run *run);
/* At a barrier of the group, or at its end. */
void kiln_check_end_phase(kiln_check_run *run);
void kiln_check_synchronise(kiln_check_run *run, uint32_t site, uint32_t item);
void kiln_check_acquire(kiln_check_run *run, const kiln_check_access *atomic);
void kiln_check_release(kiln_check_run *run, const kiln_check_access *atomic);
/* Whether what another work-item of the launch did at that time precedes this one's present. */
bool kiln_check_precedes(const kiln_check_run *run, uint32_t other, uint32_t time, uint32_t item);

/* findings.c */
typedef struct {
    char text[384];
} kiln_phrase;

/* Gives the text to fill in, or NULL if this only repeats a finding. */
char *kiln_check_new_finding(kiln_check_run *run, kiln_finding_kind kind,
                             const kiln_check_site *site);
/* "work-item 7 (3 of group 1) at fft.c:4:5". item counts from the start of the launch. */
kiln_phrase kiln_check_who(const kiln_check_run *run, uint32_t item, const kiln_check_site *site);
/* "scale: out-of-bounds write of 4 bytes at offset 8 of ...", or NULL as above. */
char *kiln_check_find_access(kiln_check_run *run, kiln_finding_kind kind,
                             const kiln_check_access *access);
/* The same, with the advice that usually suits the kind. */
void kiln_check_find_fault(kiln_check_run *run, kiln_finding_kind kind,
                           const kiln_check_access *access);
void kiln_check_find_unordered(kiln_check_run *run, const kiln_check_access *access,
                               kiln_actor rival, bool rival_writes);
/* KILN_OK if there are none. */
kiln_status kiln_check_report(const kiln_check_run *run);

/* launch.c, transfers.c */
kiln_status kiln_check_launch(kiln_check_run *run);
void kiln_check_transfer(kiln_check_run *run);

static inline unsigned char *kiln_check_data(const kiln_check_access *access)
{
    return access->object->data + access->item * access->object->item_stride + access->offset;
}

/* A hash of where an access goes, which is the same on every run. */
static inline size_t kiln_check_place(const kiln_check_access *access)
{
    enum { SPREAD = 1031 };
    return (access->object->number * SPREAD + access->offset / KILN_WORD) % KILN_PLACE_SLOTS;
}

/* The bits that rehearsal has set in an address to hide it from the host, or 0. */
static inline uint64_t kiln_check_tag(uint64_t address)
{
    return address >= ~KILN_CPU_ADDRESS_MASK ? ~KILN_CPU_ADDRESS_MASK : 0;
}

static inline kiln_touch_kind kiln_site_kind(const kiln_check_site *site)
{
    return (site->flags & KILN_SITE_WRITES ? KILN_TOUCH_WRITE : KILN_TOUCH_READ) +
           (site->flags & KILN_SITE_ATOMIC ? KILN_TOUCH_ATOMIC_READ : 0);
}

#endif
