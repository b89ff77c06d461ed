/* The thread that samples stacks, and its ties to the recorder. */
#include "samplers/sampler.h"
#include "account.h"
#include "core/clock.h"
#include "core/guest.h"
#include "core/recorder.h"
#include "events.h"
#include "formats/stacks.h"
#include "observe.h"
#include "python/frames.h"
#include "samplers/patience.h"
#include "sensors/perf.h"
#include "symbols.h"
#include "unwind/memory.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SECOND_NS UINT64_C(1000000000)
#define LONGEST_ROUND_NS (SECOND_NS / 5)
/* A short run needs every sample. After this long, half as many do, for half the cost. */
#define FULL_RATE_NS (5 * SECOND_NS)
/* Reading symbol tables may take this part of the time. */
#define SYMBOLS_DIVISOR 10000
#define MOST_WAKING 16
/* If this thread is any later, the whole process was stopped. */
#define MOST_DELAY_NS SECOND_NS

/* The choices of the setting `stacks`, and what is left when the first is refused. */
enum way {
    BY_PERF,
    BY_SIGNAL,
    NOT_AT_ALL,
    BLOCKED_ONLY
};

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier) */

static pid_t owner;
static enum way way;
static _Atomic bool running, in_mpi_init, names_asked, stopped;
static _Atomic uint64_t stop_ns; /* When the program asked for it. */
static _Atomic int32_t stop_tid, own_tid;
static struct rt_bell wake, progress;

static void do_without(const char *reason, const char *way_out)
{
    way = BLOCKED_ONLY;
    rt_define_property(RT_KEY_STACKS, "none");
    rt_define_property(RT_KEY_STACKS_MISSING, "%s%s%s", reason, way_out ? ": " : "",
                       way_out ? way_out : "");
}

static void explain(int error, bool is_main)
{
    static bool told;
    char reason[RT_REASON_SIZE];
    rt_perf_explain(error, reason);
    if (way == BY_PERF && is_main && error != ENOMEM && error != EMFILE) {
        do_without(reason, RT_PERF_WAY_OUT);
    } else if (!told) {
        told = true;
        if (way == BY_PERF && error == ENOMEM)
            rt_define_property(RT_KEY_STACKS_MISSING,
                               "some threads went unsampled, since this user's allowance for perf "
                               "(kernel.perf_event_mlock_kb) was used up: %s",
                               RT_PERF_WAY_OUT);
        else
            rt_define_property(RT_KEY_STACKS_MISSING, "some threads went unsampled (%s)",
                               strerror(error));
    }
}

/* All of a user's rings share an allowance, so a thread has one only if it works. Pools that spin
 * at their start and then sleep give theirs back; one that wakes again keeps it. */
static void provide_feed(struct rt_thread *thread, const struct rt_round *round, size_t index)
{
    struct rt_feed *feed = &thread->feed;
    const struct rt_account *account = &thread->account;
    bool is_main = thread->number == 0;
    if (feed->size && !is_main && !thread->was_idle &&
        round->now_ns - account->last_ran_at_ns > 2 * SECOND_NS) {
        thread->was_idle = true;
        rt_feed_close(feed, false);
    }
    bool works = account->last_ran_at_ns == round->now_ns &&
                 account->cpu_ns >= (thread->is_mpis ? round->period_ns : 0);
    if (feed->size && round->next_period_ns != round->period_ns) {
        works = true;
        rt_feed_close(feed, false);
    }
    if (feed->size || way == BLOCKED_ONLY || !(is_main || works) ||
        round->now_ns < thread->next_try_ns)
        return;
    unsigned samples = is_main ? 8 : 4;
    /* Python's frames are not on the stack that perf copies, and must be read at once. */
    bool wakes = index < MOST_WAKING && rt_describe_sees_python() &&
                 (is_main || rt_python_frames(thread->tid, &(struct rt_python_frame){0}, 1));
    int error = way == BY_PERF
                    ? rt_feed_open_perf(feed, thread->tid, round->next_period_ns, samples, wakes)
                    : rt_feed_open_signal(feed, thread->tid, round->next_period_ns, samples);
    if (!error) {
        thread->trail.count = 0;
        thread->trail.feed_head = rt_feed_head(feed);
        rt_account_restart(thread, round);
    } else if (error != ESRCH) {
        thread->next_try_ns = round->now_ns + RT_FEED_RETRY_NS;
        explain(error, is_main);
    }
}

