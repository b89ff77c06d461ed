/* Says in words what is missing from a run. */
#include "formats/definitions.h"
#include "reader/open/open.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FILES_NAMED 5

static bool is_damaged(const struct rt_piece_note *note)
{
    /* A state file is removed at a clean exit, and holds stale bytes by design. */
    if (note->flags & RT_PIECE_STATE)
        return note->failure && note->failure != ENOENT;
    return note->failure || note->bad_bytes ||
           (!(note->flags & RT_PIECE_TAIL_EXCUSED) &&
            (note->tail_bytes || !(note->flags & RT_PIECE_HAS_BLOCKS)));
}

static bool report_file(struct ringtrace_run *run, const struct rt_source *source)
{
    const struct rt_piece_note *note = &source->note;
    int32_t rank = RINGTRACE_NONE;
    unsigned others = 0;
    RT_EACH (struct rt_process *, process, run->processes) {
        if (!(*process)->file || rt_run_source(run, (*process)->file - 1) != source)
            continue;
        others += rank >= 0 && (*process)->view.rank >= 0;
        rank = rank < 0 ? (*process)->view.rank : rank;
    }
    const struct rt_path name =
        others ? rt_path_of("%s (of rank %d and %u more)", source->path, rank, others)
               : rt_path_of(rank < 0 ? "%s" : "%s (rank %d)", source->path, rank);
    const enum ringtrace_problem_kind kind = RINGTRACE_PROBLEM_DAMAGED;
    if (note->failure)
        return rt_problem_add(run, kind, rank, "%s cannot be read: %s", name.text,
                              strerror(note->failure));
    if (!(note->flags & RT_PIECE_HAS_BLOCKS))
        return rt_problem_add(run, kind, rank, "%s is %s", name.text,
                              note->size ? "cut short or damaged: it holds no whole block"
                                         : "empty");
    if (note->bad_bytes)
        return rt_problem_add(
            run, kind, rank, "%s is damaged: skipped %" PRIu64 " bytes, from byte %" PRIu64,
            name.text, note->bad_bytes + note->tail_bytes, note->first_bad_offset);
    return rt_problem_add(run, kind, rank,
                          "%s is cut short or damaged: its last %" PRIu64
                          " bytes are no whole block",
                          name.text, note->tail_bytes);
}

/* By name, whatever the order of the sources. */
static bool report_files(struct ringtrace_run *run)
{
    const struct rt_source *named[FILES_NAMED + 1] = {0};
    size_t count = 0;
    RT_EACH (const struct rt_source, source, run->sources) {
        if (!is_damaged(&source->note))
            continue;
        size_t at = RT_MIN(count, FILES_NAMED);
        for (count++; at && rt_source_compare(source, named[at - 1]) < 0; at--)
            named[at] = named[at - 1];
        named[at] = source;
    }
    for (size_t i = 0; i < FILES_NAMED && named[i]; i++)
        if (!report_file(run, named[i]))
            return false;
    return count <= FILES_NAMED ||
           rt_problem_add(run, RINGTRACE_PROBLEM_DAMAGED, RINGTRACE_NONE,
                          "more files are cut short, damaged or unreadable: %zu in all", count);
}

/* What processes may have in common. The first six are the ways in which one has not ended. */
enum symptom {
    RUNS_HERE,
    RUNS_ELSEWHERE,
    UNFINALIZED,
    DEAD_WITH_RING,
    RECOVERED,
    DEAD,
    LOST,
    DROPPED,
    OMITTED, /* There is a row for each of its causes. */
    TALLIED,
    HEALTHY
};

