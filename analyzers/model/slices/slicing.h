/* The steps of the analysis "slices": layout.c chooses rows, regions and call paths, gather.c fills
 * the sheets of a share, shares.c merges those, and list.c makes them tables. */
#ifndef RT_SLICES_SLICING_H
#define RT_SLICES_SLICING_H

#include "model/analyses/slices.h"
#include "model/core/sites.h"
#include "model/core/stretches.h"
#include "model/slices/sheet.h"
#include "model/stacks/functions.h"
#include "model/waits/replay.h"

#define RT_MOST_REGIONS 16 /* The bits of an entry's `regions`. */
#define RT_NO_ROW UINT32_MAX
#define RT_NO_PATH UINT32_MAX
#define RT_NO_LINE UINT32_MAX

/* With what the members of their keys stand for. */
enum rt_sheet_id {
    RT_SHEET_CALLS,   /* what: the call. detail: its site's key among the labels. */
    RT_SHEET_STACKS,  /* what: a path. kind: the state. */
    RT_SHEET_LINES,   /* what: an index into `lines`. */
    RT_SHEET_SIZES,   /* kind: the class. what: the bin. other: 1 if the bytes are unknown. */
    RT_SHEET_TRAFFIC, /* kind: the class and enum rt_flow_trait. what: the receivers' column, or the
                       * first member of `group`. other: the sender's column. */
    RT_SHEETS_SUMMED, /* Those above are made twice: from events, and from totals. */
    RT_SHEET_ACTIVITY =
        RT_SHEETS_SUMMED, /* kind: the state. what: 1 + an index into `leaders`, or 0. */
    RT_SHEET_WAITS,       /* what: the call. other: the culprit's column, plus 1. */
    RT_SHEET_VISITS,      /* regions: the one, or none for the time that the events cover. */
    RT_SHEET_PATH,
    RT_SHEETS
};

enum rt_flow_trait {
    RT_FLOW_CLASS = 15,
    RT_FLOW_TAKEN_BACK = 16, /* Kept apart, since the send may be in another entry. */
    RT_FLOW_BUT_SELF = 32
};

/* Neighbours among some ranks, in groups. */
struct rt_bands {
    uint32_t *of_rank; /* Or RT_NO_ROW. */
    struct rt_band {
        int32_t first;
        int32_t last;
        uint32_t ranks;
        uint32_t present;
        uint32_t sampled;
    } * list;
    size_t count;
};

struct rt_call_branch {
    struct rt_call_branch_key {
        size_t caller;                             /* Or RT_NO_PATH. */
        const struct ringtrace_function *function; /* NULL for all that are too small to list. */
    } key;
};

struct rt_site_label {
    uint64_t key; /* A hash of it. */
    const char *text;
};

struct rt_slicing {
    const struct rt_slices_task *options;
    const struct rt_trace *trace;
    struct rt_bands rows;    /* The selected ranks. */
    struct rt_bands columns; /* All ranks, as receivers and culprits. */
    const struct rt_times *times;
    struct rt_offered_region {
        const char *name; /* Or NULL. */
        int32_t number;
        const char *filter;
    } regions[RT_MOST_REGIONS];
    size_t region_count;

    const struct rt_profile *profile;          /* Or NULL. */
    struct rt_table *paths;                    /* struct rt_call_branch; a path is an index. */
    const struct ringtrace_function **leaders; /* Blamed for most time, outside MPI. */
    size_t leader_count;
    struct rt_table *lines; /* Keys of struct rt_function_time: those with most time. */

    unsigned classes;
    bool has_events;
    bool has_all_events;
    bool has_gets; /* A rank's traffic may be on record with another. */
    unsigned omissions;
    struct rt_stretches kept;
    struct rt_sites *sites;
    struct rt_table *labels; /* struct rt_site_label */
    struct rt_sheet timed[RT_SHEETS];
    struct rt_sheet summed[RT_SHEETS_SUMMED];
};

static inline size_t rt_slicing_limit(const struct rt_slicing *slicing, size_t most)
{
    return RT_LARGER(most >> slicing->options->halvings, 1);
}

bool rt_slicing_lay_out(struct rt_slicing *slicing);
void rt_slicing_list_layout(const struct rt_slicing *slicing, struct ringtrace_table *table);

/* For another reader, which has a copy of the structure itself, with its own trace. What the second
 * gives is owned. */
void rt_layout_put(struct rt_slicing *slicing, struct rt_message *message);
void rt_layout_get(struct rt_slicing *slicing, struct rt_message *message);

/* Any thread may call these three. The last gives RT_NO_LINE for a line that is not listed. */
uint16_t rt_slicing_regions(const struct rt_slicing *slicing,
                            const struct ringtrace_subject *subject);
uint32_t rt_slicing_path(const struct rt_slicing *slicing, const struct ringtrace_stack *stack);
uint32_t rt_slicing_line(const struct rt_slicing *slicing, const struct ringtrace_stack *stack);

/* These add to the sheets. The first has all processes that its run has, on all threads. The third
 * is the rest of what the second is for. The fourth takes a question of rt_replay_begin. */
bool rt_slicing_add_totals(struct rt_slicing *slicing);
bool rt_slicing_add_events(struct rt_slicing *slicing, const struct ringtrace_share *share);
bool rt_slicing_add_open_calls(struct rt_slicing *slicing);
bool rt_slicing_add_waits(struct rt_slicing *slicing, struct ringtrace_share *share,
                          struct rt_message *question, struct rt_message *answer);
rt_leg_visitor rt_slicing_add_leg;

bool rt_slicing_gather(struct rt_slicing *slicing);

/* Adds the part "messages", unless they are too many. */
bool rt_slicing_list_messages(const struct rt_slicing *slicing, struct ringtrace_table *table);
struct ringtrace_table *rt_slicing_add_part(const struct rt_slicing *slicing, const char *name,
                                            struct ringtrace_table *table);
bool rt_slicing_list(struct rt_slicing *slicing, struct ringtrace_table *table);

#endif
