#include "reader/team/condense.h"

#include <stdlib.h>

struct summing {
    struct rt_table sums;
    struct rt_message *out;
};

static void flush(struct summing *summing)
{
    struct rt_table *sums = &summing->sums;
    struct rt_buffer block = {0};
    if (!sums->count)
        return;
    summing->out->failed |=
        !rt_block_append((struct rt_block_header){0},
                         (struct rt_bytes){sums->entries, sums->count * sums->entry_size},
                         (struct rt_bytes){0}, &block);
    rt_put_buffer(summing->out, &block);
    free(block.data);
    rt_table_clear(sums);
}

/* One that gives the same subject and bin again, but for the tag of a message. */
static struct rt_signature signature_of(const struct ringtrace_total *total)
{
    const struct ringtrace_subject *subject = total->subject;
    struct rt_signature sig = {.kind = subject->kind,
                               .flags = subject->flags,
                               .call = subject->call,
                               .region = subject->region,
                               .site = subject->site,
                               .scope = (uint16_t)subject->scope,
                               .phase = (uint16_t)subject->phase};
    sig.comm = subject->item;
    if (subject->comm)
        sig.comm = ((const struct rt_local_comm *)((const char *)subject->comm -
                                                   offsetof(struct rt_local_comm, membership)))
                       ->key;
    sig.peer = subject->peer;
    if (subject->kind == RINGTRACE_COLLECTIVE || subject->kind == RINGTRACE_FLOW)
        sig.tag = subject->tag;
    sig.bytes = total->size_bin ? UINT64_C(1) << (total->size_bin - 1) : 0;
    return sig;
}

/* False, with the sum unchanged, if it would overflow: the caller may have wider ones. */
static bool add_to(struct rt_condensed_total *sum, const struct ringtrace_total *total)
{
    struct rt_condensed_total next = *sum;
    bool timed = total->time_ns != RINGTRACE_UNKNOWN;
    if (__builtin_add_overflow(sum->count, total->count, &next.count) ||
        __builtin_add_overflow(sum->bytes, total->bytes, &next.bytes) ||
        (timed && __builtin_add_overflow(sum->time_ns, total->time_ns, &next.time_ns)))
        return false;
    if (!timed)
        next.time_ns = RINGTRACE_UNKNOWN;
    next.min_ns = sum->count ? RT_MIN(sum->min_ns, total->min_ns) : total->min_ns;
    next.max_ns = sum->count ? RT_MAX(sum->max_ns, total->max_ns) : total->max_ns;
    *sum = next;
    return true;
}

/* Ticks become nanoseconds block by block, before they are summed, so they round as ever. */
static bool add_total(const struct ringtrace_total *total, unsigned worker, void *argument)
{
    (void)worker;
    struct summing *summing = argument;
    struct rt_signature sig = signature_of(total);
    if (summing->sums.count == RT_TALLY_MAX_TOTALS)
        flush(summing);
    struct rt_condensed_total *sum;
    while ((sum = rt_table_insert(&summing->sums, &sig)) && !add_to(sum, total))
        flush(summing);
    summing->out->failed |= !sum;
    return sum != NULL;
}

static bool add_region(const struct ringtrace_region_total *total, void *out)
{
    struct ringtrace_region_total plain = *total;
    plain.region.process = NULL;
    plain.region.name = NULL;
    rt_put_bytes(out, &plain, sizeof plain);
    return true;
}

void rt_condense(const struct ringtrace_run *run, const struct rt_question *question,
                 const struct rt_process *process, struct rt_message *out)
{
    /* A run of this process alone, which borrows all that it has. */
    struct rt_process only = *process;
    struct rt_process *list = &only;
    only.view.index = 0;
    struct ringtrace_run alone = {
        .info = {.level = question->level,
                 .ranks = question->ranks,
                 .processes = 1,
                 .nodes = 1,
                 .threads = 1},
        .sources = run->sources,
        .processes = {(uint8_t *)&list, sizeof list, sizeof list},
        .aligned = {.run = &alone, .lock = PTHREAD_MUTEX_INITIALIZER},
        .team = run->team,
    };
    struct summing summing = {RT_TABLE_OF(struct rt_condensed_total), out};
    struct ringtrace_error error;
    enum ringtrace_status status =
        question->regions
            ? ringtrace_regions_read(&alone, &question->filter, add_region, out, &error)
            : ringtrace_totals_read(&alone, &question->filter, add_total, &summing, &error);
    flush(&summing);
    rt_table_close(&summing.sums);
    rt_put_bytes(out, NULL, 0);
    /* The region or phase is another process's, and then this one has nothing in it. */
    rt_put_outcome(out, status && status != RINGTRACE_ERROR_NOT_FOUND ? &error : NULL);
}
