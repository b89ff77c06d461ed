#include "model/core/subjects.h"

#include "common/kinds.h"

#include <ringtrace/tree.h>

struct sum {
    struct sum_key {
        uint64_t site;
        uint64_t spill; /* Counts the sums of the same subject that are full. */
        uint32_t process;
        uint32_t membership; /* 1 + its index in the process, or 0. */
        int32_t region;
        uint32_t scope;
        uint32_t phase;
        uint32_t item;
        int32_t peer;
        int32_t tag;
        uint32_t size_bin;
        uint16_t call;
        uint8_t kind;
        uint8_t flags;
    } key;
    uint64_t count;
    uint64_t bytes;
    int64_t time_ns;
    int64_t min_ns;
    int64_t max_ns;
};

struct known_membership {
    const struct ringtrace_membership *key;
    uint32_t number;
};

static bool start(struct rt_task *task, struct rt_pass *pass)
{
    (void)pass;
    task->result.entries = RT_TABLE_OF(struct sum);
    task->result.cache = RT_TABLE_OF(struct known_membership);
    return true;
}

static uint32_t number_of(const struct ringtrace_subject *subject, struct rt_table *cache)
{
    const struct ringtrace_membership *each;
    if (!subject->comm)
        return 0;
    for (uint32_t i = (uint32_t)cache->count;
         (each = ringtrace_process_membership(subject->process, i)); i++)
        ((struct known_membership *)rt_table_get(cache, &each))->number = i + 1;
    return ((struct known_membership *)rt_table_get(cache, &subject->comm))->number;
}

/* False, with the sum unchanged, if it would overflow: the analyses have wider ones. */
static bool add(struct sum *sum, const struct ringtrace_total *total)
{
    struct sum next = *sum;
    if (__builtin_add_overflow(sum->count, total->count, &next.count) ||
        __builtin_add_overflow(sum->bytes, total->bytes, &next.bytes) ||
        (total->time_ns != RINGTRACE_UNKNOWN &&
         __builtin_add_overflow(sum->time_ns, total->time_ns, &next.time_ns)))
        return false;
    next.time_ns = total->time_ns == RINGTRACE_UNKNOWN ? RINGTRACE_UNKNOWN : next.time_ns;
    next.min_ns = sum->count ? RT_SMALLER(sum->min_ns, total->min_ns) : total->min_ns;
    next.max_ns = sum->count ? RT_LARGER(sum->max_ns, total->max_ns) : total->max_ns;
    *sum = next;
    return true;
}

static void take(const struct rt_task *task, const struct rt_batch *batch,
                 struct rt_partial *partial)
{
    for (const struct ringtrace_total *total = batch->totals; total < batch->end; total++) {
        const struct ringtrace_subject *subject = total->subject;
        if (task->takes_only && !rt_kind_has(subject->kind, task->takes_only))
            continue;
        struct sum_key key = {.site = subject->site,
                              .process = batch->process->index,
                              .membership = number_of(subject, &partial->cache),
                              .region = subject->region,
                              .scope = subject->scope,
                              .phase = subject->phase,
                              .item = subject->item,
                              .peer = subject->peer,
                              .tag = rt_kind_has(subject->kind, RT_HAS_TAG) ? 0 : subject->tag,
                              .size_bin = total->size_bin,
                              .call = subject->call,
                              .kind = subject->kind,
                              .flags = subject->flags};
        while (!add(rt_table_get(&partial->entries, &key), total))
            key.spill++;
    }
}

/* Only one partial result has each process. */
static void merge(void *entry, const void *other)
{
    *(struct sum *)entry = *(const struct sum *)other;
}

const struct rt_analysis rt_analysis_subjects = {.start = start, .take = take, .merge = merge};

bool rt_subjects_replay(const struct ringtrace_run *run, const void *entries, size_t count,
                        bool (*visit)(const struct ringtrace_total *total, unsigned worker,
                                      void *argument),
                        void *argument)
{
    for (const struct sum *sum = entries; count--; sum++) {
        const struct sum_key *key = &sum->key;
        const struct ringtrace_process *process = ringtrace_run_process(run, key->process);
        const struct ringtrace_subject subject = {
            .process = process,
            .comm =
                key->membership ? ringtrace_process_membership(process, key->membership - 1) : NULL,
            .site = key->site,
            .region = key->region,
            .scope = key->scope,
            .phase = key->phase,
            .item = key->item,
            .peer = key->peer,
            .tag = key->tag,
            .call = key->call,
            .kind = key->kind,
            .flags = key->flags};
        const struct ringtrace_total total = {&subject,     sum->count,  sum->bytes, key->size_bin,
                                              sum->time_ns, sum->min_ns, sum->max_ns};
        if ((key->membership && !subject.comm) || !visit(&total, 0, argument))
            return false;
    }
    return true;
}
