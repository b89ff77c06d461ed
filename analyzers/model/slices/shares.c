/* Has each share fill sheets of its own, and merges them. */
#include "model/core/coverage.h"
#include "model/core/errands.h"
#include "model/core/groups.h"
#include "model/slices/slicing.h"
#include "model/time/axis.h"
#include "model/traffic/flow.h"

static const size_t most_entries[RT_SHEETS] = {
    [RT_SHEET_CALLS] = 160000, [RT_SHEET_STACKS] = 100000, [RT_SHEET_LINES] = 40000,
    [RT_SHEET_SIZES] = 20000,  [RT_SHEET_TRAFFIC] = 50000, [RT_SHEET_ACTIVITY] = 80000,
    [RT_SHEET_WAITS] = 80000,  [RT_SHEET_VISITS] = 40000,  [RT_SHEET_PATH] = 40000,
};

enum source {
    TOTALS,
    EVENTS,
    WAITS
};

/* The layout follows, if there are other readers, and for the waits the replay's question. */
struct question {
    enum source source;
    struct rt_slicing slicing;
};

#define ALL_SHEETS (RT_SHEETS + RT_SHEETS_SUMMED)

static struct rt_sheet *sheet_at(struct rt_slicing *slicing, size_t index)
{
    return index < RT_SHEETS ? &slicing->timed[index] : &slicing->summed[index - RT_SHEETS];
}

/* A share's sheet as the others see it: its length of slice, and then how many entries each row
 * has. */
struct census {
    size_t width;
    int64_t *most; /* Those numbers for each sheet, each the greatest that a share has. */
    bool differs;
};

static void add_census(const void *bytes, size_t size, void *argument)
{
    struct census *census = argument;
    const int64_t *theirs = bytes;
    for (size_t i = 0; i < size / sizeof *theirs; i++) {
        census->differs |= i % census->width == 0 && theirs[i] != census->most[i];
        census->most[i] = RT_LARGER(census->most[i], theirs[i]);
    }
}

/* Coarsens the sheets as far as their sum is sure to be, which leaves less to merge. */
static bool agree(struct rt_slicing *slicing, struct ringtrace_share *share)
{
    for (bool goes_on = share->count > 1; goes_on;) {
        RT_SCOPE;
        size_t width = 1 + slicing->rows.count, size = RT_SHEETS * width * sizeof(int64_t);
        int64_t *own = rt_new(1, size);
        for (size_t i = 0; i < RT_SHEETS; i++) {
            own[i * width] = slicing->timed[i].slice_ns;
            RT_EACH_ENTRY (const struct rt_entry, entry, slicing->timed[i].entries)
                own[i * width + 1 + entry->key.row]++;
        }
        struct census census = {width, .most = memcpy(rt_new(1, size), own, size)};
        struct ringtrace_error error;
        if (!rt_trace_check(slicing->trace,
                            ringtrace_share_gather(share, own, size, add_census, &census, &error),
                            &error))
            return false;
        goes_on = census.differs;
        for (size_t i = 0; i < RT_SHEETS; i++) {
            struct rt_sheet *sheet = &slicing->timed[i];
            size_t least = 0;
            for (size_t row = 1; row < width; row++)
                least += (size_t)census.most[i * width + row];
            rt_sheet_coarsen_to(sheet, census.most[i * width]);
            goes_on |= !census.differs && least > sheet->most && rt_sheet_coarsen(sheet);
        }
    }
    return true;
}

static void carry_failures(const struct rt_slicing *slicing, struct rt_message *answer)
{
    rt_stacks_carry_failure(slicing->profile ? slicing->profile->stacks : NULL, answer);
    rt_sites_carry_failure(slicing->sites, answer);
}

static void put_sheets(struct rt_slicing *slicing, bool is_far, struct rt_message *answer)
{
    RT_CARRY(answer, is_far);
    RT_CARRY(answer, slicing->omissions);
    if (is_far)
        carry_failures(slicing, answer);
    for (size_t i = 0; i < ALL_SHEETS; i++) {
        struct rt_sheet *sheet = sheet_at(slicing, i);
        if (is_far && i % RT_SHEETS == RT_SHEET_TRAFFIC)
            rt_groups_number(slicing->trace->run, sheet->entries,
                             offsetof(struct rt_entry, key.group));
        RT_CARRY(answer, sheet->slice_ns);
        rt_carry_entries(answer, sheet->entries);
    }
    rt_carry_entries(answer, slicing->labels);
    RT_EACH_ENTRY (struct rt_site_label, label, slicing->labels)
        rt_carry_text(answer, &label->text);
}

static void get_sheets(struct rt_slicing *slicing, struct rt_message *answer)
{
    bool is_far = false;
    unsigned omissions = 0;
    struct rt_table entries = {0};
    RT_CARRY(answer, is_far);
    RT_CARRY(answer, omissions);
    slicing->omissions |= omissions;
    if (is_far)
        carry_failures(slicing, answer);
    for (size_t i = 0; i < ALL_SHEETS; i++) {
        struct rt_sheet theirs = {.entries = &entries};
        RT_CARRY(answer, theirs.slice_ns);
        rt_carry_entries(answer, &entries);
        RT_EACH_ENTRY (struct rt_entry, entry, &entries)
            if (is_far && entry->key.group)
                rt_group_find(slicing->trace->run, (void *)&entry->key.group);
        rt_sheet_merge(sheet_at(slicing, i), &theirs);
    }
    rt_carry_entries(answer, &entries);
    RT_EACH_ENTRY (struct rt_site_label, label, &entries) {
        rt_carry_text(answer, &label->text);
        struct rt_site_label *own = rt_table_get(slicing->labels, &label->key);
        own->text = own->text ? own->text : rt_format("%s", label->text);
    }
}