static const struct rule {
    enum symptom symptom;
    enum rt_gap_cause cause;
    const char *text;
} rules[] = {
    {RUNS_HERE, 0, "still running"},
    {RUNS_ELSEWHERE, 0, "still running; the latest calls are not yet in the files"},
    {UNFINALIZED, 0, "unfinished (exited without MPI_Finalize)"},
    {DEAD_WITH_RING, 0,
     "unfinished (killed or crashed); the last calls were read from this node's rings"},
    {RECOVERED, 0, "unfinished (killed or crashed); the last calls were recovered"},
    {DEAD, 0,
     "unfinished (killed, or the end of the file is missing); the last calls may be missing"},
    {LOST, 0, "recorded but not in the files"},
    {DROPPED, 0, "dropped for want of room in the ring (see the settings when_full and lane_size)"},
    {OMITTED, RT_GAP_DEFINITIONS, "some names, notes or communicators' members"},
    {OMITTED, RT_GAP_SNAPSHOTS, "the newest timers, sensor figures, modules or UCX objects"},
    {OMITTED, RT_GAP_PHASES, "the phases of some calls, so the figures of phases are short"},
    {OMITTED, RT_GAP_REGIONS, "the numbered regions of some calls, which count as region 0's"},
    {OMITTED, RT_GAP_SITES, "the sites of some calls, so the figures of sites are short"},
    {OMITTED, RT_GAP_SCOPES, "the named regions of some calls, which count as outside them"},
    {OMITTED, RT_GAP_COMMS, "the communicators of some calls, so collectives' matrices are short"},
    {OMITTED, RT_GAP_PEERS, "the peers of some calls, so matrices are short (raise tally_rows)"},
    {TALLIED, 0, "in the totals only"},
};

static enum symptom ending_of(const struct rt_process *process)
{
    bool from_ring = rt_rare(process)->ring_path && !process->flaw;
    switch (process->view.state) {
    case RINGTRACE_PROCESS_FINISHED:
        return HEALTHY;
    case RINGTRACE_PROCESS_UNFINALIZED:
        return UNFINALIZED;
    case RINGTRACE_PROCESS_RUNNING:
        return from_ring ? RUNS_HERE : RUNS_ELSEWHERE;
    default:
        return from_ring                                             ? DEAD_WITH_RING
               : !process->flaw && rt_process_has_last_word(process) ? RECOVERED
                                                                     : DEAD;
    }
}

/* 0 if the rule does not apply to the process; else the events that it concerns, if any. */
static uint64_t extent_of(const struct rule *rule, const struct rt_process *process)
{
    switch (rule->symptom) {
    case LOST:
        return process->view.lost_events - process->dropped;
    case DROPPED:
        return process->dropped;
    case OMITTED:
        return process->gap_causes & rule->cause;
    case TALLIED:
        return process->level == RINGTRACE_LEVEL_TRACE ? process->tallied_events : 0;
    default:
        return ending_of(process) == rule->symptom;
    }
}

/* Such as a tool that a rank's script started. However it ends, the MPI run is whole. */
static bool is_bystander(const struct ringtrace_run *run, const struct rt_process *process)
{
    return process->view.rank < 0 && !ringtrace_process_property(&process->view, RT_KEY_MPI) &&
           RT_ITEMS(run->processes, struct rt_process *)[0]->world_size;
}

static void describe_gaps(uint32_t causes, int write_errno, char *text, size_t size)
{
    bool failed = causes & RT_GAP_WRITE_ERROR;
    snprintf(text, size, "%s%s%s%s%s%s",
             causes & RT_GAP_MAX_SIZE ? "; the trace reached its size limit (raise --max-size)"
                                      : "",
             causes & RT_GAP_DISK_SPACE ? "; the trace left the rest of the disk to the program "
                                          "(write elsewhere, or raise max_disk_percent)"
                                        : "",
             causes & RT_GAP_STALL ? "; the disk blocked for longer than stall_timeout" : "",
             causes & RT_GAP_OVERWRITE ? "; when_full=overwrite keeps only the newest" : "",
             failed ? "; writing failed: " : "", failed ? strerror(write_errno) : "");
}

