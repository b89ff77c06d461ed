#include "model/waits/crossing.h"

/* Then comes struct packed_more, unless the reading is plain, and then the waits. */
struct packed_moment {
    struct rt_mark now;
    struct rt_mark met;
    int64_t gain_ns;
    uint64_t count;
};

struct packed_more {
    struct rt_lent_chain chain;
    int64_t sampled_ns;
    struct rt_log *log;
};

/* In place of struct rt_past_wait, if there are delays. */
struct packed_wait {
    int64_t from;
    int32_t culprit;
    struct rt_delay_key cause;
};

_Static_assert(sizeof(struct packed_moment) + sizeof(struct packed_more) +
                       RT_BLAME_SHARES * sizeof(struct packed_wait) <=
                   RINGTRACE_MOST_PACKED,
               "it fits");

size_t rt_crossing_pack(int64_t note, void *bytes, void *argument)
{
    const struct rt_reading *reading = argument;
    const struct rt_moment *moment = rt_moment_of(note);
    const struct rt_party *party = &moment->party;
    uint32_t count = rt_party_count_excuses(party);
    *(struct packed_moment *)bytes =
        (struct packed_moment){party->now, party->met, moment->gain_ns, count};
    void *rest = (struct packed_moment *)bytes + 1;
    if (!reading->is_plain) {
        *(struct packed_more *)rest = (struct packed_more){
            rt_path_lend(reading->path, moment->chain), moment->sampled_ns, moment->log};
        rest = (struct packed_more *)rest + 1;
        if (moment->log)
            moment->log->holds++;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct rt_past_wait *wait = &party->history->waits[party->waits - count + i];
        if (reading->delays)
            ((struct packed_wait *)rest)[i] = (struct packed_wait){
                wait->from, wait->culprit, rt_delays_at(reading->delays, wait->cause)->key};
        else
            ((struct rt_past_wait *)rest)[i] = *wait;
    }
    return (size_t)((char *)rest - (char *)bytes) +
           count * (reading->delays ? sizeof(struct packed_wait) : sizeof(struct rt_past_wait));
}

void rt_crossing_unpack(struct ringtrace_call *call, const void *bytes, void *argument)
{
    struct rt_reading *reading = argument;
    const struct packed_moment *packed = bytes;
    const void *rest = packed + 1;
    struct rt_moment *moment = rt_moment_new(reading, call);
    *moment = (struct rt_moment){{call->process, packed->now, .met = packed->met},
                                 .gain_ns = packed->gain_ns};
    if (!reading->is_plain) {
        const struct packed_more *more = rest;
        moment->chain = rt_path_borrow(reading->path, more->chain, call->process->index);
        moment->sampled_ns = more->sampled_ns;
        moment->log = more->log;
        rest = more + 1;
    }
    rt_party_make_history(&moment->party, (uint32_t)packed->count);
    for (size_t i = 0; i < packed->count; i++) {
        const struct packed_wait *waits = rest;
        moment->party.history->waits[i] =
            reading->delays
                ? (struct rt_past_wait){waits[i].from, waits[i].culprit,
                                        rt_delays_number(reading->delays, waits[i].cause)}
                : ((const struct rt_past_wait *)rest)[i];
    }
}

void rt_crossing_hear(struct rt_reading *reading, const void *bytes)
{
    const struct rt_word *word = bytes;
    if (word->kind == RT_WORD_SAMPLES)
        rt_delays_add_samples(reading->delays, rt_delays_number(reading->delays, word->delay),
                              RT_CULPRIT, word->log, word->from_ns, word->to_ns);
    else if (word->kind == RT_WORD_LOG)
        rt_log_release(word->log);
    else
        rt_path_hear(reading->path, &((const struct rt_told_path *)bytes)->word);
}

void rt_crossing_add_samples(struct rt_reading *reading, uint32_t delay,
                             const struct rt_moment *culprit, int64_t from_ns)
{
    const struct rt_party *party = &culprit->party;
    if (reading->by_index[party->process->index]) {
        rt_delays_add_samples(reading->delays, delay, RT_CULPRIT, culprit->log, from_ns,
                              party->now.ns);
        return;
    }
    const struct rt_word word = {RT_WORD_SAMPLES, .log = culprit->log, from_ns, party->now.ns,
                                 rt_delays_at(reading->delays, delay)->key};
    if (reading->is_matching)
        ringtrace_share_tell(reading->share, party->process, &word, sizeof word);
    else
        RT_APPEND(reading->words, reading->word_count, word);
}

/* After the matching, what is not given back lasts until the replay ends. */
void rt_crossing_release_log(struct rt_reading *reading, const struct rt_moment *moment)
{
    const struct ringtrace_process *process = moment->party.process;
    if (reading->by_index[process->index])
        rt_log_release(moment->log);
    else if (reading->is_matching)
        ringtrace_share_tell(reading->share, process,
                             &(struct rt_word){RT_WORD_LOG, .log = moment->log},
                             offsetof(struct rt_word, from_ns));
}

void rt_crossing_tell_path(uint32_t process, const struct rt_path_word *word, void *argument)
{
    const struct rt_reading *reading = argument;
    const struct rt_told_path told = {RT_WORD_PATH, *word};
    if (reading->is_matching)
        ringtrace_share_tell(reading->share, &(struct ringtrace_process){.index = process}, &told,
                             word->kind == RT_PATH_RETURN ? offsetof(struct rt_told_path, word.key)
                                                          : sizeof told);
}
