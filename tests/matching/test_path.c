/* The critical path in shares, whose words arrive late, against the same path in one share. */
#include "model/waits/links.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

/* It needs those before it. */
#include <cmocka.h>

#define PROCESSES 12
#define STEPS 30000
#define STEPS_PER_TRADE 40

struct mail {
    uint32_t process;
    struct rt_path_word word;
};

struct crew {
    uint32_t shares;
    struct rt_samples *samples[PROCESSES];
    struct rt_path *paths[PROCESSES];
    uint32_t chains[PROCESSES];
    struct mail *mail;
    size_t mail_count;
};

static uint32_t share_of(const struct crew *crew, uint32_t process)
{
    return process * crew->shares / PROCESSES;
}

static void tell(uint32_t process, const struct rt_path_word *word, void *argument)
{
    struct crew *crew = argument;
    RT_APPEND(crew->mail, crew->mail_count, (struct mail){process, *word});
}

static void trade(struct crew *crew)
{
    struct mail *mail = crew->mail;
    size_t count = crew->mail_count;
    crew->mail = NULL;
    crew->mail_count = 0;
    RT_EACH_IN(const struct mail, each, mail, count)
    rt_path_hear(crew->paths[share_of(crew, each->process)], &each->word);
    free(mail);
}

static void wait_for(struct crew *crew, uint32_t waiter, const struct ringtrace_call *call)
{
    uint32_t late = call->process->index, chain = crew->chains[late];
    struct rt_path *own = crew->paths[share_of(crew, waiter)];
    struct rt_path *other = crew->paths[share_of(crew, late)];
    if (own == other)
        rt_path_hold(own, chain);
    else
        chain = rt_path_borrow(own, rt_path_lend(other, chain), late);
    rt_path_switch(own, &crew->chains[waiter], chain, call);
    rt_path_release(own, chain);
}

/* Each process waits for the one `stride` before it, or for any if that is 0. */
static uint32_t play(struct crew *crew, uint32_t stride, int64_t steps)
{
    static struct ringtrace_process processes[PROCESSES];
    for (uint32_t i = 0; i < PROCESSES; i++)
        processes[i].index = i;
    unsigned short seed[3] = {1, 2, 3};
    uint32_t late = 0;
    for (int64_t step = 1; step <= steps; step++) {
        uint32_t waiter = (late + (stride ? stride : (uint32_t)nrand48(seed))) % PROCESSES;
        const struct ringtrace_call call = {&processes[waiter], step * 100 - 10,
                                            .call = (uint16_t)(1 + nrand48(seed) % 5)};
        wait_for(crew, waiter, &(struct ringtrace_call){&processes[late], .start_ns = step * 100});
        rt_path_call(crew->paths[share_of(crew, waiter)], &crew->chains[waiter], &call,
                     step * 100 + nrand48(seed) % 50);
        late = waiter;
        if (step % STEPS_PER_TRADE == 1)
            trade(crew);
    }
    return late;
}

/* Adds up the path by process and call, and returns how many links there was room for. */
static size_t follow(uint32_t shares, uint32_t stride, int64_t steps,
                     int64_t times_ns[PROCESSES][6])
{
    RT_SCOPE;
    static const uint32_t indexes[PROCESSES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    const struct rt_trace trace = {.info = &(struct ringtrace_run_info){.processes = PROCESSES}};
    struct crew crew = {.shares = shares};
    for (uint32_t i = 0, each = PROCESSES / shares; i < shares; i++)
        crew.paths[i] =
            rt_path_open(crew.samples[i] = rt_samples_open(&trace, NULL),
                         (struct rt_path_options){0, INT64_MAX, false, i,
                                                  &indexes[(size_t)i * each], each, tell, &crew});
    uint32_t last = play(&crew, stride, steps);
    struct rt_samples *samples = rt_samples_open(&trace, NULL);
    struct rt_path_pieces pieces = {0};
    size_t links = 0;
    for (uint32_t i = 0; i < shares; i++) {
        struct rt_message message;
        rt_message_begin(&message);
        rt_samples_put(crew.samples[i], &message, false);
        rt_path_put(crew.paths[i], i == share_of(&crew, last) ? crew.chains[last] : 0, &message);
        rt_message_end(&message);
        rt_keep(message.bytes);
        rt_path_get(&pieces, &message, rt_samples_get(samples, &message), PROCESSES);
        links += crew.paths[i]->count;
        rt_path_close(crew.paths[i]);
        rt_samples_close(crew.samples[i]);
    }
    struct rt_table sums = rt_path_sum(&pieces, samples);
    RT_EACH_ENTRY(const struct rt_path_time, time, &sums)
    times_ns[time->key.process][rt_samples_activity(samples, time->key.activity)->key.call] +=
        time->time_ns;
    rt_table_close(&sums);
    rt_path_pieces_close(&pieces);
    rt_samples_close(samples);
    free(crew.mail);
    return links;
}

static void a_longer_path_through_shares_takes_no_more_memory(void **state)
{
    (void)state;
    static const uint32_t strides[] = {0, 1, 5, PROCESSES - 1}, counts[] = {2, 3, PROCESSES};
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        int64_t alone_ns[PROCESSES][6] = {0};
        follow(1, strides[i], STEPS, alone_ns);
        assert_true(alone_ns[PROCESSES - 1][5] > 0);
        for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
            int64_t times_ns[PROCESSES][6] = {0};
            size_t links = follow(counts[k], strides[i], STEPS, times_ns);
            assert_memory_equal(times_ns, alone_ns, sizeof alone_ns);
            assert_in_range(follow(counts[k], strides[i], (int64_t)3 * STEPS, times_ns), 1,
                            links * 3 / 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_longer_path_through_shares_takes_no_more_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
