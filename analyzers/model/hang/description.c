#include "model/hang/description.h"

#include "base/text.h"
#include "model/core/sites.h"
#include "model/hang/crash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_RANGES 6
#define MOST_ASKED 4
#define MOST_SOURCE_LINES 8

/* Spots that differ only in rank, peer and time. */
struct group {
    struct group_key {
        const struct ringtrace_comm *comm;
        const struct rt_group_wait *group_wait;
        uint64_t number;
        int32_t tag;
        uint16_t call;
        uint16_t cause;
        uint8_t state;
        uint8_t health;
        uint8_t matched;
        uint8_t any_peer;
        uint32_t more;
        uint64_t kind; /* Of the cause. Wide, since a key has no padding. */
    } key;
    size_t first; /* Of its locations. */
    int32_t *ranks;
    size_t rank_count;
    int32_t *peers;
    size_t peer_count;
    int64_t still_ns; /* The shortest. */
    bool scattered;   /* Outside MPI: not all are in the function of the first. */
    bool told;        /* As the end of another's line. */
};

struct description {
    const struct rt_job_state *job;
    const struct rt_hang_waits *waits;
    struct rt_table *groups;
    FILE *line;
};

static struct rt_hang_wait wait_of(const struct description *description, size_t index)
{
    const struct rt_location *location = &description->job->locations[index];
    if (description->waits && location->health != RT_CRASHED)
        return description->waits->of_location[index];
    if (location->send.subject.kind && location->activity->subject.peer == RINGTRACE_NONE)
        return (struct rt_hang_wait){.cause = &location->send};
    return (struct rt_hang_wait){.cause =
                                     rt_location_is_in_mpi(location) ? location->activity : NULL};
}

static struct group_key key_of(const struct description *description, size_t index)
{
    const struct rt_location *location = &description->job->locations[index];
    struct rt_hang_wait wait = wait_of(description, index);
    struct group_key key = {.group_wait = wait.group_wait,
                            .call = location->activity ? location->activity->subject.call : 0,
                            .state = (uint8_t)location->state,
                            .health = (uint8_t)location->health,
                            .matched = wait.matched,
                            .more = wait.more};
    if (wait.cause) {
        const struct ringtrace_subject *subject = &wait.cause->subject;
        key.comm = subject->comm ? subject->comm->comm : NULL;
        key.number = subject->kind == RINGTRACE_COLLECTIVE ? wait.cause->value : 0;
        key.kind = subject->kind;
        key.tag = subject->tag;
        key.cause = subject->call;
        key.any_peer = subject->peer == RINGTRACE_ANY;
    }
    return key;
}

static void add_rank(int32_t **ranks, size_t *count, int32_t rank)
{
    if (!*count || rank < 0 || (*ranks)[*count - 1] != rank)
        RT_PUSH(*ranks, *count, rank);
}

static void gather(struct description *description)
{
    for (size_t i = 0; i < description->job->location_count; i++) {
        const struct rt_location *location = &description->job->locations[i];
        const struct ringtrace_activity *cause = wait_of(description, i).cause;
        struct group_key key = key_of(description, i);
        struct group *group = rt_table_get(description->groups, &key);
        if (!group->rank_count)
            group->first = i;
        if (!group->rank_count || location->still_ns < group->still_ns)
            group->still_ns = location->still_ns;
        const struct ringtrace_stack *frame = description->job->locations[group->first].frame;
        group->scattered |=
            frame && (!location->frame || location->frame->function != frame->function);
        add_rank(&group->ranks, &group->rank_count, location->rank);
        if (cause && cause->subject.peer >= 0)
            add_rank(&group->peers, &group->peer_count, cause->subject.peer);
    }
}

/* True if it is several. */
static bool write_set(const struct description *description, struct rt_ranks ranks)
{
    fputs(rt_ranks_name(&ranks, MOST_RANGES), description->line);
    return rt_ranks_several(&ranks);
}

static bool write_subject(const struct description *description, struct group *group)
{
    RT_SORT(group->ranks, group->rank_count, rt_rank_compare);
    size_t unranked = 0;
    while (unranked < group->rank_count && group->ranks[unranked] < 0)
        unranked++;
    size_t ranked = group->rank_count - unranked;
    if (ranked)
        write_set(description, rt_ranks_of(group->ranks + unranked, ranked));
    if (unranked)
        fprintf(description->line, "%s%zu process%s without a rank", ranked ? " and " : "",
                unranked, unranked > 1 ? "es" : "");
    return group->rank_count > 1;
}

