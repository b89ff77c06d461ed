/* Fills a share's sheets: from the totals, the events, the visits and a replay. */
#include "common/kinds.h"
#include "model/analyses/calls.h"
#include "model/core/ask.h"
#include "model/core/coverage.h"
#include "model/slices/slicing.h"
#include "model/traffic/flow.h"

#include <ringtrace/regions.h>

/* What the layout makes of a stack. */
struct meaning {
    const struct ringtrace_stack *key;
    uint32_t path;
    uint32_t line;
    uint32_t leader;
    bool found;
};

/* Of one process. */
struct cached {
    struct cached_key {
        enum {
            REGIONS,
            SITE,
            SAMPLE
        } kind;
        uint32_t number;
        uint64_t other;
    } key;
    bool found;
    bool counts;
    uint64_t value;
    struct meaning meaning;
};

/* One thread's reading of totals, or the reading of events. */
struct reading {
    struct rt_slicing *slicing;
    struct rt_table *cache;
    struct rt_partial *partial; /* For totals. */
    bool timed;
    bool takes_back; /* What it puts is to be subtracted. */
    const struct ringtrace_process *process;
    struct rt_table *meanings; /* Or NULL. */
};

static struct cached *recall(const struct reading *reading, struct cached_key key, bool *is_new)
{
    struct cached *cached = rt_table_get(reading->cache, &key);
    *is_new = !cached->found;
    cached->found = true;
    return cached;
}

static uint16_t regions_of(const struct reading *reading, const struct ringtrace_subject *subject)
{
    if (!reading->slicing->region_count)
        return 0;
    bool is_new;
    uint64_t other = (uint64_t)subject->process->index << 32 | (uint32_t)subject->region;
    struct cached *cached =
        recall(reading, (struct cached_key){REGIONS, subject->scope, other}, &is_new);
    if (is_new)
        cached->value = rt_slicing_regions(reading->slicing, subject);
    return (uint16_t)cached->value;
}

static void put(const struct reading *reading, enum rt_sheet_id sheet, int32_t rank,
                struct rt_entry entry)
{
    uint32_t row = rank < 0 ? RT_NO_ROW : reading->slicing->rows.of_rank[rank];
    if (row == RT_NO_ROW)
        return;
    if (reading->takes_back)
        entry = (struct rt_entry){entry.key, -entry.ns, -entry.count, -entry.bytes};
    entry.key.row = (uint16_t)row;
    entry.key.sheet = (uint16_t)sheet;
    if (reading->timed)
        rt_sheet_add(&reading->slicing->timed[sheet], entry);
    else
        rt_entry_merge(rt_table_get(&reading->partial->entries, &entry.key), &entry);
}

/* `key` has the time and the regions. */
static void add_flow(const struct reading *reading, struct rt_entry_key key, unsigned class,
                     const struct rt_flow *flow)
{
    const uint32_t *columns = reading->slicing->columns.of_rank;
    key.to_ns = key.from_ns;
    if (flow->sizing != RT_SIZED_APART) {
        int64_t times = flow->group ? flow->group->size - flow->first_member - flow->but_self : 1;
        struct rt_entry size = {key, 0, flow->volume.messages * times, flow->volume.bytes * times};
        size.key.kind = (uint16_t) class;
        size.key.what = flow->sizing == RT_UNSIZED ? RT_SIZE_BINS : flow->bin;
        size.key.other = flow->bytes_unknown;
        put(reading, RT_SHEET_SIZES, flow->src, size);
    }
    if (flow->sizing != RT_SIZES_ONLY) {
        int sign = flow->volume.messages < 0 ? -1 : 1;
        key.kind = (uint16_t)(class | (sign < 0 ? RT_FLOW_TAKEN_BACK : 0) |
                              (flow->but_self ? RT_FLOW_BUT_SELF : 0));
        key.group = flow->group;
        key.what = flow->group ? flow->first_member : columns[flow->dst];
        key.other = flow->but_self ? columns[flow->src] : 0;
        put(reading, RT_SHEET_TRAFFIC, flow->src,
            (struct rt_entry){key, 0, sign * flow->volume.messages, sign * flow->volume.bytes});
    }
}

