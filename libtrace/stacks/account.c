#include "account.h"

#include "core/file_io.h"
#include "events.h"
#include "observe.h"
#include "sensors/threads.h"
#include "starved.h"

#define MOST_MOMENTS 16
#define LONGEST_IDLE_NS UINT64_C(1000000000)
/* For how many rounds time in short blocks waits for the thread to be caught in one, and then how
 * old a sighting may be to stand in. */
#define MOST_MISSES 12
#define OLDEST_SIGHTING_NS UINT64_C(1000000000)

struct settling {
    struct rt_thread *thread;
    struct rt_account *account;
    struct rt_round *round;
    uint64_t moments_ns[MOST_MOMENTS]; /* Of the thread's samples: the last before, and the new. */
    unsigned moments;
};

static void add_running(struct rt_thread *thread, struct rt_sample sample, uint64_t at_ns,
                        uint64_t length_ns)
{
    rt_events_add(thread->number, sample, at_ns, length_ns);
    thread->account.ran_ns += length_ns;
    thread->account.placed_ns[sample.call != 0] += length_ns;
}

static void take_sample(const struct rt_feed_sample *taken, void *argument)
{
    struct settling *settling = argument;
    struct rt_account *account = settling->account;
    account->running = rt_observe_sample(settling->thread, taken, settling->round->now_ns);
    account->running_at_ns = taken->monotonic_ns;
    add_running(settling->thread, account->running, taken->monotonic_ns,
                taken->periods * settling->round->period_ns);
    if (settling->moments < MOST_MOMENTS)
        settling->moments_ns[settling->moments++] = taken->monotonic_ns;
}

static int64_t running_due_ns(const struct rt_account *account)
{
    return (int64_t)(account->cpu_ns + account->stolen_ns - account->ran_ns);
}

static void add_unknown_running(struct rt_thread *thread, uint64_t at_ns, int64_t length_ns)
{
    struct rt_record call = rt_call_at(thread->tid, rt_events_ticks(at_ns));
    struct rt_sample sample = {.state = call.sig.kind ? rt_describe_call_state(call.sig.call)
                                                      : RINGTRACE_STATE_RUNNING,
                               .call = call.sig.call,
                               .where = rt_where_at(thread->tid, rt_events_ticks(at_ns))};
    if (length_ns > 0)
        add_running(thread, sample, at_ns, (uint64_t)length_ns);
}

void rt_account_restart(struct rt_thread *thread, const struct rt_round *round)
{
    struct rt_account *account = &thread->account;
    uint64_t cpu_ns;
    if (rt_thread_cpu(thread->tid, RT_CPU_EXACT, &cpu_ns))
        account->cpu_ns = cpu_ns - account->cpu_before_ns;
    add_unknown_running(thread, round->now_ns, running_due_ns(account));
}

/* Whether the thread's reads and writes since the last time can explain a tenth of this much work.
 */
static bool did_io(struct rt_thread *thread, uint64_t kernel_ns)
{
    uint64_t calls, before_ns = thread->account.io_cost_ns;
    struct rt_file_io io;
    if (!rt_file_io_read(thread->tid, &io, &calls))
        return false;
    thread->account.io_cost_ns = (io.read_bytes + io.written_bytes) / 2 + calls * 1000;
    return thread->account.io_cost_ns - before_ns > kernel_ns / 10;
}

static bool did_fault(struct rt_thread *thread)
{
    struct rt_thread_binding binding = {0};
    uint64_t before = thread->account.page_faults;
    rt_thread_binding_read(thread->tid, &binding);
    thread->account.page_faults = binding.page_faults;
    return binding.page_faults - before > 16;
}

/* Where perf may not look at the kernel, it skips the samples that fall there. They belong in the
 * gaps between the others. */
static void add_skipped_samples(struct settling *settling)
{
    struct rt_thread *thread = settling->thread;
    uint64_t period_ns = settling->round->period_ns, now_ns = settling->round->now_ns;
    struct rt_account *account = settling->account;
    int64_t due_ns = running_due_ns(account) - (int64_t)period_ns / 4;
    if (due_ns < (int64_t)period_ns)
        return;
    uint64_t count = (uint64_t)due_ns / period_ns;
    struct rt_kernel_clues clues = {.did_io = did_io(thread, count * period_ns),
                                    .may_search = true};
    clues.did_nothing_else = !clues.did_io && settling->moments == 1 && !did_fault(thread);
    for (unsigned i = 0; i < settling->moments && count; i++) {
        bool is_last = i + 1 == settling->moments;
        uint64_t at_ns = settling->moments_ns[i];
        uint64_t gap_ns = (is_last ? now_ns : settling->moments_ns[i + 1]) - at_ns;
        uint64_t steps = (gap_ns + period_ns / 2) / period_ns;
        uint64_t here = is_last || steps > count ? count : steps - (steps != 0);
        uint64_t step_ns = gap_ns / (here + 1);
        if (is_last) /* What is then still due comes after the last of them. */
            step_ns = gap_ns * (period_ns / 1000) / ((uint64_t)running_due_ns(account) / 1000);
        for (count -= here; here; here--) {
            at_ns += step_ns;
            account->running = rt_observe_kernel(thread, at_ns, clues);
            account->running_at_ns = at_ns;
            add_running(thread, account->running, at_ns, period_ns);
            clues.may_search = false;
        }
    }
}