static void write_call(const struct description *description, const char *before, uint16_t call)
{
    fprintf(description->line, "%s%s", before, rt_call_label(call, RT_BUFFER));
}

static void write_message(const struct description *description, struct group *group, bool sends)
{
    const struct group_key *key = &group->key;
    if (key->tag == RINGTRACE_ANY)
        fputs(" for any tag", description->line);
    else if (key->tag >= 0)
        fprintf(description->line, " %s tag %d", sends ? "with" : "for", key->tag);
    if (group->peer_count || key->any_peer)
        fputs(key->tag == RINGTRACE_NONE ? " on " : sends ? " to " : " from ", description->line);
    if (key->any_peer)
        fputs("any rank", description->line);
    else if (group->peer_count)
        write_set(description, rt_ranks_of(group->peers, group->peer_count));
}

/* " in MPI_Wait on MPI_Irecv for tag 5 from rank 3" */
static void write_place(const struct description *description, struct group *group)
{
    const struct group_key *key = &group->key;
    const struct ringtrace_activity *cause = wait_of(description, group->first).cause;
    write_call(description, " in ", key->call);
    if (!cause)
        return;
    if (key->cause != key->call)
        write_call(description, cause->subject.flags & RINGTRACE_REQUEST ? " on " : " and ",
                   key->cause);
    if (key->number)
        fprintf(description->line, " number %" PRIu64, key->number);
    else if (key->comm && cause->subject.kind != RINGTRACE_COLLECTIVE)
        write_message(description, group, cause->subject.kind == RINGTRACE_SEND);
    if (key->comm && (key->number || key->comm->index))
        fprintf(description->line, " on %s", rt_comm_label(key->comm, RT_BUFFER));
    if (key->more)
        fprintf(description->line, ", and %u more", key->more);
    if (key->matched)
        fputs(", which the other side has begun too", description->line);
}

static const char *have(const struct description *description, bool several)
{
    return !description->job->live ? "had" : several ? "have" : "has";
}

/* It is 0 where the call's start is the last sign of life, which says nothing of its length. */
static void write_time(const struct description *description, const char *before, int64_t time_ns)
{
    if (time_ns > 0)
        fprintf(description->line, "%s%s", before, rt_spell_duration(time_ns).text);
}

/* "; last seen asleep in solve (app.c:12)" */
static void write_function(const struct description *description, const struct group *group)
{
    const struct rt_location *location = &description->job->locations[group->first];
    if (!location->frame)
        return;
    fputs("; ", description->line);
    if (group->scattered)
        fprintf(description->line, "rank %d ", location->rank);
    unsigned state = location->present->stack_state;
    char *line =
        group->rank_count > 1 && !group->scattered ? NULL : rt_stack_spell_line(location->frame);
    fprintf(description->line, "last seen %s%s in %s%s%s%s",
            state == RINGTRACE_STATE_IO || state == RINGTRACE_STATE_THREAD_WAIT ? "in " : "",
            rt_state_name(state), location->frame->function->name, line ? " (" : "",
            line ? line : "", line ? ")" : "");
    free(line);
}

/* What follows the subject of a sentence. */
static void write_predicate(const struct description *description, struct group *group,
                            bool several)
{
    const struct group_key *key = &group->key;
    const struct rt_location *location = &description->job->locations[group->first];
    FILE *line = description->line;
    if (key->health >= RT_DIED) {
        fputs(key->health == RT_DIED ? " died" : " crashed", line);
        if (key->health == RT_DIED || description->job->live) {
            write_time(description, " about ",
                       description->job->now_ns - location->present->process->end_ns);
            fputs(description->job->live ? " ago" : " before the rest", line);
        }
        if (rt_location_is_in_mpi(location))
            write_place(description, group);
        else if (key->call)
            write_call(description, ", outside MPI after ", key->call);
    } else if (rt_location_is_in_mpi(location)) {
        fprintf(line, " %s %s", have(description, several),
                key->state == RT_POLLING ? "polled in vain" : "waited");
        write_time(description, key->state == RT_POLLING ? " for " : " ", group->still_ns);
        write_place(description, group);
    } else if (key->state == RT_OUTSIDE) {
        fprintf(line, " %s been outside MPI", have(description, several));
        write_time(description, " for ", group->still_ns);
        if (key->call)
            write_call(description, ", since ", key->call);
    } else {
        fprintf(line, " %s %s", have(description, several),
                key->state == RT_MOVING     ? "gone on since the last saved state"
                : key->state == RT_FINISHED ? "finished"
                : key->state == RT_EXITED   ? "exited without MPI_Finalize"
                                            : "saved no state");
    }
    write_function(description, group);
    if (key->health == RT_STOPPED)
        fputs("; no heartbeat: stopped by a signal or a debugger, or the trace's disk is blocked",
              line);
}