bool rt_slices_share(const struct rt_trace *trace, struct ringtrace_share *share,
                     const void *question, struct rt_message *answer)
{
    RT_SCOPE;
    struct rt_message message = {.bytes = (char *)question};
    struct question asked = *(const struct question *)rt_message_get(&message, sizeof asked);
    struct rt_slicing *slicing = &asked.slicing;
    bool is_far = ringtrace_parallel_place(trace->run).readers > 1;
    struct rt_message layout = {0};
    RT_CARRY_ARRAY(&message, layout.bytes, layout.size);
    slicing->trace = trace;
    if (is_far) {
        rt_layout_get(slicing, &layout);
        slicing->sites = rt_own(rt_sites_open(trace), rt_sites_close);
    }
    slicing->labels = RT_TABLE_NEW(struct rt_site_label);
    for (size_t i = 0; i < ALL_SHEETS; i++)
        sheet_at(slicing, i)->entries = RT_TABLE_NEW(struct rt_entry);
    bool done = asked.source == TOTALS   ? rt_slicing_add_totals(slicing)
                : asked.source == EVENTS ? rt_slicing_add_events(slicing, share)
                                         : rt_slicing_add_waits(slicing, share, &message, answer);
    done =
        done && agree(slicing, share) &&
        (!is_far || asked.source != EVENTS || rt_sites_agree(slicing->sites, trace, share)) &&
        (!is_far || !slicing->profile || rt_stacks_agree(slicing->profile->stacks, trace, share));
    if (done)
        put_sheets(slicing, is_far, answer);
    return done;
}

struct asking {
    struct rt_slicing *slicing;
    struct rt_replay *replay; /* Or NULL. */
};

static bool add_share(struct rt_message *answer, void *argument)
{
    const struct asking *asking = argument;
    if (asking->replay)
        rt_replay_add(answer, asking->replay);
    get_sheets(asking->slicing, answer);
    return true;
}

static bool ask(struct rt_slicing *slicing, enum source source, struct rt_replay *replay)
{
    struct question asked = {source, .slicing = *slicing};
    if (source == WAITS || (source == TOTALS && slicing->has_all_events))
        asked.slicing.profile = NULL;
    struct rt_message layout, question;
    rt_message_begin(&layout);
    if (rt_errand_can_run(slicing->trace))
        rt_layout_put(&asked.slicing, &layout);
    rt_message_end(&layout);
    rt_message_begin(&question);
    RT_CARRY(&question, asked);
    RT_CARRY_ARRAY(&question, layout.bytes, layout.size);
    free(layout.bytes);
    struct rt_sharing sharing = {rt_slices_share, .most_threads = UINT32_MAX, add_share,
                                 &(struct asking){slicing, replay}};
    bool is_ready = !replay || rt_replay_begin(replay, NULL, 0, &question, &sharing);
    return rt_shares_ask(slicing->trace, is_ready, &question, sharing);
}

/* Only the pass checks a window, and knows the sums from Open MPI's monitoring. */
static bool read_totals(struct rt_slicing *slicing)
{
    const struct rt_trace *trace = slicing->trace;
    bool is_shared =
        rt_errand_can_run(trace) && !rt_trace_is_cut(trace) && !(slicing->classes & trace->summed);
    if (!(is_shared ? ask(slicing, TOTALS, NULL) : rt_slicing_add_totals(slicing)))
        return false;
    rt_traffic_report_omissions(
        &(struct rt_task){.trace = *trace, .result.omissions = slicing->omissions});
    RT_EACH_ENTRY (const struct rt_entry, entry, slicing->summed[RT_SHEET_SIZES].entries)
        slicing->has_gets |= entry->key.kind == RT_CLASS_RMA;
    return true;
}

static bool read_waits(struct rt_slicing *slicing)
{
    /* The path's order takes memory for each of its calls, which only a close view can show. */
    bool is_close = !slicing->timed[RT_SHEET_CALLS].slice_ns;
    struct rt_replay replay = {slicing->trace, is_close ? RT_REPLAY_PATH : 0,
                               .see_leg = rt_slicing_add_leg, .argument = slicing,
                               .skips_ideals = true};
    bool done = ask(slicing, WAITS, &replay);
    if (done)
        rt_replay_finish(&replay);
    rt_replay_close(&replay);
    return done;
}

bool rt_slicing_gather(struct rt_slicing *slicing)
{
    const struct rt_trace *trace = slicing->trace;
    struct rt_axis axis = rt_axis_of(trace);
    /* What starts at the run's very end is a part of it. */
    axis.to_ns += axis.to_ns < trace->filter.to_ns;
    for (size_t i = 0; i < ALL_SHEETS; i++)
        *sheet_at(slicing, i) =
            (struct rt_sheet){axis.from_ns,
                              axis.to_ns,
                              rt_slicing_limit(slicing, most_entries[i % RT_SHEETS]),
                              (uint32_t)slicing->rows.count,
                              i < RT_SHEETS ? 0 : axis.to_ns - axis.from_ns,
                              RT_TABLE_NEW(struct rt_entry)};
    slicing->labels = RT_TABLE_NEW(struct rt_site_label);
    slicing->classes = rt_classes_available(trace);
    slicing->has_all_events = slicing->has_events && rt_coverage_has_all_events(trace);
    if (!read_totals(slicing))
        return false;
    if (!slicing->has_events)
        return true;
    if (!rt_stretches_read(trace, &slicing->kept))
        return false;
    rt_keep(slicing->kept.list);
    slicing->sites = rt_own(rt_sites_open(trace), rt_sites_close);
    return ask(slicing, EVENTS, NULL) && rt_slicing_add_open_calls(slicing) &&
           (trace->info->ranks < 2 || read_waits(slicing));
}