/* The process's clock also counts the threads that came and went between two rounds. */
static void add_unseen_threads(const struct rt_round *round, uint64_t process_ns, uint64_t known_ns)
{
    static uint64_t added_ns;
    static bool has_begun;
    int64_t due_ns = (int64_t)(process_ns - known_ns - added_ns);
    if (has_begun && due_ns < (int64_t)round->period_ns)
        return;
    struct rt_sample sample = {.state = RINGTRACE_STATE_RUNNING,
                               .where = rt_where_at(0, rt_events_ticks(round->now_ns))};
    for (int64_t left_ns = has_begun ? due_ns : 0,
                 most_ns = (int64_t)(round->now_ns - round->before_ns) + 1;
         left_ns > 0; left_ns -= most_ns)
        rt_events_add(RINGTRACE_OTHER_THREADS, sample, round->now_ns,
                      (uint64_t)(left_ns < most_ns ? left_ns : most_ns));
    added_ns += (uint64_t)due_ns;
    has_begun = true;
}

/* Returns how long the feeds can wait for the next. */
static uint64_t sample_threads(struct rt_round *round)
{
    static uint64_t ended_ns;
    uint64_t process_ns = rt_clock_ns(CLOCK_PROCESS_CPUTIME_ID), living_ns = 0;
    uint64_t longest_ns =
        5 * round->period_ns < LONGEST_ROUND_NS ? 5 * round->period_ns : LONGEST_ROUND_NS;
    struct rt_thread *thread;
    for (size_t i = 0; (thread = rt_roster_at(i)); i++) {
        struct rt_account *account = &thread->account;
        if (!thread->tid)
            continue;
        if (!rt_account_settle(thread, round)) {
            ended_ns +=
                account->cpu_before_ns +
                (thread->is_tracers ? account->cpu_ns : account->ran_ns - account->stolen_ns);
            rt_roster_remove(thread);
            continue;
        }
        living_ns += account->cpu_before_ns + account->cpu_ns;
        if (thread->is_tracers || round->is_last)
            continue;
        provide_feed(thread, round, i);
        uint64_t wait_ns = round->period_ns * (thread->feed.size / RT_FEED_SAMPLE_BYTES) / 8 * 5;
        bool is_watched = !thread->feed.size || (!thread->feed.descriptor && thread->number == 0 &&
                                                 rt_describe_sees_python());
        if (is_watched)
            wait_ns = account->is_blocked || thread->is_mpis ? longest_ns : round->period_ns;
        longest_ns = wait_ns < longest_ns ? wait_ns : longest_ns;
    }
    add_unseen_threads(round, process_ns, living_ns + ended_ns);
    return longest_ns;
}

