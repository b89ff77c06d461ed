/* What goes between the shares of a replay. A process's samples and its chain stay in its own
 * share, which holds them for each moment that it sends until they are given back. The
 * older links of a chain may move on: see loans.c. */
#ifndef RT_WAITS_CROSSING_H
#define RT_WAITS_CROSSING_H

#include "model/waits/reading.h"

/* Whatever is told starts with this. */
enum rt_word_kind {
    RT_WORD_ENCOUNTER,
    RT_WORD_SAMPLES, /* Add those of a culprit to a delay. */
    RT_WORD_LOG,     /* It is given back. */
    RT_WORD_PATH
};

struct rt_told_encounter {
    enum rt_word_kind kind;
    uint32_t waiter;
    uint32_t late;
    struct rt_encounter encounter;
};

struct rt_told_path {
    enum rt_word_kind kind;
    struct rt_path_word word;
};

/* Any other. */
struct rt_word {
    enum rt_word_kind kind;
    struct rt_log *log;
    int64_t from_ns;
    int64_t to_ns;
    struct rt_delay_key delay;
};

/* As the matching's `pack` and `unpack`. */
size_t rt_crossing_pack(int64_t note, void *bytes, void *argument);
void rt_crossing_unpack(struct ringtrace_call *call, const void *bytes, void *argument);

void rt_crossing_hear(struct rt_reading *reading, const void *bytes);

/* These two take a moment of any share, which has a log. The first adds its samples after
 * `from_ns`. */
void rt_crossing_add_samples(struct rt_reading *reading, uint32_t delay,
                             const struct rt_moment *culprit, int64_t from_ns);
void rt_crossing_release_log(struct rt_reading *reading, const struct rt_moment *moment);

rt_path_teller rt_crossing_tell_path;

#endif