static void add_flows(const struct reading *reading, struct rt_entry_key key,
                      const struct rt_batch *batch)
{
    const struct rt_slicing *slicing = reading->slicing;
    struct rt_flow flow;
    unsigned told = 0, *omissions = reading->timed ? &told : &reading->partial->omissions;
    for (unsigned class = RT_CLASS_P2P; class <= RT_CLASS_INTERNAL; class *= 2) {
        for (size_t at = 0; slicing->classes & class &&
                            rt_flow_next(slicing->trace, class, batch, &at, &flow, omissions);) {
            key.regions = flow.subject ? regions_of(reading, flow.subject) : 0;
            add_flow(reading, key, class, &flow);
        }
    }
}

static struct meaning meaning_of(const struct reading *reading, const struct ringtrace_stack *stack)
{
    const struct rt_slicing *slicing = reading->slicing;
    struct meaning own = {0};
    struct meaning *meaning =
        reading->meanings ? rt_table_get(reading->meanings, (const void *)&stack) : &own;
    if (meaning->found)
        return *meaning;
    *meaning = (struct meaning){stack, rt_slicing_path(slicing, stack),
                                rt_slicing_line(slicing, stack), .found = true};
    const struct ringtrace_function *blamed = rt_stack_blamed(stack)->function;
    for (uint32_t i = 0; i < slicing->leader_count; i++)
        meaning->leader = slicing->leaders[i] == blamed ? i + 1 : meaning->leader;
    return *meaning;
}

static void add_sample(const struct reading *reading, struct rt_entry entry,
                       const struct ringtrace_subject *sample)
{
    const struct rt_slicing *slicing = reading->slicing;
    bool is_new;
    uint64_t other = (uint64_t)sample->peer << 32 | (uint32_t)sample->call << 8 | sample->kind;
    struct cached *cached =
        recall(reading, (struct cached_key){SAMPLE, sample->item, other}, &is_new);
    if (is_new) {
        const struct ringtrace_stack *stack = rt_stacks_find(slicing->profile->stacks, sample);
        cached->counts = rt_profile_counts(slicing->profile, sample, stack);
        cached->meaning = meaning_of(reading, stack);
    }
    entry.key.kind = sample->kind;
    if (reading->timed && !sample->peer) {
        struct rt_entry activity = {entry.key, .ns = entry.ns};
        activity.key.kind = sample->call ? RINGTRACE_STATE_MPI : sample->kind;
        activity.key.what = activity.key.kind == RINGTRACE_STATE_MPI ? 0 : cached->meaning.leader;
        put(reading, RT_SHEET_ACTIVITY, sample->process->rank, activity);
    }
    entry.key.what = cached->meaning.path;
    if (cached->counts && cached->meaning.path != RT_NO_PATH)
        put(reading, RT_SHEET_STACKS, sample->process->rank, entry);
    entry.key.kind = 0;
    entry.key.what = cached->meaning.line;
    if (cached->counts && cached->meaning.line != RT_NO_LINE)
        put(reading, RT_SHEET_LINES, sample->process->rank, entry);
}

static uint64_t site_of(const struct reading *reading, const struct ringtrace_subject *call)
{
    const struct rt_slicing *slicing = reading->slicing;
    if (!reading->timed || slicing->timed[RT_SHEET_CALLS].slice_ns)
        return 0;
    bool is_new;
    struct cached *cached = recall(reading, (struct cached_key){SITE, 0, call->site}, &is_new);
    const struct ringtrace_site *site =
        is_new ? rt_sites_find(slicing->sites, call->process, call->site) : NULL;
    if (site) {
        cached->value = rt_hash(0, site->label, strlen(site->label)) | 1;
        ((struct rt_site_label *)rt_table_get(slicing->labels, &cached->value))->text = site->label;
    }
    return cached->value;
}

static void add_total(const struct reading *reading, struct rt_entry_key key,
                      const struct ringtrace_total *total)
{
    const struct ringtrace_subject *subject = total->subject;
    bool is_call = ringtrace_subject_is_call(subject);
    key.regions = regions_of(reading, subject);
    struct rt_entry entry = {key, RT_LARGER(total->time_ns, 0), total->count, 0};
    if (rt_state_name(subject->kind)) {
        /* Totals of samples can be many, and say nothing new if all events are there. */
        if (reading->slicing->profile && entry.ns &&
            (reading->timed || !reading->slicing->has_all_events))
            add_sample(reading, entry, subject);
    } else if ((entry.bytes = rt_total_bytes(total)) || is_call) {
        entry.key.what = subject->call;
        entry.key.detail = site_of(reading, subject);
        entry.count *= is_call;
        entry.ns *= is_call;
        put(reading, RT_SHEET_CALLS, subject->process->rank, entry);
    }
}

