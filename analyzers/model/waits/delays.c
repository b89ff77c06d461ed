#include "model/waits/delays.h"

#include "model/core/shares.h"

/* Of all processes together. Their further delays do not tell the waiting ranks apart. */
#define MOST_DELAYS UINT64_C(32768)
#define PAGE_MASK 4095
#define SELECTED 4096

/* How often a sample has counted for one side of a delay. */
struct use {
    struct use_key {
        uint32_t serial;
        uint32_t delay_and_side;
    } key;
    uint32_t count;
    uint32_t at_edge;
};

void rt_delays_open(struct rt_delays *delays)
{
    *delays =
        (struct rt_delays){RT_TABLE_OF(struct rt_delay_times), RT_TABLE_OF(struct rt_delay_cell),
                           RT_TABLE_OF(struct rt_frame_excess)};
    rt_delays_number(delays, (struct rt_delay_key){.culprit = -2});
}

void rt_delays_close(struct rt_delays *delays)
{
    rt_table_close(&delays->times);
    rt_table_close(&delays->cells);
    rt_table_close(&delays->frames);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a number's low bytes come first");

/* How many bytes it needs, and then those. The others are written too, for the next to replace. */
static inline char *pack(rt_wide number, char *bytes)
{
    uint64_t high = (uint64_t)(number >> 64);
    int size = (high ? 16 : 8) - __builtin_clzll((high ? high : (uint64_t)number) | 1) / 8;
    *bytes = (char)size;
    memcpy(bytes + 1, &number, sizeof number);
    return bytes + 1 + size;
}

static inline const char *unpack(const char *bytes, rt_wide *number)
{
    size_t size = (unsigned char)*bytes;
    *number = 0;
    memcpy(number, bytes + 1, size);
    return bytes + 1 + size;
}

void rt_delay_term_pack(const struct rt_delay_term *term, struct rt_packed_terms *terms)
{
    size_t most = sizeof *term + sizeof *term / sizeof(rt_wide);
    if (terms->room - terms->size < most)
        terms->bytes = rt_must(realloc(terms->bytes, terms->room += terms->room / 4 + most));
    char *end = pack(term->subject, pack(term->delay, terms->bytes + terms->size));
    end = pack(term->sampled.variance, pack(term->sampled.ns, end));
    terms->size = (size_t)(pack(term->sampled.edge_variance, end) - terms->bytes);
}

const char *rt_delay_term_unpack(const char *bytes, struct rt_delay_term *term)
{
    bytes = unpack(unpack(bytes, &term->delay), &term->subject);
    bytes = unpack(unpack(bytes, &term->sampled.ns), &term->sampled.variance);
    return unpack(bytes, &term->sampled.edge_variance);
}

void rt_delays_put(struct rt_delays *delays, struct rt_message *message)
{
    RT_SCOPE;
    size_t count = delays->times.count;
    struct rt_delay_key *keys = rt_new(count, sizeof *keys);
    struct rt_packed_terms terms = {0};
    RT_EACH_ENTRY (const struct rt_delay_times, times, &delays->times)
        for (size_t i = 0; times->pool && i < 4; i++)
            rt_delays_at(delays, times->pool)->exact_ns[i / 2][i % 2] +=
                times->exact_ns[i / 2][i % 2];
    for (uint32_t i = 0; i < count; i++) {
        const struct rt_delay_times *times = rt_delays_at(delays, i);
        keys[i] = times->key;
        for (enum rt_delay_side side = RT_WAITER; side <= RT_CULPRIT; side++) {
            const rt_sum *ns = times->exact_ns[side];
            if (ns[false] || ns[true])
                rt_delay_term_pack(
                    &(struct rt_delay_term){i, side, .sampled = {ns[false], ns[true], 0}}, &terms);
        }
    }
    RT_EACH_ENTRY (const struct rt_delay_cell, cell, &delays->cells)
        for (enum rt_delay_side side = RT_WAITER; side <= RT_CULPRIT; side++)
            if (cell->sides[side].ns)
                rt_delay_term_pack(
                    &(struct rt_delay_term){cell->key.delay,
                                            2 * (cell->key.activity + UINT64_C(1)) + side,
                                            .sampled = cell->sides[side]},
                    &terms);
    rt_keep(terms.bytes);
    RT_CARRY_ARRAY(message, keys, count);
    RT_CARRY_ARRAY(message, terms.bytes, terms.size);
    rt_carry_entries(message, &delays->frames);
}

uint32_t rt_delays_allowance(const struct rt_trace *trace, const struct ringtrace_process *waiter)
{
    uint32_t processes = trace->info->processes;
    return (uint32_t)(MOST_DELAYS * (waiter->index + 1) / processes -
                      MOST_DELAYS * waiter->index / processes);
}

static uint32_t number_of(struct rt_delays *delays, struct rt_delay_key key)
{
    const struct rt_delay_times *times = rt_table_get(&delays->times, &key);
    return (uint32_t)(times - rt_delays_at(delays, 0));
}

uint32_t rt_delays_number(struct rt_delays *delays, struct rt_delay_key key)
{
    uint32_t number = number_of(delays, key);
    if (number && !rt_delays_at(delays, number)->pool) {
        key.culprit = key.waiter = -1;
        uint32_t pool = number_of(delays, key);
        rt_delays_at(delays, number)->pool = pool;
    }
    return number;
}

uint32_t rt_delays_find(struct rt_delays *delays, const struct ringtrace_process *waiter,
                        const struct ringtrace_call *awaited, bool selected, uint32_t *allowance)
{
    struct rt_delay_key key = {(int32_t)awaited->process->index, (int32_t)waiter->index,
                               awaited->call,
                               (uint16_t)((awaited->site & PAGE_MASK) | (selected ? SELECTED : 0))};
    const struct rt_delay_times *known = rt_table_find(&delays->times, &key);
    if (known)
        return (uint32_t)(known - rt_delays_at(delays, 0));
    if (*allowance)
        --*allowance;
    else
        key.waiter = -1;
    return rt_delays_number(delays, key);
}

static void add_sample(struct rt_delays *delays, uint32_t number, enum rt_delay_side side,
                       struct rt_log *log, const struct rt_sighting *sample, bool is_edge)
{
    struct rt_side_sum term = {(uint64_t)sample->weight_ns, (uint64_t)sample->weight_ns, 0};
    term.variance *= (uint64_t)sample->grain_ns;
    term.edge_variance = is_edge ? term.variance : 0;
    /* Where many ranks wait for one, a sample that counts n times has n² times the variance. */
    if (rt_delays_at(delays, number)->key.waiter < 0) {
        if (!log->uses.entry_size)
            log->uses = RT_TABLE_OF(struct use);
        struct use *use =
            rt_table_get(&log->uses, &(struct use_key){sample->serial, 2 * number + side});
        term.edge_variance *= 2 * (uint64_t)use->at_edge + 1;
        term.variance *= 2 * (uint64_t)use->count++ + 1;
        use->at_edge += is_edge;
    }
    struct rt_delay_cell *cell =
        rt_table_get(&delays->cells, &(struct rt_cell_key){number, sample->activity});
    rt_side_sum_add(&cell->sides[side], term);
}

void rt_delays_add_samples(struct rt_delays *delays, uint32_t number, enum rt_delay_side side,
                           struct rt_log *log, int64_t from_ns, int64_t to_ns)
{
    size_t count;
    const struct rt_sighting *first = rt_log_between(log, from_ns, to_ns, &count);
    RT_EACH_IN (const struct rt_sighting, sample, first, count) {
        bool is_edge = sample == first || sample[-1].activity != sample->activity;
        add_sample(delays, number, side, log, sample, is_edge);
        add_sample(delays, rt_delays_at(delays, number)->pool, side, log, sample, is_edge);
        if (sample->frame)
            ((struct rt_frame_excess *)rt_table_get(
                 &delays->frames, &(struct rt_frame_key){sample->frame, sample->activity}))
                ->excess_ns += side == RT_CULPRIT ? sample->weight_ns : -sample->weight_ns;
    }
}
