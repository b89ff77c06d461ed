/* The steps of aligning clocks. Those that take no error return false without memory. */
#ifndef RT_ALIGN_H
#define RT_ALIGN_H

#include "reader/run/run.h"

#include <ringtrace/matching.h>

/* A moment on one node that came before a moment on another, each by its own clock. */
struct rt_precedence {
    uint32_t nodes[2];
    int64_t ns[2];
};

/* evidence.c */

struct rt_evidence {
    /* Is shown what precedes what across nodes. False without memory. */
    bool (*take)(struct rt_precedence precedence, void *argument);
    void *argument;
    /* A collective proves an order for each pair of members. Shown are the pairs with one chosen
     * member: a fixed one or, if it `checks`, the last to enter. */
    bool checks;
    bool skips_messages;
    const struct rt_buffer *pushes;          /* By node, or NULL. */
    bool by_time;                            /* What is near in time is shown together. */
    const struct ringtrace_stretch *stretch; /* If it is set, only its collectives are read. */
    struct ringtrace_share *share;           /* Or NULL, for the whole run. */

    uint64_t violations; /* Pushes aside. */
    bool partial;        /* Some order was not shown. */
    bool out_of_memory;
};

bool rt_evidence_read(const struct ringtrace_run *run, struct rt_evidence *evidence,
                      struct ringtrace_error *error);

/* hulls.c: of all precedences from one node to another, those that a straight line can touch. */

struct rt_point {
    double ns;    /* The earlier moment. */
    double slack; /* The later less the earlier. */
};

struct rt_hull {
    struct {
        uint32_t from;
        uint32_t to;
    } key;
    struct rt_buffer points; /* The lower convex hull, by time. */
};

/* `hulls` is a table of struct rt_hull. */
bool rt_hulls_take(struct rt_precedence precedence, void *hulls);
bool rt_hulls_add(struct rt_table *hulls, const uint32_t nodes[2], struct rt_point point);

/* After this they can only be walked and closed. */
void rt_hulls_order(struct rt_table *hulls);
void rt_hulls_close(struct rt_table *hulls);

/* survey.c */

/* Set the first two members, and zero the rest. */
struct rt_survey {
    struct rt_table *hulls; /* To add to. Without them, it checks whether anything is too early. */
    bool skips_messages;
    uint64_t violations;
    bool partial;
    bool contradicted;
    bool refused; /* To be read in shares. */
};

bool rt_survey_read(const struct ringtrace_run *run, struct rt_survey *survey,
                    struct ringtrace_error *error);

/* A reader's part of that. */
bool rt_clocks_serve(struct ringtrace_run *part, const void *question, size_t size,
                     struct rt_buffer *answer, struct ringtrace_error *error);

/* lines.c */

/* What is added to a node's time t: offset + drift * t. */
struct rt_line {
    double offset;
    double drift;
};

/* The least slack that any precedence has with these lines. */
double rt_lines_slack(const struct rt_table *hulls, const struct rt_line *lines);

/* Fills zeroed lines, one for each node. */
bool rt_lines_fit(const struct rt_table *hulls, uint32_t nodes, struct rt_line *lines);

/* How far each node can still be from node 0 between the two corrected times; INFINITY if unknown.
 */
bool rt_lines_bound(const struct rt_table *hulls, uint32_t nodes, const struct rt_line *lines,
                    const double span[2], double *errors);

/* pushes.c */

/* Fills each node's array of struct rt_clock_push so that no violation is left. If that cannot be,
 * it leaves them empty and counts the violations. */
bool rt_pushes_find(const struct ringtrace_run *run, bool messages_fit, struct rt_buffer *pushes,
                    uint64_t *remaining, struct ringtrace_error *error);

#endif
