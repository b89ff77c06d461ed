#include "model/hang/presents.h"

#include "model/core/errands.h"

/* Reading */

struct known_site {
    const struct ringtrace_site *key;
    struct rt_same_site first;
};

struct reading {
    const struct ringtrace_run *run;
    struct rt_presents presents; /* By the process's place in that run, which may be a part. */
    struct worker {
        struct ringtrace_sites *sites;
        struct rt_table known;
    } * workers;
};

static uint64_t likely_site(const struct ringtrace_present *present)
{
    for (uint32_t i = 0; i < present->thread_count; i++) {
        const struct ringtrace_thread *thread = present->threads[i];
        if (!thread->ended && (thread->call || thread->poll_count))
            return (thread->call ? thread->call : thread->polls[0])->subject.site;
    }
    return 0;
}

/* After any failure, the process is left to be looked up for itself. */
static struct rt_same_site find_same_site(const struct ringtrace_run *run, struct worker *worker,
                                          const struct ringtrace_present *present)
{
    const struct rt_same_site none = {0};
    uint64_t own = likely_site(present);
    struct ringtrace_error ignored;
    if (own && !worker->sites && !ringtrace_sites_open(run, &worker->sites, &ignored)) {
        ringtrace_sites_ignore_binaries(worker->sites);
        worker->known = RT_TABLE_OF(struct known_site);
    }
    const struct ringtrace_site *site;
    struct known_site *known;
    if (!own || !worker->sites ||
        ringtrace_sites_find(worker->sites, present->process, own, &site, &ignored) ||
        !(known = rt_table_insert(&worker->known, (const void *)&site)))
        return none;
    if (!known->first.own)
        known->first = (struct rt_same_site){own, own, present->process->index};
    return (struct rt_same_site){own, known->first.site, known->first.process};
}

static bool open_present(size_t place, unsigned worker, void *argument,
                         struct ringtrace_error *error)
{
    const struct reading *reading = argument;
    struct ringtrace_present *present;
    if (ringtrace_present_open(reading->run, ringtrace_run_process(reading->run, place), &present,
                               error))
        return false;
    reading->presents.list[place] = present;
    reading->presents.sites[place] =
        find_same_site(reading->run, &reading->workers[worker], present);
    return true;
}

static void close_present(void *present)
{
    ringtrace_present_close(present);
}

static struct rt_presents presents_new(size_t count)
{
    return (struct rt_presents){rt_new(count, sizeof(void *)),
                                rt_new(count, sizeof(struct rt_same_site))};
}

static bool read_here(const struct rt_trace *trace, size_t count, struct rt_presents *presents)
{
    struct reading reading = {trace->run, *presents = presents_new(count),
                              rt_new(trace->info->threads, sizeof *reading.workers)};
    struct ringtrace_error error;
    enum ringtrace_status status =
        ringtrace_tasks_run(trace->run, NULL, count, open_present, &reading, &error);
    RT_EACH_IN (struct worker, worker, reading.workers, trace->info->threads) {
        ringtrace_sites_close(worker->sites);
        rt_table_close(&worker->known);
    }
    for (size_t i = 0; i < count; i++)
        rt_own((void *)presents->list[i], close_present);
    return rt_trace_check(trace, status, &error);
}

/* From a reader to rank 0. These return where the thing now is. What has been read lies in the
 * message, and has the sender's pointers until they are replaced. */

struct carrying {
    struct rt_message *message;
    const struct ringtrace_run *run;
    const struct ringtrace_process *process;
};

static bool is_read(const struct carrying *carrying)
{
    return !carrying->message->stream;
}

static const struct ringtrace_comm *comm_at(const struct carrying *carrying, uint32_t index)
{
    return rt_must((void *)ringtrace_run_comm(carrying->run, index));
}

static const struct ringtrace_activity *carry_activity(const struct carrying *carrying,
                                                       const struct ringtrace_activity *activity)
{
    struct carried {
        struct ringtrace_activity activity;
        struct ringtrace_membership membership;
        uint32_t comm;
        uint32_t side; /* Which of its groups is the local one. */
    } sent = {0};
    if (!activity)
        return NULL;
    if (!is_read(carrying))
        sent.activity = *activity;
    const struct ringtrace_membership *own = sent.activity.subject.comm;
    if (own)
        sent =
            (struct carried){*activity, *own, own->comm->index, own->local != own->comm->groups[0]};
    struct carried *got = rt_message_carry(carrying->message, &sent, sizeof sent);
    if (!is_read(carrying))
        return activity;
    got->activity.subject.process = carrying->process;
    if (got->activity.subject.comm) {
        const struct ringtrace_comm *comm = comm_at(carrying, got->comm);
        got->membership = (struct ringtrace_membership){
            comm, comm->groups[got->side], comm->groups[!got->side], got->membership.own_rank};
        got->activity.subject.comm = &got->membership;
    }
    return &got->activity;
}