/* If one rank alone is absent, its own description ends the sentence. */
static void write_culprit(struct description *description, const struct rt_group_wait *group_wait)
{
    const struct rt_ranks *absent = &group_wait->absent;
    const struct rt_job_state *job = description->job;
    const struct ringtrace_process *process =
        ringtrace_run_rank(job->trace->run, absent->ranges[0].first);
    if (rt_ranks_several(absent) || (!process && !group_wait->key.comm))
        return;
    if (!process) {
        fputs(": it is not in the trace", description->line);
        return;
    }
    size_t location = job->first_locations[process->index];
    struct group_key key = key_of(description, location);
    struct group *group = rt_table_find(description->groups, &key);
    if (key.group_wait && key.number && !group_wait->key.object && group_wait->key.number &&
        key.comm != group_wait->key.comm &&
        rt_calls_alike(key.cause, (uint16_t)group_wait->key.call))
        fprintf(description->line, ": near miss: it %s entered it on %s instead",
                have(description, false), rt_comm_label(key.comm, RT_BUFFER));
    if (job->first_locations[process->index + 1] != location + 1 || group->rank_count > 1 ||
        group->told || key.group_wait)
        return;
    group->told = true;
    fputs(": it", description->line);
    write_predicate(description, group, false);
}

static void write_mismatch(const struct description *description,
                           const struct rt_group_wait *group_wait)
{
    fputs("; mismatch: ", description->line);
    bool several = write_set(description, group_wait->astray);
    fprintf(description->line, " %s entered", have(description, several));
    write_call(description, " ", (uint16_t)group_wait->other.call);
    if (rt_calls_alike((uint16_t)group_wait->other.call, (uint16_t)group_wait->key.call))
        fprintf(description->line, " with root %d, not %d", group_wait->other.root,
                group_wait->key.root);
    else
        fputs(group_wait->others_differ ? " or others instead" : " instead", description->line);
}

/* Each member asked about costs a pass over its events, so only the first few are. */
static void write_past_mismatch(const struct description *description,
                                const struct rt_group_wait *group_wait)
{
    const struct rt_group_wait_key *key = &group_wait->key;
    unsigned asked = 0;
    for (size_t i = 0; i < group_wait->passed.count; i++) {
        struct ringtrace_rank_range range = group_wait->passed.ranges[i];
        for (uint32_t step = 0; step < range.count && asked++ < MOST_ASKED; step++) {
            int32_t rank = range.first + (int32_t)step * range.stride;
            struct ringtrace_subject made =
                rt_history_collective(&description->waits->history, key->comm, key->number, rank);
            bool alike = rt_calls_alike(made.call, (uint16_t)key->call);
            if (!made.call || (alike && (made.peer == key->root || made.comm->remote)))
                continue;
            fprintf(description->line, "; mismatch: rank %d", rank);
            write_call(description, " made ", made.call);
            if (alike)
                fprintf(description->line, " with root %d, not %d", made.peer, key->root);
            fputs(alike ? ", and went on" : " instead, and went on", description->line);
            return;
        }
    }
}

static void write_attendance(struct description *description,
                             const struct rt_group_wait *group_wait)
{
    write_past_mismatch(description, group_wait);
    if (group_wait->astray.count) {
        write_mismatch(description, group_wait);
    } else if (group_wait->absent.count) {
        fputs("; ", description->line);
        bool several = write_set(description, group_wait->absent);
        fprintf(description->line, " %s %s", have(description, several),
                group_wait->lack ? group_wait->lack : "not entered it");
        write_culprit(description, group_wait);
    } else if (!group_wait->passed.count) {
        fprintf(description->line, "; all %smembers %s entered it",
                group_wait->missing.count ? "traced " : "", have(description, true));
    }
    if (group_wait->missing.count) {
        fputs("; nothing is known of ", description->line);
        write_set(description, group_wait->missing);
    }
}