/* Without a feed, the kernel's coarse clocks still tell its part. */
static void add_unsampled(struct settling *settling)
{
    struct rt_thread *thread = settling->thread;
    struct rt_account *account = settling->account;
    const struct rt_round *round = settling->round;
    int64_t due_ns = running_due_ns(account);
    uint64_t all_ns, user_ns, kernel_before_ns = account->kernel_ns;
    if (due_ns < (int64_t)round->period_ns / 2)
        return;
    if (rt_thread_cpu(thread->tid, RT_CPU_USER, &user_ns) &&
        rt_thread_cpu(thread->tid, RT_CPU_COARSE, &all_ns))
        account->kernel_ns = all_ns - user_ns;
    int64_t kernel_ns =
        account->running.state ? (int64_t)(account->kernel_ns - kernel_before_ns) : 0;
    kernel_ns = kernel_ns < due_ns ? kernel_ns : due_ns;
    account->running = rt_observe_unsampled(thread, round->now_ns);
    account->running_at_ns = round->now_ns;
    if (kernel_ns > 0 && did_io(thread, (uint64_t)kernel_ns))
        add_running(thread,
                    rt_observe_kernel(thread, round->now_ns,
                                      (struct rt_kernel_clues){.did_io = true, .may_search = true}),
                    round->now_ns, (uint64_t)kernel_ns);
    add_running(thread, account->running, round->now_ns, (uint64_t)running_due_ns(account));
}

static void add_off(struct rt_thread *thread, struct rt_sample sample, uint64_t at_ns,
                    int64_t length_ns)
{
    rt_events_add(thread->number, sample, at_ns, (uint64_t)length_ns);
    thread->account.off_ns += (uint64_t)length_ns;
    thread->account.placed_ns[sample.call != 0] += (uint64_t)length_ns;
}

static void save_idle(struct rt_thread *thread, uint64_t at_ns)
{
    rt_events_add(thread->number, thread->account.blocked, at_ns, thread->account.idle_ns);
    thread->account.idle_ns = 0;
}

static void stay_blocked(struct rt_thread *thread, const struct rt_round *round, int64_t off_ns)
{
    struct rt_account *account = &thread->account;
    struct rt_where where = rt_where_at(thread->tid, rt_events_ticks(round->now_ns));
    if (memcmp(&where.context, &account->blocked.where.context, sizeof where.context) != 0 ||
        where.paused != account->blocked.where.paused)
        save_idle(thread, round->before_ns);
    account->blocked.where = where;
    account->blocked_at_ns = round->now_ns;
    account->off_ns += (uint64_t)off_ns;
    account->idle_ns += (uint64_t)off_ns;
    if (thread->number == 0 || account->idle_ns >= LONGEST_IDLE_NS || round->is_last)
        save_idle(thread, round->now_ns);
}

/* For blocked time in which the thread was never caught. Its state is 0 if that can still happen.
 */
static struct rt_sample guess_blocked(struct settling *settling, int64_t length_ns,
                                      bool was_blocked)
{
    struct rt_thread *thread = settling->thread;
    struct rt_account *account = settling->account;
    const struct rt_round *round = settling->round;
    struct rt_sample sample = account->blocked;
    sample.guessed = true;
    if (was_blocked)
        return sample;
    struct rt_sample in_call = rt_observe_call(thread, round->before_ns, round->now_ns);
    if (in_call.state || (++account->misses < MOST_MISSES && !round->is_last))
        return in_call;
    if (sample.state && round->before_ns - account->blocked_at_ns <= OLDEST_SIGHTING_NS)
        return sample;
    bool io = did_io(thread, (uint64_t)length_ns / 10);
    return (struct rt_sample){.state = io ? RINGTRACE_STATE_IO : RINGTRACE_STATE_ASLEEP,
                              .where = rt_where_at(thread->tid, rt_events_ticks(round->now_ns))};
}

/* Accounts for time in which the thread neither ran nor is known to have waited for a core. Returns
 * false if it must have waited all the same: the kernel counts that only once it is over, and not
 * at all when a hypervisor has taken the core. */
static bool add_blocked(struct settling *settling, int64_t length_ns, bool ran, bool was_blocked)
{
    struct rt_thread *thread = settling->thread;
    struct rt_account *account = settling->account;
    struct rt_round *round = settling->round;
    struct rt_sample sample = thread->tid == round->exiting_tid
                                  ? (struct rt_sample){0}
                                  : rt_observe_blocked(thread, round->now_ns);
    if (account->has_ended)
        return true;
    uint64_t switches = account->switches, at_ns = round->now_ns;
    bool knows_switches = rt_thread_voluntary_switches(thread->tid, &switches);
    if (sample.state) {
        account->is_blocked = true;
        account->blocked = sample;
        account->blocked_at_ns = at_ns;
    } else if (!was_blocked && knows_switches && switches == account->switches) {
        return false;
    } else {
        sample = guess_blocked(settling, length_ns, was_blocked);
        /* What is left of a block that has ended comes first in the round. */
        if (was_blocked && round->before_ns + (uint64_t)length_ns < at_ns)
            at_ns = round->before_ns + (uint64_t)length_ns;
    }
    round->saw_pauses |= ran && !thread->is_mpis;
    if (sample.state) {
        account->switches = switches;
        account->misses = 0;
        add_off(thread, sample, at_ns, length_ns);
    }
    return true;
}