static const struct ringtrace_activity *const *
carry_activities(const struct carrying *carrying, const struct ringtrace_activity *const *sent,
                 uint32_t count)
{
    const struct ringtrace_activity **list =
        rt_message_carry(carrying->message, (const void *)sent, count * sizeof(void *));
    for (uint32_t i = 0; i < count; i++)
        list[i] = carry_activity(carrying, list[i]);
    return list;
}

static const struct ringtrace_thread *carry_thread(const struct carrying *carrying,
                                                   const struct ringtrace_thread *sent)
{
    struct ringtrace_thread *thread = rt_message_carry(carrying->message, sent, sizeof *sent);
    thread->call = carry_activity(carrying, thread->call);
    thread->last_call = carry_activity(carrying, thread->last_call);
    thread->polls = carry_activities(carrying, thread->polls, thread->poll_count);
    return thread;
}

static const struct ringtrace_epochs *carry_epochs(const struct carrying *carrying,
                                                   const struct ringtrace_epochs *sent)
{
    struct ringtrace_epochs *epochs = rt_message_carry(carrying->message, sent, sizeof *sent);
    uint32_t comm = is_read(carrying) ? 0 : epochs->comm->index;
    RT_CARRY(carrying->message, comm);
    epochs->comm = is_read(carrying) ? comm_at(carrying, comm) : epochs->comm;
    return epochs;
}

static const struct ringtrace_present *carry_present(const struct carrying *carrying,
                                                     const struct ringtrace_present *sent)
{
    struct rt_message *message = carrying->message;
    struct ringtrace_present *present = rt_message_carry(message, sent, sizeof *sent);
    present->process = carrying->process;
    rt_carry_text(message, &present->ring_path);
    const struct ringtrace_thread **threads = rt_message_carry(
        message, (const void *)present->threads, present->thread_count * sizeof(void *));
    for (uint32_t i = 0; i < present->thread_count; i++)
        threads[i] = carry_thread(carrying, threads[i]);
    present->threads = threads;
    present->requests = carry_activities(carrying, present->requests, present->request_count);
    const struct ringtrace_epochs **epochs = rt_message_carry(
        message, (const void *)present->epochs, present->epoch_count * sizeof(void *));
    for (uint32_t i = 0; i < present->epoch_count; i++)
        epochs[i] = carry_epochs(carrying, epochs[i]);
    present->epochs = epochs;
    return present;
}

struct heading {
    struct rt_same_site site;
    uint32_t process;
};

bool rt_errand_presents(const struct rt_trace *part, struct rt_message *question,
                        struct rt_message *answer)
{
    (void)question;
    size_t count = 0;
    while (ringtrace_run_process(part->run, count))
        count++;
    struct rt_presents presents;
    if (!read_here(part, count, &presents))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct ringtrace_process *process = presents.list[i]->process;
        rt_message_put(answer, &(struct heading){presents.sites[i], process->index},
                       sizeof(struct heading));
        carry_present(&(struct carrying){answer, part->run, process}, presents.list[i]);
    }
    return true;
}

static bool take_presents(struct rt_message *answer, void *argument)
{
    const struct reading *reading = argument;
    char *bytes = rt_keep(rt_must(malloc(answer->size + 1)));
    struct rt_message kept = {NULL, memcpy(bytes, answer->bytes, answer->size), answer->size};
    while (kept.size) {
        const struct heading *heading = rt_message_get(&kept, sizeof *heading);
        const struct carrying carrying = {&kept, reading->run,
                                          ringtrace_run_process(reading->run, heading->process)};
        reading->presents.sites[heading->process] = heading->site;
        reading->presents.list[heading->process] = carry_present(&carrying, NULL);
    }
    return true;
}

bool rt_presents_read(const struct rt_trace *trace, struct rt_presents *presents)
{
    if (!rt_errand_can_run(trace))
        return read_here(trace, trace->info->processes, presents);
    struct reading reading = {trace->run, *presents = presents_new(trace->info->processes), NULL};
    return rt_errand_run(trace, RT_ERRAND_PRESENTS, NULL, 0, take_presents, &reading);
}

const struct ringtrace_site *rt_presents_site(const struct rt_trace *trace,
                                              const struct rt_presents *presents,
                                              struct rt_sites *sites,
                                              const struct ringtrace_activity *activity)
{
    const struct ringtrace_subject *subject = &activity->subject;
    const struct rt_same_site *same = &presents->sites[subject->process->index];
    return same->own && same->own == subject->site
               ? rt_sites_find(sites, ringtrace_run_process(trace->run, same->process), same->site)
               : rt_sites_find(sites, subject->process, subject->site);
}
