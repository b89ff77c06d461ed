/* What the reader's tests share. Each test runs in an empty folder of its own, where the trace is
 * "T" and rings are kept in "rings". */
#ifndef RT_FIXTURE_H
#define RT_FIXTURE_H

#include "formats/calls/calls.h"
#include "synth/synth.h"

#include <ringtrace/reader.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* After the headers that it needs. */
#include <cmocka.h>

int fixture_enter(void **state);
int fixture_leave(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, fixture_enter, fixture_leave)

/* A builder for one rank of the trace "T"; more options may follow the size. */
#define RANK(number, ...) \
    rt_synth_open(&(struct rt_synth_options){.trace = "T", .rank = (number), .size = __VA_ARGS__})

#define FILTER(...) \
    (&(struct ringtrace_filter){.size = sizeof(struct ringtrace_filter), __VA_ARGS__})

struct rt_record send_record(int32_t peer, uint64_t bytes, uint64_t start_ns, uint64_t end_ns);

/* Sends of 8 bytes to rank 0: number i starts at 100 * i and takes 10 ns. */
void add_sends(struct rt_synth *synth, unsigned lane, unsigned from, unsigned to);

struct ringtrace_run *open_run(const char *path);

/* Checks that opening fails with this status, and with these words in the message. */
void expect_refusal(const char *path, enum ringtrace_status status, const char *words);

/* Checks that the run has a problem of this kind with these words in its message. */
void expect_problem(const struct ringtrace_run *run, enum ringtrace_problem_kind kind,
                    const char *words);
size_t count_problems(const struct ringtrace_run *run);

struct sums {
    uint64_t count;
    uint64_t bytes;
    int64_t time_ns;
};

struct sums sum_totals(const struct ringtrace_run *run, const struct ringtrace_filter *filter);

/* Also checks the order. */
struct sums sum_events(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                       enum ringtrace_order order);

/* Checks that totals and events, in both orders, all come to these sums. */
void expect_sums(const struct ringtrace_run *run, const struct ringtrace_filter *filter,
                 uint64_t count, uint64_t bytes, int64_t time_ns);

/* Free `data` when done. */
struct rt_buffer read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t size);
void append_file(const char *path, const void *bytes, size_t size);

/* Where the file's `nth` block of this kind begins, counting from 0. */
size_t find_block(const struct rt_buffer *file, enum rt_block_kind kind, unsigned nth);

uint64_t next_random(uint64_t *seed);

#endif