/* Totals */

struct totals {
    struct rt_task task;
    struct rt_slicing *slicing;
};

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    (void)pass;
    task->result.entries = RT_TABLE_OF(struct rt_entry);
    task->result.cache = RT_TABLE_OF(struct cached);
    task->trace.classes = rt_classes_available(&task->trace);
    return rt_flows_start(task);
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    const struct reading reading = {((const struct totals *)task)->slicing, &partial->cache,
                                    .partial = partial};
    const struct rt_entry_key key = {0};
    add_flows(&reading, key, batch);
    for (const struct ringtrace_total *total = batch->totals; total != batch->end; total++)
        if (rt_trace_selects(&task->trace, batch->process->rank))
            add_total(&reading, key, total);
}

bool rt_slicing_add_totals(struct rt_slicing *slicing)
{
    static const struct rt_analysis analysis = {
        "", RT_ACCEPTS_PROF, sizeof(struct totals), .start = start, take, rt_entry_merge};
    RT_SCOPE;
    struct rt_pass *pass = rt_pass_new();
    struct totals *totals = rt_pass_add(pass, &analysis, slicing->trace);
    totals->slicing = slicing;
    if (!rt_pass_run(pass))
        return false;
    slicing->omissions |= totals->task.result.omissions;
    RT_EACH_ENTRY (struct rt_entry, entry, &totals->task.result.entries) {
        struct rt_sheet *sheet = &slicing->summed[entry->key.sheet];
        entry->key.from_ns = entry->key.to_ns = sheet->from_ns;
        rt_sheet_add(sheet, *entry);
    }
    return true;
}

/* Events */

static void turn_to(struct reading *reading, const struct ringtrace_process *process)
{
    if (reading->process == process)
        return;
    rt_table_clear(reading->cache);
    if (reading->process && reading->slicing->profile)
        rt_stacks_forget(reading->slicing->profile->stacks, reading->process);
    reading->process = process;
}

static bool add_event(const struct ringtrace_event *event, void *argument)
{
    struct reading *reading = argument;
    const struct ringtrace_subject *subject = event->subject;
    const struct ringtrace_total total = {
        subject,
        !event->id                         ? 0
        : subject->kind == RINGTRACE_POLLS ? event->value
                                           : 1,
        event->bytes,
        event->bytes ? 64 - (unsigned)__builtin_clzll(event->bytes) : 0,
        .time_ns = event->busy_ns,
    };
    const struct rt_entry_key key = {event->start_ns, .to_ns = event->end_ns};
    turn_to(reading, subject->process);
    if (total.count && rt_kind_is_mpi(subject->kind))
        add_flows(reading, key, &(struct rt_batch){subject->process, &total, .end = &total + 1});
    if (rt_trace_selects(reading->slicing->trace, subject->process->rank))
        add_total(reading, key, &total);
    return true;
}

static bool add_slice(const struct ringtrace_total *total, const struct ringtrace_slice *slice,
                      void *argument)
{
    struct reading *reading = argument;
    const struct ringtrace_subject *subject = total->subject;
    const struct rt_entry_key key = {slice->from_ns, .to_ns = slice->to_ns};
    turn_to(reading, subject->process);
    reading->takes_back = slice->takes_back;
    if (rt_kind_is_mpi(subject->kind))
        add_flows(reading, key, &(struct rt_batch){subject->process, total, .end = total + 1});
    if (rt_trace_selects(reading->slicing->trace, subject->process->rank))
        add_total(reading, key, total);
    reading->takes_back = false;
    return true;
}

/* Owned. */
static struct reading *begin_reading(struct rt_slicing *slicing)
{
    struct reading *reading = rt_new(1, sizeof *reading);
    *reading = (struct reading){slicing, RT_TABLE_NEW(struct cached), .timed = true,
                                .meanings = RT_TABLE_NEW(struct meaning)};
    return reading;
}

bool rt_slicing_add_open_calls(struct rt_slicing *slicing)
{
    RT_SCOPE;
    struct reading *reading = begin_reading(slicing);
    struct rt_open_calls open;
    if (!rt_open_calls_read(slicing->trace, &open))
        return false;
    RT_EACH_IN (struct rt_kept_event, call, open.list, open.count) {
        call->event.subject = &call->subject;
        call->event.bytes = 0;
        add_event(&call->event, reading);
    }
    return true;
}