static bool apply_rule(struct ringtrace_run *run, const struct rule *rule)
{
    struct rt_rank_list ranks = {0};
    uint64_t events = 0;
    uint32_t causes = 0;
    int write_errno = 0;
    bool matters = false;
    RT_EACH (struct rt_process *, each, run->processes) {
        const struct rt_process *process = *each;
        uint64_t extent = extent_of(rule, process);
        if (!extent)
            continue;
        rt_rank_list_add(&ranks, process->view.rank);
        events += extent;
        causes |= process->gap_causes;
        write_errno = write_errno ? write_errno : process->write_errno;
        matters = matters || !is_bystander(run, process);
    }
    if (!ranks.count)
        return true;
    char why[512];
    if (rule->symptom == OMITTED)
        causes = (causes & ~(uint32_t)RT_GAP_OVERWRITE) | (write_errno ? RT_GAP_WRITE_ERROR : 0);
    describe_gaps(causes, write_errno, why, sizeof why);
    if (rule->symptom == TALLIED)
        return rt_ranks_report(run, &ranks, RINGTRACE_PROBLEM_TOTALS_ONLY, ": %" PRIu64 " %s %s%s",
                               events, events == 1 ? "event is" : "events are", rule->text, why);
    if (rule->symptom == OMITTED)
        return rt_ranks_report(run, &ranks, RINGTRACE_PROBLEM_LOST_EVENTS,
                               ": there was no room for %s%s", rule->text, why);
    if (rule->symptom > DEAD)
        return rt_ranks_report(run, &ranks, RINGTRACE_PROBLEM_LOST_EVENTS,
                               ": lost %" PRIu64 " %s, %s", events,
                               events == 1 ? "event" : "events", rule->text);
    return rt_ranks_report(run, &ranks,
                           !matters                      ? RINGTRACE_PROBLEM_CAVEAT
                           : rule->symptom < UNFINALIZED ? RINGTRACE_PROBLEM_RUNNING
                                                         : RINGTRACE_PROBLEM_UNFINISHED,
                           ": %s", rule->text);
}

/* Something that processes say of themselves, once for all that say it. */
struct remark {
    const char *key; /* Compared as a pointer. */
    const char *text;
    bool texts_differ;
    enum ringtrace_problem_kind kind;
    struct rt_rank_list ranks;
};

static bool add_remark(struct rt_table *remarks, const struct rt_process *process,
                       enum ringtrace_problem_kind kind, const char *key, const char *text)
{
    struct remark *remark = rt_table_insert(remarks, &key);
    if (!remark)
        return false;
    if (!remark->text)
        remark->text = text;
    remark->texts_differ |= remark->text != text;
    remark->kind = kind;
    rt_rank_list_add(&remark->ranks, process->view.rank);
    return true;
}

static bool collect_remarks(struct rt_pool *pool, struct rt_table *remarks,
                            const struct rt_process *process)
{
    static const char no_rate[] = "the rate of the clock was not recorded, so times are wrong by "
                                  "an unknown factor";
    const enum ringtrace_problem_kind caveat = RINGTRACE_PROBLEM_CAVEAT;
    const char *flaw = process->flaw ? rt_pool_text(pool, process->flaw) : NULL;
    bool done = !process->flaw ||
                (flaw && add_remark(remarks, process, RINGTRACE_PROBLEM_DAMAGED, flaw, flaw));
    if (process->clock->rate_unknown)
        done = done && add_remark(remarks, process, caveat, no_rate, no_rate);
    RT_EACH (const struct rt_property, property, *rt_process_facts(process))
        if (strncmp(property->key, RT_KEY_CAVEAT, strlen(RT_KEY_CAVEAT)) == 0)
            done = done && add_remark(remarks, process, caveat, property->key, property->value);
    return done;
}

static bool report_remarks(struct ringtrace_run *run)
{
    struct rt_table remarks = RT_TABLE_OF(struct remark);
    bool done = true;
    RT_EACH (struct rt_process *, process, run->processes)
        done = done && collect_remarks(&run->pool, &remarks, *process);
    for (size_t i = 0; done && i < remarks.count; i++) {
        struct remark *remark = rt_table_at(&remarks, i);
        done = rt_ranks_report(run, &remark->ranks, remark->kind, "%s: %s",
                               remark->texts_differ ? " (details are the first one's)" : "",
                               remark->text);
    }
    rt_table_close(&remarks);
    return done;
}

bool rt_problems_find(struct ringtrace_run *run)
{
    /* There may be millions, so they are gone through again only for the rules that apply. */
    bool applies[sizeof rules / sizeof *rules] = {false};
    RT_EACH (struct rt_process *, process, run->processes)
        for (size_t i = 0; i < sizeof applies; i++)
            applies[i] = applies[i] || extent_of(&rules[i], *process);
    for (size_t i = 0; i < sizeof applies; i++)
        if ((applies[i] && !apply_rule(run, &rules[i])) ||
            (rules[i].symptom == DEAD && !report_files(run)))
            return false;
    if (!report_remarks(run))
        return false;
    run->info.complete = true;
    RT_EACH (const struct ringtrace_problem, problem, run->problems)
        if (problem->kind != RINGTRACE_PROBLEM_CAVEAT)
            run->info.complete = false;
    return true;
}
