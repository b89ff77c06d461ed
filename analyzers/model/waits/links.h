/* One share's chains, from the inside. */
#ifndef RT_WAITS_LINKS_H
#define RT_WAITS_LINKS_H

#include "model/waits/path.h"

#define RT_CACHED_CALLS 512
#define RT_BORROWED UINT32_MAX /* In place of an activity. */

/* A chain is its last link: some work, and then a call. Any other activity than a call's has the
 * weight of samples for its time. Activities are numbered by the share of the link's process. */
struct rt_link {
    struct rt_path_key key;
    union {
        struct {
            int64_t work_ns;
            int64_t time_ns;
        };
        struct rt_loan loan;
    };
    int64_t until_ns;
    uint32_t previous; /* Among the spares, the next. */
    union {
        uint32_t holds;  /* Those of the links after it too; 0 for a spare. */
        uint32_t number; /* In a piece. */
    };
};

struct rt_path {
    struct rt_samples *samples;
    struct rt_path_options options;
    struct rt_link *links; /* The first is the empty chain. */
    size_t count;
    uint32_t spare;
    size_t used;
    size_t most_used; /* Before the next summing up. */
    /* The links of those that can be claimed, each with its place here for a process; and some that
     * have ended since. */
    uint32_t *loans;
    size_t loan_count;
    size_t most_loans;               /* Before the next review. */
    uint32_t calls[RT_CACHED_CALLS]; /* Their activities, or 0. */
};

/* A new link at the end of a held chain, whose key and times are to be set. Links may move. */
struct rt_link *rt_path_add(struct rt_path *path, uint32_t *chain, int64_t until_ns);

/* Leaves one link for each key in each run of links that nothing else holds. */
void rt_path_sum_up(struct rt_path *path);

void rt_path_give_back(const struct rt_path *path, const struct rt_loan *loan);

#endif
