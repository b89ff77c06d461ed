/* What a program says of itself besides its regions: timers, counters and notes. */
#include "formats/program.h"
#include "reader/query/filter.h"
#include "reader/store/definitions.h"

#include <ringtrace/regions.h>
#include <stdlib.h>

struct reading {
    bool (*visit_stat)(const struct ringtrace_stat *stat, void *argument);
    bool (*visit_note)(const struct ringtrace_note *note, void *argument);
    void *argument;
    struct rt_buffer texts;
};

static struct ringtrace_subject subject_of(const struct rt_walk *walk, struct rt_context context)
{
    return (struct ringtrace_subject){.process = &walk->process->view,
                                      .region = context.region,
                                      .scope = context.scope,
                                      .phase = context.phase,
                                      .peer = RINGTRACE_NONE,
                                      .tag = RINGTRACE_NONE};
}

static const char *text_of(const struct ringtrace_subject *subject,
                           enum ringtrace_program_name_space space)
{
    const char *text =
        ringtrace_process_name(subject->process, (enum ringtrace_name_space)space, subject->item);
    return text ? text : "?";
}

static bool give_stat(const struct rt_walk *walk, struct ringtrace_stat stat)
{
    const struct reading *reading = walk->argument;
    const struct ringtrace_subject *subject = stat.subject;
    stat.name = text_of(subject, RINGTRACE_NAME_ITEM);
    if (subject->kind == RINGTRACE_TIMER_READ) {
        stat.site = text_of(subject, RINGTRACE_NAME_TIMER_SITE);
        stat.end_site = text_of(subject, RINGTRACE_NAME_TIMER_END_SITE);
        stat.device = text_of(subject, RINGTRACE_NAME_TIMER_DEVICE);
    }
    return rt_walk_heed(walk, reading->visit_stat(&stat, reading->argument));
}

static bool take_event(struct rt_walk *walk, const struct ringtrace_event *event, void *context)
{
    (void)context;
    double value = rt_stat_value_unpack(event->subject->kind, event->value);
    return !rt_selection_has_time(walk->selection, event->start_ns) ||
           give_stat(walk, (struct ringtrace_stat){event->subject, .count = 1, .sum = value,
                                                   .min = value, .max = value});
}

static bool read_snapshot(struct rt_walk *walk, const struct rt_block *block)
{
    struct rt_loader *loader = &walk->decoding.loader;
    if (!rt_loader_load(loader, walk->process, block, RT_LOAD_FIRST, walk->error))
        return false;
    if (loader->sections[0].size % sizeof(struct rt_stat_total))
        return rt_loader_refuse(loader, walk->process, block, walk->error);
    RT_EACH (const struct rt_stat_total, total, loader->sections[0]) {
        struct ringtrace_subject subject = subject_of(walk, total->context);
        subject.kind = (uint8_t)total->kind;
        subject.item = total->item;
        const struct ringtrace_stat stat = {&subject,          .count = total->count,
                                            .sum = total->sum, .squares = total->squares,
                                            .min = total->min, .max = total->max};
        if (rt_kind_has(total->kind, RT_STATISTIC) && total->count &&
            rt_selection_has_subject(walk->selection, &subject) && !give_stat(walk, stat))
            return false;
    }
    return true;
}

/* From the snapshot, or from events where those know more. */
static bool read_stats(struct rt_walk *walk)
{
    const struct rt_process *process = walk->process;
    /* A process with no item has nothing to search its events for. */
    if (!ringtrace_process_name(&process->view, (enum ringtrace_name_space)RINGTRACE_NAME_ITEM, 1))
        return true;
    /* Totals do not hold their values. */
    if (walk->selection->windowed && process->tallied_events)
        return RT_FAIL(walk->error, RINGTRACE_ERROR_NOT_KEPT,
                       "timers and counters in a time window need events, and rank %d kept some as "
                       "totals only; leave out the window, or that rank",
                       process->view.rank);
    const struct rt_block *snapshot = rt_process_snapshot(process, RT_SNAPSHOT_TIMERS);
    const struct rt_block *status = rt_process_status(process);
    struct rt_status_view view;
    if (!rt_loader_load_status(&walk->decoding.loader, process, &view, walk->error))
        return false;
    bool final = snapshot && status && view.status->ended && snapshot->first >= status->first;
    bool all_events = process->level == RINGTRACE_LEVEL_TRACE && !process->tallied_events &&
                      !process->view.lost_events;
    if (!snapshot || walk->selection->windowed || (all_events && !final))
        return rt_walk_events(walk, (struct rt_event_search){RT_STATISTIC, .visit = take_event});
    return read_snapshot(walk, snapshot);
}

enum ringtrace_status
ringtrace_stats_read(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                     bool (*visit)(const struct ringtrace_stat *stat, void *argument),
                     void *argument, struct ringtrace_error *error)
{
    struct reading reading = {.visit_stat = visit, .argument = argument};
    const struct rt_plan plan = {"Reading timers and counters", read_stats, .argument = &reading};
    return rt_query(run, filter, plan, error);
}

static bool read_note(const struct rt_walk *walk, const struct rt_definition *definition)
{
    struct reading *reading = walk->argument;
    struct rt_note_definition head;
    memcpy(&head, definition->payload, sizeof head);
    /* Two more NULs end both texts, whatever the file holds. */
    reading->texts.size = 0;
    if (!rt_buffer_append(&reading->texts, definition->payload + sizeof head,
                          definition->header.size - sizeof head) ||
        !rt_buffer_append(&reading->texts, "\0", 2))
        return rt_fail_memory(walk->error);
    struct ringtrace_subject subject = subject_of(walk, head.context);
    const char *site = (const char *)reading->texts.data;
    struct ringtrace_note note = {&subject, rt_clock_time(walk->process->clock, head.ticks), site,
                                  site + strlen(site) + 1};
    return !rt_selection_has_subject(walk->selection, &subject) ||
           !rt_selection_has_time(walk->selection, note.time_ns) ||
           rt_walk_heed(walk, reading->visit_note(&note, reading->argument));
}

static bool read_notes(struct rt_walk *walk)
{
    bool done =
        rt_definitions_load(&walk->decoding.loader, walk->process, &walk->room, walk->error);
    for (struct rt_definition each = {0}; done && rt_definition_next(&walk->room, &each);)
        if (each.header.kind == RT_DEFINE_NOTE &&
            each.header.size >= sizeof(struct rt_note_definition))
            done = read_note(walk, &each);
    return done;
}

/* Notes are definitions, so their window needs no events. */
enum ringtrace_status
ringtrace_notes_read(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                     bool (*visit)(const struct ringtrace_note *note, void *argument),
                     void *argument, struct ringtrace_error *error)
{
    struct reading reading = {.visit_note = visit, .argument = argument};
    const struct rt_plan plan = {"Reading notes", read_notes, .argument = &reading};
    struct rt_selection selection = {0};
    bool done = rt_selection_open(run, filter, &selection, error) &&
                rt_walk_run(run, &selection, plan, error);
    rt_selection_close(&selection);
    free(reading.texts.data);
    return done ? RINGTRACE_OK : error->status;
}
