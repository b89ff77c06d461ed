#include "model/hang/job_state.h"

#include "base/memory.h"
#include "common/settings.h"
#include "model/hang/crash.h"

#include <string.h>

#define SECOND_NS INT64_C(1000000000)
/* What a busy node, or the clocks of two nodes, may add to the time between heartbeats. */
#define HEARTBEAT_SLACK_NS (2 * SECOND_NS)

bool rt_thread_is_polling(const struct ringtrace_present *present,
                          const struct ringtrace_thread *thread)
{
    if (thread->call)
        return ringtrace_call_traits(thread->call->subject.call) & RINGTRACE_CALL_POLLS;
    /* One that has given up, and computes, is silent for much longer than between its polls. */
    for (uint32_t i = 0; i < thread->poll_count; i++) {
        const struct ringtrace_activity *polls = thread->polls[i];
        if (polls->value > 1 &&
            (polls->last_ns == RINGTRACE_UNKNOWN ||
             present->at_ns - polls->last_ns <
                 SECOND_NS + (polls->last_ns - polls->start_ns) / (int64_t)(polls->value / 2)))
            return true;
    }
    return false;
}

static int64_t flush_interval_ns(const struct ringtrace_process *process)
{
    const char *text = ringtrace_process_property(process, "setting.flush_interval");
    uint64_t interval = SECOND_NS;
    char problem[RT_PROBLEM_SIZE];
    return text && rt_setting_parse(&rt_setting_table[RT_SET_flush_interval], text, &interval,
                                    problem)
               ? (int64_t)interval
               : SECOND_NS;
}

static enum rt_health health_of(const struct rt_job_state *job,
                                const struct ringtrace_present *present)
{
    const struct ringtrace_process *process = present->process;
    int64_t patience_ns = flush_interval_ns(process) + HEARTBEAT_SLACK_NS;
    if (process->state == RINGTRACE_PROCESS_DEAD)
        return job->live || job->now_ns - process->end_ns > patience_ns ? RT_DIED : RT_WELL;
    return process->state == RINGTRACE_PROCESS_RUNNING && present->known &&
                   present->at_ns - present->heartbeat_ns > patience_ns
               ? RT_STOPPED
               : RT_WELL;
}

static void add_location(struct rt_job_state *job, struct rt_location location)
{
    const struct ringtrace_thread *thread = location.thread;
    bool is_main = !thread || !thread->tid || thread->tid == location.present->process->pid;
    if (location.state == RT_OUTSIDE && is_main)
        location.frame = rt_stacks_newest(job->stacks, location.present);
    RT_PUSH(job->locations, job->location_count, location);
}

static void find_send(struct rt_location *location)
{
    const struct ringtrace_activity *call = location->activity;
    const char *name = ringtrace_call_name(call->subject.call);
    if (!name || strncmp(name, "MPI_Sendrecv", strlen("MPI_Sendrecv")) != 0)
        return;
    location->send = *call;
    location->send.subject.kind = RINGTRACE_SEND;
    location->send.subject.peer = (int32_t)call->value;
    location->send.subject.tag = (int32_t)(call->value >> 32);
}

static void place_thread(const struct rt_job_state *job, struct rt_location *location)
{
    const struct ringtrace_thread *thread = location->thread;
    int64_t since_ns = thread->since_ns;
    location->activity = thread->call ? thread->call : thread->last_call;
    if (thread->moved_on) {
        location->state = RT_MOVING;
        location->activity = NULL;
        since_ns = location->present->at_ns;
    } else if (rt_thread_is_polling(location->present, thread)) {
        location->state = RT_POLLING;
        location->activity = thread->poll_count ? thread->polls[0] : thread->call;
    } else if (thread->call) {
        location->state = RT_WAITING;
        find_send(location);
    } else {
        location->state = RT_OUTSIDE;
        for (uint32_t i = 0; i < thread->poll_count; i++)
            since_ns = thread->polls[i]->last_ns > since_ns ? thread->polls[i]->last_ns : since_ns;
    }
    int64_t until_ns = location->health == RT_DIED ? job->now_ns : location->present->at_ns;
    if (since_ns != RINGTRACE_UNKNOWN)
        location->still_ns = until_ns - since_ns;
}

