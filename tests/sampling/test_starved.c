/* Time without a core goes where it was spent, on a made-up thread whose ticks are nanoseconds. */
#include "core/recorder.h"
#include "core/scopes.h"
#include "stacks/events.h"
#include "stacks/observe.h"
#include "stacks/starved.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define US INT64_C(1000)
#define PERIOD_NS (20000 * US)
#define RECORDS 1024
#define TID 7
#define CALL 5
#define WORK_STACK 1
#define CALL_STACK 2

static struct memory {
    struct rt_ring ring;
    struct rt_lane lane;
    struct rt_record records[RECORDS];
    struct rt_repeat repeats[RECORDS];
} memory;

static struct simulation {
    struct rt_thread thread;
    struct rt_round round;
    uint64_t now_ns;
    int64_t cpu_ns;
    int64_t due_ns;
    unsigned short random[3];
    int64_t true_ns[2]; /* Starved: outside calls, and inside. */
    int64_t told_ns[2];
    unsigned samples;
    unsigned misplaced; /* Those whose moment is on the other side. */
} made;

__thread struct rt_scope_watch *rt_this_watch;
enum rt_clock_kind rt_clock_in_use;

struct rt_ring *rt_recorder_ring(void)
{
    return &memory.ring;
}

uint16_t rt_scope_of_main_at(uint64_t ticks)
{
    (void)ticks;
    return 0;
}

uint64_t rt_events_ticks(uint64_t monotonic_ns)
{
    return monotonic_ns;
}

struct rt_sample rt_observe_in_call(struct rt_thread *thread, const struct rt_record *call,
                                    uint64_t at_ns)
{
    (void)thread, (void)at_ns;
    return (struct rt_sample){RINGTRACE_STATE_MPI, .call = call->sig.call, .stack = CALL_STACK};
}

void rt_events_add(int32_t thread, struct rt_sample sample, uint64_t at_ns, uint64_t length_ns)
{
    (void)thread;
    assert_int_equal(sample.state, RINGTRACE_STATE_STARVED);
    assert_int_equal(sample.stack, sample.call ? CALL_STACK : WORK_STACK);
    assert_in_range(at_ns, made.round.before_ns, made.round.now_ns);
    made.told_ns[sample.call != 0] += (int64_t)length_ns;
    made.misplaced += rt_call_at(TID, at_ns).sig.call != sample.call;
    made.samples++;
}

static int begin(void **state)
{
    (void)state;
    memory = (struct memory){
        .ring = {.lanes_offset = offsetof(struct memory, lane), .lanes_used = 1, .pid = TID},
        .lane = {.use = RT_LANE_THREAD,
                 .records_offset = offsetof(struct memory, records),
                 .repeats_offset = offsetof(struct memory, repeats),
                 .capacity = RECORDS,
                 .tid = TID}};
    made = (struct simulation){.thread.tid = TID, .round.period_ns = PERIOD_NS};
    made.thread.account.in_work = made.thread.account.running =
        (struct rt_sample){RINGTRACE_STATE_RUNNING, .stack = WORK_STACK};
    return 0;
}

/* It runs and then starves, for about so long, in a record of that kind or outside any. */
static void spend(uint8_t kind, int64_t running_ns, int64_t starved_ns)
{
    struct rt_account *account = &made.thread.account;
    bool inside = kind;
    running_ns = (int64_t)((double)running_ns * (0.5 + erand48(made.random)));
    starved_ns = (int64_t)((double)starved_ns * (0.5 + erand48(made.random)));
    for (made.cpu_ns += running_ns; made.cpu_ns >= PERIOD_NS; made.cpu_ns -= PERIOD_NS) {
        account->running =
            inside ? (struct rt_sample){RINGTRACE_STATE_MPI, .call = CALL, .stack = CALL_STACK}
                   : account->in_work;
        account->running_at_ns = made.now_ns;
        account->placed_ns[inside] += PERIOD_NS;
    }
    uint64_t start_ns = made.now_ns;
    made.now_ns += (uint64_t)(running_ns + starved_ns);
    made.true_ns[inside] += starved_ns;
    made.due_ns += starved_ns;
    if (inside)
        memory.records[memory.lane.head++ % RECORDS] = (struct rt_record){
            .sig = {.kind = kind, .call = CALL}, .start_ticks = start_ns, .end_ticks = made.now_ns};
}

static void end_round(void)
{
    made.round.now_ns = made.now_ns;
    rt_starved_add(&made.thread, &made.round, made.due_ns);
    made.round.before_ns = made.now_ns;
    made.due_ns = 0;
    made.thread.account.placed_ns[false] = made.thread.account.placed_ns[true] = 0;
}

/* Steps of work and a call, in microseconds. Each side must be right to 2% of the whole time. */
static void check(int64_t work, int64_t starved_in_work, int64_t call, int64_t starved_in_call)
{
    for (unsigned round = 0; round < 400; round++) {
        while (made.now_ns - made.round.before_ns < 5 * PERIOD_NS) {
            spend(0, work * US, starved_in_work * US);
            spend(RINGTRACE_CALL, call * US, starved_in_call * US);
        }
        end_round();
    }
    assert_int_equal(made.told_ns[false] + made.told_ns[true],
                     made.true_ns[false] + made.true_ns[true]);
    assert_in_range(llabs(made.told_ns[true] - made.true_ns[true]), 0, made.now_ns / 50);
}

static void test_a_core_that_is_yielded_in_calls_is_not_lost_in_the_work(void **state)
{
    (void)state;
    check(300, 0, 20, 700);
    assert_int_equal(made.misplaced, 0);
    assert_in_range(made.told_ns[true] / made.samples, PERIOD_NS / 2, 2 * PERIOD_NS);
}

static void test_a_core_that_is_lost_in_the_work_is_not_lost_in_calls(void **state)
{
    (void)state;
    check(300, 700, 300, 0);
}

static void test_a_core_that_is_lost_anywhere(void **state)
{
    (void)state;
    check(3000, 3000, 1000, 1000);
}

static void test_one_phase_does_not_pay_for_another(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 1000;
         round++) { /* The samples say "call", and the lane not. */
        made.thread.account.placed_ns[true] = PERIOD_NS;
        spend(0, 0, PERIOD_NS);
        end_round();
    }
    made.told_ns[false] = made.true_ns[false] = 0;
    check(300, 0, 20, 700);
}

static void test_the_latest_sample_stands_in_where_the_lane_cannot_tell(void **state)
{
    (void)state;
    spend(RINGTRACE_POLLS, 4 * PERIOD_NS, PERIOD_NS);
    end_round();
    spend(RINGTRACE_CALL, 4 * PERIOD_NS, PERIOD_NS);
    memory.lane.head--; /* They are polls that have not ended. */
    memory.lane.fold_count = 1;
    end_round();
    memory.lane.fold_count = 0;
    for (unsigned i = 0; i < 10 * RECORDS; i++)
        spend(RINGTRACE_CALL, 10 * US, 10 * US);
    end_round();
    assert_int_equal(made.told_ns[true], made.true_ns[true]);
    assert_int_equal(made.samples, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_a_core_that_is_yielded_in_calls_is_not_lost_in_the_work, begin),
        cmocka_unit_test_setup(test_a_core_that_is_lost_in_the_work_is_not_lost_in_calls, begin),
        cmocka_unit_test_setup(test_a_core_that_is_lost_anywhere, begin),
        cmocka_unit_test_setup(test_one_phase_does_not_pay_for_another, begin),
        cmocka_unit_test_setup(test_the_latest_sample_stands_in_where_the_lane_cannot_tell, begin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
