/* The sampler thread, and its ties to the recorder. */
#include "sampler.h"

#include "binding.h"
#include "core/clock.h"
#include "core/guest.h"
#include "core/recorder.h"
#include "duties.h"
#include "election.h"
#include "file_io.h"
#include "ledger.h"
#include "metering.h"
#include "patience.h"
#include "process.h"
#include "sensors/kept.h"
#include "series.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THOROUGH_EVERY_NS UINT64_C(1000000000)
/* Looking at every thread may take this part of the time. */
#define SCAN_DIVISOR 10000

static pid_t owner;
static _Atomic int32_t own_tid;
static _Atomic bool running;
static struct rt_bell wake, progress;
static _Atomic bool ready, stop_asked, stopped;
static _Atomic uint64_t tick_ns; /* One of the ticks. */

uint64_t rt_sampler_tick_before(uint64_t ns)
{
    uint64_t known_ns = tick_ns, interval_ns = rt_recorder_number(RT_SET_sample_interval);
    return known_ns && known_ns <= ns ? ns - (ns - known_ns) % interval_ns : 0;
}

static void report(_Atomic bool *done)
{
    *done = true;
    rt_bell_ring(&progress);
}

static void stop(void)
{
    if (getpid() != owner || !atomic_exchange(&running, false))
        return;
    stop_asked = true;
    rt_bell_ring(&wake);
    rt_patience_await(&progress, &stopped, &own_tid);
    rt_series_stop_plotting();
}

static void report_ready(void)
{
    report(&ready);
}

/* NVML's own exit handlers were registered before this one, so they run after it. */
static void stop_before_nvml(void)
{
    atexit(stop);
}

static void take_samples(bool last)
{
    static uint64_t thorough_due_ns, scan_due_ns;
    static bool overflow_told;
    uint64_t now_ns = rt_clock_ns(CLOCK_MONOTONIC);
    bool thorough = last || now_ns >= thorough_due_ns;
    if (thorough)
        thorough_due_ns = now_ns + THOROUGH_EVERY_NS;

    rt_process_sampler_tick(thorough);
    if (thorough)
        rt_file_io_sample();
    if (last || now_ns >= scan_due_ns) {
        uint64_t start_ns = rt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        rt_binding_scan();
        scan_due_ns = now_ns + (rt_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * SCAN_DIVISOR;
    }
    if (!last || rt_election_error())
        rt_duties_update(report_ready, stop_before_nvml);
    rt_duties_tick(thorough);
    rt_ledger_lock();
    bool overflowed = rt_ledger_overflowed();
    rt_ledger_unlock();
    if (overflowed && !overflow_told)
        rt_define_property(RT_KEY_REGIONS_PROBLEM, "only a process's first %d regions are sampled",
                           RT_LEDGER_MAX_REGIONS);
    overflow_told = overflowed;
}

static void *run(void *unused)
{
    (void)unused;
    own_tid = (int32_t)syscall(SYS_gettid);
    rt_duties_update(report_ready, stop_before_nvml);
    uint64_t interval_ns = rt_recorder_number(RT_SET_sample_interval);
    uint64_t due_ns = rt_clock_ns(CLOCK_MONOTONIC) + interval_ns;
    while (rt_recorder_ring()) {
        uint32_t seen = wake.rings;
        uint64_t now_ns = rt_clock_ns(CLOCK_MONOTONIC);
        if (stop_asked) {
            take_samples(true);
            report(&stopped);
            return NULL;
        }
        if (now_ns < due_ns) {
            tick_ns = due_ns;
            rt_bell_wait(&wake, seen, due_ns - now_ns);
            continue;
        }
        take_samples(false);
        /* Missed samples are not made up for. */
        due_ns = (now_ns - due_ns < interval_ns / 2 ? due_ns : now_ns) + interval_ns;
    }
    rt_metering_stop();
    rt_election_leave(true);
    report(&stopped);
    return NULL;
}

static void start(void)
{
    uint64_t scope = rt_recorder_number(RT_SET_samplers);
    if (scope == RT_SAMPLERS_OFF)
        return;
    owner = getpid();
    rt_sysroot();
    rt_location_note();
    rt_environment_define();
    rt_process_sampler_start();
    bool elected = rt_duties_open(scope == RT_SAMPLERS_ALL);
    rt_file_io_sampler_start();
    if (rt_thread_spawn("ringtrace-sense", run, NULL, NULL) != 0) {
        rt_election_leave(true);
        return;
    }
    running = true;
    if (elected)
        rt_bell_await(&progress, &ready, RT_PATIENCE_NS);
}

static void cross_boundary(void)
{
    rt_binding_note_thread();
    enum rt_move move = rt_labels_compare();
    if (move == RT_MOVE_NONE)
        return;
    rt_process_sampler_boundary();
    rt_labels_follow();
    rt_metering_boundary(move);
}

/* Region 0 lies between MPI_Init and MPI_Finalize. Until the first, the process may be serial. */
static void begin_region_0(void)
{
    rt_process_sampler_boundary();
    rt_metering_boundary(RT_MOVE_NUMBERED);
    rt_ledger_lock();
    rt_ledger_restart(0);
    rt_ledger_unlock();
}

static void end_region_0(void)
{
    rt_process_sampler_boundary();
    rt_labels_end_region_0();
    rt_metering_boundary(RT_MOVE_NUMBERED);
}

static void follow(enum rt_moment moment)
{
    if (moment == RT_EXITING) {
        stop();
        rt_election_leave(false);
    } else if (!atomic_load_explicit(&running, memory_order_relaxed)) {
        return;
    } else if (moment == RT_REGION_CHANGED) {
        cross_boundary();
    } else if (moment == RT_MPI_READY) {
        begin_region_0();
    } else if (moment == RT_MPI_ENDING) {
        end_region_0();
        /* Programs also choose their GPU by setting these, once they know their rank. */
        rt_environment_define();
        rt_binding_note_thread();
    } else if (moment == RT_MPI_ENDED) {
        rt_file_io_sample(); /* The program may leave through _exit. */
    }
}

static void notice(enum rt_moment moment)
{
    uint64_t read_before = rt_kept_bytes_read;
    if (moment == RT_RECORDING_BEGAN) {
        start();
    } else {
        follow(moment);
        rt_file_io_leave_out(rt_kept_bytes_read - read_before);
    }
}

static bool capture_samples(struct rt_buffer *out)
{
    rt_ledger_lock();
    bool made = rt_ledger_capture(out);
    if (made)
        rt_metering_bequeath();
    rt_ledger_unlock();
    return made;
}

__attribute__((constructor)) static void attach(void)
{
    static struct rt_extension samples = {
        .capture = capture_samples, .snapshot = RT_SNAPSHOT_SAMPLES, .notice = notice};
    static struct rt_extension binding = {.capture = rt_binding_capture,
                                          .snapshot = RT_SNAPSHOT_BINDING};
    rt_recorder_extend(&samples);
    rt_recorder_extend(&binding);
}

/* A recording that has given up announces no exit. */
__attribute__((destructor)) static void detach(void)
{
    RT_KEEP_ERRNO;
    if (getpid() == owner && !rt_recorder_ring())
        rt_election_leave(true);
}