/* Group waits come first, since they lead to the rest; then the few before the many, who mostly
 * wait because of them. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = *(const struct group *const *)left;
    const struct group *b = *(const struct group *const *)right;
    int a_class = a->key.health ? 1 : a->key.group_wait ? 0 : a->key.state >= RT_OUTSIDE ? 2 : 3;
    int b_class = b->key.health ? 1 : b->key.group_wait ? 0 : b->key.state >= RT_OUTSIDE ? 2 : 3;
    if (a_class != b_class)
        return RT_COMPARE(a_class, b_class);
    if (a->rank_count != b->rank_count)
        return (a_class ? 1 : -1) * RT_COMPARE(a->rank_count, b->rank_count);
    return RT_COMPARE(a->first, b->first);
}

static char *make_line(struct description *description, struct group *group)
{
    struct rt_writer *line = rt_writer_new();
    description->line = line->stream;
    group->told = true;
    write_predicate(description, group, write_subject(description, group));
    if (group->key.group_wait && !group->key.group_wait->key.senders)
        write_attendance(description, group->key.group_wait);
    return rt_writer_text(line);
}

void rt_job_describe(const struct rt_job_state *job, const struct rt_hang_waits *waits, size_t most,
                     const struct rt_words *leads, struct ringtrace_table *table)
{
    rt_answer_columns(table, &(struct rt_column){"text", NULL, RT_CELL_TEXT}, 1);
    for (size_t i = 0; leads && i < leads->count; i++)
        RT_ROW(table, rt_cell_text(leads->list[i]));
    const char *no_crash = rt_crash_spell_absence(job);
    if (no_crash)
        RT_ROW(table, rt_cell_text(no_crash));
    struct description description = {job, waits, RT_TABLE_NEW(struct group), NULL};
    gather(&description);
    size_t count = description.groups->count;
    struct group **order = rt_new(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        order[i] = rt_table_at(description.groups, i);
    qsort((void *)order, count, sizeof(void *), compare_groups);

    size_t lines = 0;
    size_t untold = 0;
    for (size_t i = 0; i < count; i++) {
        if (!order[i]->told && lines++ < most)
            RT_ROW(table, rt_cell_text(make_line(&description, order[i])));
        else if (!order[i]->told)
            untold += order[i]->rank_count;
    }
    if (untold)
        RT_ROW(table, rt_cell_text(rt_format("and %s elsewhere; 'ringtrace hang --all' lists each",
                                             rt_spell_plural(untold, "thread").text)));
}

char *rt_job_source_lines(const struct rt_job_state *job)
{
    struct line {
        const struct ringtrace_site *key;
        int32_t *ranks;
        size_t count;
    };
    struct rt_sites *sites = rt_own(rt_sites_open(job->trace), rt_sites_close);
    struct rt_table *lines = RT_TABLE_NEW(struct line);
    for (size_t i = 0; i < job->location_count; i++) {
        const struct rt_location *location = &job->locations[i];
        const struct ringtrace_site *site =
            location->rank >= 0 && rt_location_is_in_mpi(location)
                ? rt_presents_site(job->trace, &job->presents, sites, location->activity)
                : NULL;
        struct line *line = site && site->line ? rt_table_get(lines, (const void *)&site) : NULL;
        if (line)
            add_rank(&line->ranks, &line->count, location->rank);
    }
    char *text = NULL;
    for (size_t i = 0; i < RT_SMALLER(lines->count, MOST_SOURCE_LINES); i++) {
        struct line *line = rt_table_at(lines, i);
        struct rt_ranks ranks = rt_ranks_of(line->ranks, line->count);
        text = rt_text_join(text, "; ", "%s at %s", rt_ranks_name(&ranks, MOST_RANGES),
                            line->key->label);
    }
    return lines->count > MOST_SOURCE_LINES
               ? rt_format("%s; and %zu more", text, lines->count - MOST_SOURCE_LINES)
               : text;
}
