/* What is known of each range of a buffer: where its data is, and which commands use it. All this
 * describes the moment when every command submitted so far has finished. */
#ifndef KILN_LIB_BUFFER_SEGMENTS_H
#define KILN_LIB_BUFFER_SEGMENTS_H

#include "lib/queue/queue.h"

typedef struct kiln_replica kiln_replica;

/* A command that uses a replica. The event is a reference, or NULL once it no longer matters. */
typedef struct {
    kiln_replica *replica;
    kiln_event *event;
} kiln_use;

typedef struct {
    kiln_use *items;
    size_t count, capacity;
} kiln_uses;

typedef struct kiln_segment {
    size_t start, end;
    kiln_use writer;   /* the last; with no replica, the data is zeros */
    kiln_uses copies;  /* the other replicas that hold its data, and the transfers that bring it */
    kiln_uses readers; /* since that write */
    /* The transfers that writers have counted on, oldest first, each with the replica that had the
     * data before. If one fails, all that follows it is skipped, and the data is still there. */
    kiln_uses grounds;
    struct kiln_segment *next;
} kiln_segment;

/* They cover the buffer. Commands cut them, and neighbours that become alike are joined again. */
typedef struct {
    kiln_segment *first;
    void *tree; /* for tsearch */
    size_t count, sweep_at;
} kiln_segments;

kiln_status kiln_segments_init(kiln_segments *all, size_t bytes, kiln_replica *holder);
void kiln_segments_clear(kiln_segments *all);

/* The one that holds that byte, or NULL past the end. */
kiln_segment *kiln_segment_at(const kiln_segments *all, size_t offset);
/* NOLINTBEGIN(bugprone-macro-parentheses): it is a declarator */
#define KILN_EACH_SEGMENT(it, all, from, to)                                        \
    for (kiln_segment *it = kiln_segment_at(all, from); (it) && (it)->start < (to); \
         (it) = (it)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes a segment start or end at that offset. */
kiln_status kiln_segments_cut(kiln_segments *all, size_t offset);
/* Joins what it can within a range, and now and then everywhere. */
void kiln_segments_mend(kiln_segments *all, size_t start, size_t end);

/* Forgets the writer and the transfers if they no longer matter, and undoes what counted on a
 * transfer that has failed. */
void kiln_segment_tidy(kiln_segment *segment);
/* Whether the replica has the data, or will have. */
bool kiln_segment_is_on(const kiln_segment *segment, const kiln_replica *replica);

/* Recording a command that has been submitted must not fail, so room is made beforehand. */
kiln_status kiln_segment_reserve_copy(kiln_segment *segment);
kiln_status kiln_segment_reserve_reader(kiln_segment *segment);
kiln_status kiln_segment_reserve_writer(kiln_segment *segment);
void kiln_segment_add_copy(kiln_segment *segment, kiln_use transfer);
void kiln_segment_add_reader(kiln_segment *segment, kiln_use reader);
void kiln_segment_set_writer(kiln_segment *segment, kiln_use writer);
/* For a writer that replaces the data whatever has failed. */
void kiln_segment_forget_grounds(kiln_segment *segment);

/* A command that has yet to finish, borrowed, or NULL. After this they can only be cleared. */
kiln_event *kiln_segments_next_user(kiln_segments *all);

/* Whether a command still holds up or fails those that follow it. False of NULL. */
bool kiln_event_matters(const kiln_event *event);

#endif