static void name_functions(const struct rt_round *round)
{
    /* Nearly every round of a program's start meets new functions of the same large libraries. */
    static uint64_t due_ns;
    due_ns = due_ns ? due_ns : round->now_ns + SECOND_NS;
    if (!atomic_exchange(&names_asked, false) && !round->is_last && round->now_ns < due_ns)
        return;
    if (!rt_symbols_are_wanted())
        return;
    uint64_t start_ns = rt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    rt_symbols_define();
    due_ns += (rt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * SYMBOLS_DIVISOR;
}

/* Waits for a sample of a Python thread, if there is any such feed, and else for the bell. */
static void wait_for_round(uint32_t rings_seen, const struct rt_round *round, uint64_t wait_ns)
{
    struct pollfd waits[MOST_WAKING];
    struct rt_feed *feeds[MOST_WAKING];
    nfds_t count = 0;
    for (size_t i = 0; i < MOST_WAKING && rt_roster_at(i); i++) {
        feeds[count] = &rt_roster_at(i)->feed;
        waits[count] = (struct pollfd){.fd = feeds[count]->descriptor, .events = POLLIN};
        count += waits[count].fd != 0;
    }
    if (!count) {
        rt_bell_wait(&wake, rings_seen, wait_ns);
        return;
    }
    /* The bell is not heard here, so the wait is short. */
    wait_ns = wait_ns < 3 * round->period_ns / 2 ? wait_ns : 3 * round->period_ns / 2;
    struct timespec timeout = {(time_t)(wait_ns / SECOND_NS), (long)(wait_ns % SECOND_NS)};
    syscall(SYS_ppoll, waits, count, &timeout, NULL, 0L);
    for (nfds_t i = 0; i < count; i++)
        if (waits[i].revents && (waits[i].revents != POLLIN || !rt_feed_has_descriptor(feeds[i])))
            rt_feed_drop_descriptor(feeds[i]);
}

/* Of two threads that wake together, each takes half the time that it would alone. So a long wait
 * ends at a tick of the sensors. A single period does not: it must beat against the program's. */
static uint64_t share_waking(uint64_t now_ns, uint64_t wait_ns, uint64_t period_ns)
{
    uint64_t tick_ns = rt_sampler_tick_before(now_ns + wait_ns);
    return tick_ns > now_ns + period_ns ? tick_ns - now_ns : wait_ns;
}

/* For how long the process was stopped, if this thread should have come here by then. */
static uint64_t stopped_since(uint64_t due_ns)
{
    uint64_t now_ns = rt_clock_ns(CLOCK_MONOTONIC);
    return now_ns > due_ns + MOST_DELAY_NS ? now_ns - due_ns : 0;
}

/* A round is also held up if it needs a library's tables from a slow disk. */
static uint64_t stopped_during(const struct rt_round *round)
{
    static struct rusage usage;
    long faults_before = usage.ru_majflt;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_majflt == faults_before ? stopped_since(round->now_ns) : 0;
}

static void *run(void *unused)
{
    (void)unused;
    own_tid = (int32_t)syscall(SYS_gettid);
    if (rt_filter_leave() == RT_MAY_CLOSE_RANGE)
        rt_thread_leave_descriptors();
    const uint64_t period_ns = SECOND_NS / rt_recorder_number(RT_SET_stack_rate);
    const uint64_t began_ns = rt_events_begin();
    struct rt_round round = {.period_ns = period_ns, .now_ns = began_ns};
    rt_roster_refresh(round.now_ns, round.now_ns);
    if (rt_roster_at(0))
        rt_roster_at(0)->account.stack_top = (uintptr_t)__libc_stack_end;
    bool was_starting = false;
    for (uint64_t watchful_until_ns = round.now_ns + SECOND_NS / 4; rt_recorder_ring();) {
        uint32_t rings_seen = wake.rings;
        round.is_last = stop_ns;
        round.exiting_tid = stop_tid;
        round.saw_pauses = false;
        round.before_ns = round.now_ns;
        round.now_ns = rt_events_begin();
        if (round.is_last && stop_ns > round.before_ns)
            round.now_ns = stop_ns;
        rt_observe_refresh(round.now_ns);
        rt_roster_refresh(round.before_ns, round.now_ns);
        round.next_period_ns = round.now_ns - began_ns < FULL_RATE_NS ? period_ns : 2 * period_ns;
        uint64_t wait_ns = sample_threads(&round);
        if (round.next_period_ns != round.period_ns)
            rt_define_property(RT_KEY_STACKS_PERIOD, "%" PRIu64, round.next_period_ns);
        round.period_ns = round.next_period_ns;
        rt_events_end();
        round.stopped_ns = stopped_during(&round);
        name_functions(&round);
        if (round.is_last)
            break;
        /* MPI_Init pauses all the time, and all of that has one stack. */
        bool is_starting = in_mpi_init;
        if (round.saw_pauses || was_starting)
            watchful_until_ns = round.now_ns + SECOND_NS / 4;
        was_starting = is_starting;
        if (round.now_ns < watchful_until_ns && round.period_ns < wait_ns && !is_starting)
            wait_ns = round.period_ns;
        uint64_t now_ns = rt_clock_ns(CLOCK_MONOTONIC);
        wait_ns = share_waking(now_ns, wait_ns, round.period_ns);
        wait_for_round(rings_seen, &round, wait_ns);
        round.stopped_ns += stopped_since(now_ns + wait_ns);
    }
    stopped = true;
    rt_bell_ring(&progress);
    for (size_t i = 0; rt_roster_at(i); i++)
        rt_feed_close(&rt_roster_at(i)->feed, false);
    return NULL;
}

bool rt_recorder_may_unwind(void)
{
    return rt_filter_leave() >= RT_MAY_READ_ITSELF;
}

/* Why nothing at all can be sampled, or NULL. */
static const char *find_obstacle(void)
{
    char path[64];
    RT_PRINT(path, "/proc/self/task/%ld", syscall(SYS_gettid));
    if (access(path, F_OK) != 0)
        return "/proc does not list this process's threads: mount it in the process's own PID "
               "namespace";
    if (rt_recorder_number(RT_SET_lanes) < 6)
        return "the ring has no lane for them: set `lanes` to 6 or more";
    if (!rt_recorder_may_unwind())
        return RT_READING_FILTERED ": " RT_FILTER_WAY_OUT;
    rt_describe_prepare();
    return rt_observe_open() ? NULL : "there was no memory for them";
}

static void start(void)
{
    way = rt_recorder_number(RT_SET_stacks);
    if (way == NOT_AT_ALL || rt_recorder_number(RT_SET_level) == RT_LEVEL_COUNTS ||
        rt_recorder_number(RT_SET_samplers) == RT_SAMPLERS_OFF)
        return;
    const char *obstacle = find_obstacle();
    if (obstacle) {
        rt_define_property(RT_KEY_STACKS_MISSING, "%s", obstacle);
        return;
    }
    owner = getpid();
    rt_define_property(RT_KEY_STACKS_PERIOD, "%" PRIu64,
                       SECOND_NS / rt_recorder_number(RT_SET_stack_rate));
    rt_define_property(RT_KEY_STACKS, "%s", way == BY_PERF ? "perf" : "signal");
    if (!rt_memory_read((uintptr_t)&owner, &(pid_t){0}, sizeof owner))
        do_without("this system refuses process_vm_readv, by which stacks are read", NULL);
    else if (way == BY_PERF && rt_filter_leave() < RT_MAY_USE_PERF)
        do_without(RT_PERF_FILTERED, RT_PERF_WAY_OUT);
    else if (way == BY_SIGNAL && !rt_feed_claim_signal())
        do_without("the program has its own handler for SIGURG, which stacks=signal needs", NULL);
    running = rt_thread_spawn("ringtrace-stack", run, NULL, NULL) == 0;
    if (!running)
        do_without("no thread could be started to sample them", NULL);
}

static void stop(void)
{
    if (getpid() != owner || !atomic_exchange(&running, false))
        return;
    stop_tid = (int32_t)syscall(SYS_gettid);
    stop_ns = rt_clock_ns(CLOCK_MONOTONIC);
    rt_bell_ring(&wake);
    rt_patience_await(&progress, &stopped, &own_tid);
}

static void notice(enum rt_moment moment)
{
    if (moment == RT_RECORDING_BEGAN) {
        start();
    } else if (!atomic_load_explicit(&running, memory_order_relaxed)) {
        return;
    } else if (moment == RT_REGION_CHANGED) {
        struct rt_thread *thread = rt_roster_own();
        rt_where_changed(thread ? &thread->trail : NULL);
    } else if (moment == RT_MPI_STARTING || moment == RT_MPI_READY) {
        rt_roster_note_mpi(moment == RT_MPI_READY);
        if (atomic_exchange(&in_mpi_init, moment == RT_MPI_STARTING))
            rt_bell_ring(&wake);
    } else if (moment == RT_MPI_ENDING) {
        /* Many programs leave by _exit afterwards. */
        names_asked = true;
        rt_bell_ring(&wake);
    } else if (moment == RT_EXITING) {
        stop();
    }
}

__attribute__((constructor)) static void attach(void)
{
    static struct rt_extension extension = {.notice = notice};
    rt_recorder_extend(&extension);
}