/* No function is to blame for that time. Returns its length. */
static int64_t add_stopped(struct rt_thread *thread, const struct rt_round *round, int64_t off_ns)
{
    int64_t length_ns = (int64_t)round->stopped_ns < off_ns ? (int64_t)round->stopped_ns : off_ns;
    struct rt_sample sample = {.state = RINGTRACE_STATE_ASLEEP,
                               .where =
                                   rt_where_at(thread->tid, rt_events_ticks(round->before_ns))};
    save_idle(thread, round->before_ns);
    add_off(thread, sample, round->now_ns, length_ns);
    return length_ns;
}

static void settle_off(struct settling *settling, bool ran)
{
    struct rt_thread *thread = settling->thread;
    struct rt_account *account = settling->account;
    const struct rt_round *round = settling->round;
    int64_t least_ns = round->is_last ? 1000000 : (int64_t)round->period_ns / 2;
    int64_t off_ns = (int64_t)(round->now_ns - account->began_ns - account->cpu_ns -
                               account->stolen_ns - account->off_ns);
    if (round->stopped_ns && off_ns > 0)
        off_ns -= add_stopped(thread, round, off_ns);
    bool was_blocked = account->is_blocked;
    if (was_blocked && !ran) {
        stay_blocked(thread, round, off_ns > 0 ? off_ns : 0);
        return;
    }
    save_idle(thread, round->before_ns);
    account->is_blocked = false;
    if (off_ns < (was_blocked ? 1 : 2) * least_ns)
        return;

    uint64_t waited_ns = rt_thread_waited_ns(thread->tid);
    if (waited_ns > account->waited_ns) {
        account->starved_due_ns += (int64_t)(waited_ns - account->waited_ns);
        account->waited_ns = waited_ns;
    }
    /* Once it has run, any wait that was counted ahead is in the kernel's figure. */
    if (ran && account->starved_due_ns < 0)
        account->starved_due_ns = 0;
    int64_t starved_ns = account->starved_due_ns < off_ns ? account->starved_due_ns : off_ns;
    starved_ns = starved_ns > 0 ? starved_ns : 0;
    if (off_ns - starved_ns >= least_ns &&
        !add_blocked(settling, off_ns - starved_ns, ran, was_blocked))
        starved_ns = off_ns;
    if (starved_ns < least_ns)
        return;
    rt_starved_add(thread, round, starved_ns);
    account->off_ns += (uint64_t)starved_ns;
    account->starved_due_ns -= starved_ns;
}

bool rt_account_settle(struct rt_thread *thread, struct rt_round *round)
{
    struct rt_account *account = &thread->account;
    bool is_recent = account->running_at_ns + 2 * round->period_ns > round->before_ns;
    struct settling settling = {
        thread, account, round, {is_recent ? account->running_at_ns : round->before_ns}, 1};
    uint64_t cpu_ns;
    bool lives = rt_thread_cpu(thread->tid, RT_CPU_EXACT, &cpu_ns) &&
                 cpu_ns >= account->cpu_before_ns + account->cpu_ns;
    bool ran = lives && cpu_ns - account->cpu_before_ns > account->cpu_ns;
    if (ran) {
        account->cpu_ns = cpu_ns - account->cpu_before_ns;
        account->last_ran_at_ns = round->now_ns;
    }
    if (thread->is_tracers || account->has_ended)
        return lives;

    account->placed_ns[false] = account->placed_ns[true] = 0;
    bool overflowed = rt_feed_is_full(&thread->feed);
    rt_feed_read(&thread->feed, round->now_ns, take_sample, &settling);
    if (!lives) {
        save_idle(thread, round->before_ns);
        add_unknown_running(thread, round->before_ns, running_due_ns(account));
        return false;
    }
    if (running_due_ns(account) < -(int64_t)round->period_ns / 4)
        account->stolen_ns -= (uint64_t)running_due_ns(account);
    /* A timer skips no sample: its signal waits while the thread is in the kernel, and then counts
     * for all that time. */
    if (!thread->feed.size)
        add_unsampled(&settling);
    else if (overflowed)
        add_unknown_running(thread, round->now_ns,
                            running_due_ns(account) - (int64_t)round->period_ns);
    else if (!thread->feed.has_timer)
        add_skipped_samples(&settling);
    if (round->is_last)
        add_unknown_running(thread, round->now_ns, running_due_ns(account));
    settle_off(&settling, ran);
    return true;
}