static const struct ringtrace_activity *any_call(const struct ringtrace_present *present)
{
    for (uint32_t i = 0; i < present->thread_count; i++)
        if (present->threads[i]->call && !present->threads[i]->ended)
            return present->threads[i]->call;
    return NULL;
}

/* A spawned world numbers its tasks from 0 again, which says nothing of their ranks in the run. */
static int32_t rank_of(const struct rt_job_state *job, const struct ringtrace_present *present)
{
    const struct ringtrace_activity *call = any_call(present);
    const char *task = ringtrace_process_property(present->process, "task");
    long number = task ? strtol(task, NULL, 10) : -1;
    if (present->process->rank >= 0 || !call || number < 0 || number >= RT_MOST_TASKS ||
        !(ringtrace_call_traits(call->subject.call) & RINGTRACE_CALL_STARTS_MPI) ||
        ringtrace_process_property(present->process, "spawned") ||
        ringtrace_run_rank(job->trace->run, (int32_t)number))
        return present->process->rank;
    return (int32_t)number;
}

static void add_process(struct rt_job_state *job, const struct ringtrace_present *present)
{
    const struct ringtrace_process *process = present->process;
    struct rt_location whole = {.present = present,
                                .rank = rank_of(job, present),
                                .state = present->known ? RT_OUTSIDE : RT_UNHEARD,
                                .health = health_of(job, present),
                                .still_ns = RINGTRACE_UNKNOWN};
    /* An error handler, or one for SIGTERM, may exit inside a call. */
    bool ended = process->state == RINGTRACE_PROCESS_FINISHED ||
                 (process->state == RINGTRACE_PROCESS_UNFINALIZED && !any_call(present));
    size_t before = job->location_count;
    for (uint32_t i = 0; !ended && i < present->thread_count; i++) {
        const struct ringtrace_thread *thread = present->threads[i];
        if (thread->ended || !(thread->call || thread->last_call || thread->shared))
            continue;
        struct rt_location location = whole;
        location.thread = thread;
        place_thread(job, &location);
        add_location(job, location);
    }
    if (ended)
        whole.state = process->state == RINGTRACE_PROCESS_FINISHED ? RT_FINISHED : RT_EXITED;
    if (ended || whole.health == RT_DIED)
        whole.still_ns = job->now_ns - process->end_ns;
    if (job->location_count == before)
        add_location(job, whole);
}

bool rt_job_state_open(const struct rt_trace *trace, struct rt_job_state *job)
{
    uint32_t count = trace->info->processes;
    *job = (struct rt_job_state){.trace = trace,
                                 .now_ns = trace->info->duration_ns,
                                 .stacks = rt_own(rt_stacks_open(trace), rt_stacks_close),
                                 .first_locations = rt_new(count + 1, sizeof(size_t))};
    if (!rt_presents_read(trace, &job->presents))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct ringtrace_present *present = job->presents.list[i];
        job->live |= present->process->state == RINGTRACE_PROCESS_RUNNING;
        job->now_ns = RT_LARGER(job->now_ns, present->at_ns);
    }
    for (uint32_t i = 0; i < count; i++) {
        add_process(job, job->presents.list[i]);
        job->first_locations[i + 1] = job->location_count;
    }
    job->crash = rt_crash_find(job);
    return true;
}

const char *rt_location_state(const struct rt_location *location)
{
    static const char *const states[] = {
        [RT_WAITING] = "waiting",   [RT_POLLING] = "polling", [RT_OUTSIDE] = "outside",
        [RT_MOVING] = "moving",     [RT_EXITED] = "exited",   [RT_UNHEARD] = "unknown",
        [RT_FINISHED] = "finished",
    };
    return location->health == RT_CRASHED   ? "crashed"
           : location->health == RT_DIED    ? "dead"
           : location->health == RT_STOPPED ? "stopped"
                                            : states[location->state];
}
