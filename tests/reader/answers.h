/* Tries every cut and every changed byte of a file, and compares what the reader then says with
 * what it said of the whole file. */
#ifndef RT_ANSWERS_H
#define RT_ANSWERS_H

#include "formats/block.h"

#include <ringtrace/reader.h>

/* Digests, in which order plays no part. */
struct answers {
    bool refused;
    bool complete;
    uint64_t problems;
    uint64_t everything;     /* Processes, totals, events and sums, with their times and names. */
    uint64_t count;          /* Of the totals. */
    struct rt_buffer events; /* A uint64_t for each, of what its own block says. Sorted. */
};

/* Free `events.data` when done. */
struct answers read_answers(const char *trace);

/* How many of the events in `seen` are not in `right`. */
size_t count_wrong_events(const struct answers *seen, const struct answers *right);

struct trial {
    const char *trace;
    const char *file;
    struct rt_span bytes; /* To change, and to cut at. Zero for the whole file. */
    /* False fails the test. NULL for is_honest. */
    bool (*judge)(const struct answers *seen, const struct answers *right, size_t at);
};

/* A refusal; the right answers; or a new problem, and then only what the run did hold. */
bool is_honest(const struct answers *seen, const struct answers *right, size_t at);

/* Both leave the file as it was, and return how many of the tries altered the answers. */
size_t try_cuts(struct trial trial);

/* Each byte becomes 0, 255, and itself with one bit flipped. */
size_t try_changes(struct trial trial);

#endif