static void add_stretch(const struct reading *reading, enum rt_sheet_id sheet, int32_t rank,
                        struct rt_entry_key key)
{
    put(reading, sheet, rank, (struct rt_entry){key, .ns = (rt_sum)key.to_ns - key.from_ns});
}

static bool add_visit(const struct ringtrace_visit *visit, void *argument)
{
    const struct reading *reading = argument;
    for (size_t i = 0; i < reading->slicing->region_count; i++) {
        const struct rt_offered_region *region = &reading->slicing->regions[i];
        if (!rt_region_compare(region->name, region->number, visit->region.name,
                               visit->region.number))
            add_stretch(reading, RT_SHEET_VISITS, visit->region.process->rank,
                        (struct rt_entry_key){visit->start_ns, visit->end_ns,
                                              .regions = (uint16_t)(1U << i)});
    }
    return true;
}

/* The query for the share's ranks: all, or those that it selects. False if there are none. */
static bool narrow(struct rt_trace *trace, const struct ringtrace_share *share, bool to_all)
{
    struct rt_ranks ranks = {0};
    for (size_t i = share->first; i < share->end; i++) {
        int32_t rank = ringtrace_run_process(trace->run, i)->rank;
        if (rank >= 0 && (to_all || rt_trace_selects(trace, rank)))
            rt_ranks_append(&ranks, rank);
    }
    trace->filter.ranks = rt_keep(ranks.ranges);
    trace->filter.rank_range_count = ranks.count;
    return ranks.count;
}

static bool read_visits(struct reading *reading, const struct ringtrace_share *share)
{
    struct rt_trace trace = *reading->slicing->trace;
    for (size_t i = share->first; i < share->end; i++) {
        const struct ringtrace_process *process = ringtrace_run_process(trace.run, i);
        struct rt_coverage coverage = rt_coverage_of(&trace, process);
        bool is_sliced = reading->slicing->kept.thinned && coverage.has_all_calls;
        int64_t end_ns =
            RT_SMALLER(process->end_ns, is_sliced ? INT64_MAX : coverage.whole_until_ns);
        add_stretch(reading, RT_SHEET_VISITS, process->rank,
                    (struct rt_entry_key){process->start_ns, .to_ns = end_ns});
    }
    struct ringtrace_error error;
    return !reading->slicing->region_count || !narrow(&trace, share, false) ||
           rt_trace_check(
               &trace, ringtrace_visits_read(trace.run, &trace.filter, add_visit, reading, &error),
               &error);
}

bool rt_slicing_add_events(struct rt_slicing *slicing, const struct ringtrace_share *share)
{
    RT_SCOPE;
    struct reading *reading = begin_reading(slicing);
    struct rt_trace trace = *slicing->trace;
    enum ringtrace_order order =
        trace.filter.windowed ? RINGTRACE_BY_PROCESS_WITH_EARLIER : RINGTRACE_BY_PROCESS;
    return !narrow(&trace, share, slicing->has_gets) ||
           (rt_trace_events(&trace, order, add_event, reading) &&
            rt_slices_read(&trace, add_slice, reading) && read_visits(reading, share));
}

static void add_wait(const struct ringtrace_call *call, int64_t until_ns,
                     struct rt_blame_share share, void *argument)
{
    const struct reading *reading = argument;
    const struct ringtrace_subject subject = {call->process, .region = call->region,
                                              .scope = call->scope};
    uint32_t culprit = share.culprit < 0 ? 0 : reading->slicing->columns.of_rank[share.culprit] + 1;
    put(reading, RT_SHEET_WAITS, call->process->rank,
        (struct rt_entry){{call->start_ns, until_ns, .what = call->call, culprit,
                           .regions = regions_of(reading, &subject)},
                          .ns = share.time_ns});
}

bool rt_slicing_add_waits(struct rt_slicing *slicing, struct ringtrace_share *share,
                          struct rt_message *question, struct rt_message *answer)
{
    RT_SCOPE;
    return rt_replay_work((struct rt_replay){slicing->trace, .see_wait = add_wait,
                                             .argument = begin_reading(slicing)},
                          share, question, answer);
}

void rt_slicing_add_leg(uint32_t process, int64_t from_ns, int64_t to_ns, void *argument)
{
    struct rt_slicing *slicing = argument;
    add_stretch(&(struct reading){slicing, .timed = true}, RT_SHEET_PATH,
                ringtrace_run_process(slicing->trace->run, process)->rank,
                (struct rt_entry_key){from_ns, .to_ns = to_ns});
}
