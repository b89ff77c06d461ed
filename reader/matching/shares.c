#include "reader/matching/shares.h"

#include <sched.h>
#include <stdatomic.h>

#define STACK_SIZE (1U << 20)
/* Each share sends a parcel to each in every trade, and keeps a few words on every process. */
#define MOST_THREADS 64
/* With less to do, a thread would mostly wait for the others. */
#define LEAST_EVENTS 200000
/* A swap among readers takes about as long as twice so many events. */
#define EVENTS_PER_SWAP 128
#define FREE_SWAPS 1024
/* Most waits for another thread are over sooner than it takes to sleep and be woken. */
#define LOOKS_BEFORE_SLEEP 200

struct hand {
    struct rt_share share;
    pthread_t thread;
    bool done;
    struct ringtrace_error error;
};

struct rt_crew {
    bool (*work)(struct ringtrace_share *share, void *argument, struct ringtrace_error *error);
    void *argument;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t count;
    uint32_t arrived;
    _Atomic uint64_t meetings;
    bool parted; /* One has left, so there are no more meetings. */
    /* By the meeting's parity, the receiver and the sender: so one may write the next while others
     * still read the last. */
    struct ringtrace_parcel *mail;
};

static bool meet(struct rt_crew *crew, uint64_t meeting)
{
    pthread_mutex_lock(&crew->lock);
    if (++crew->arrived == crew->count) {
        crew->arrived = 0;
        crew->meetings++;
        pthread_cond_broadcast(&crew->changed);
    }
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < LOOKS_BEFORE_SLEEP; i++) {
        if (crew->meetings != meeting)
            return true;
        sched_yield();
    }
    pthread_mutex_lock(&crew->lock);
    while (crew->meetings == meeting && !crew->parted)
        pthread_cond_wait(&crew->changed, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return crew->meetings != meeting;
}

bool rt_share_swap(struct rt_share *share, struct rt_buffer *outboxes,
                   struct ringtrace_parcel *parcels, struct ringtrace_error *error)
{
    struct rt_crew *crew = share->crew;
    /* Another reader gets a copy, and another thread the memory itself. */
    bool copies = !crew && share->view.count > 1;
    for (uint32_t i = 0; i < share->view.count; i++) {
        parcels[i] = (struct ringtrace_parcel){outboxes[i].data, outboxes[i].size};
        outboxes[i] = copies ? (struct rt_buffer){outboxes[i].data, 0, outboxes[i].capacity}
                             : (struct rt_buffer){0};
    }
    if (!crew)
        return !copies || ringtrace_parallel_swap(share->run, parcels, error) == RINGTRACE_OK;
    size_t count = crew->count, own = share->view.number;
    uint64_t meeting = crew->meetings;
    struct ringtrace_parcel *mail = crew->mail + meeting % 2 * count * count;
    for (size_t i = 0; i < count; i++) {
        free(mail[i * count + own].bytes); /* From a meeting that failed. */
        mail[i * count + own] = parcels[i];
        parcels[i] = (struct ringtrace_parcel){0};
    }
    if (!meet(crew, meeting))
        return RT_FAIL(error, RINGTRACE_ERROR_STOPPED, "another thread has stopped");
    memcpy(parcels, mail + own * count, count * sizeof *mail);
    memset(mail + own * count, 0, count * sizeof *mail);
    return true;
}

enum ringtrace_status
ringtrace_share_gather(struct ringtrace_share *share, const void *bytes, size_t size,
                       void (*visit)(const void *bytes, size_t size, void *argument),
                       void *argument, struct ringtrace_error *error)
{
    struct rt_buffer *outboxes = calloc(share->count, sizeof *outboxes);
    struct ringtrace_parcel *parcels = calloc(share->count, sizeof *parcels);
    bool done = outboxes && parcels;
    for (uint32_t i = 0; done && size && i < share->count; i++)
        done = rt_buffer_append(&outboxes[i], bytes, size);
    done = done ? rt_share_swap((struct rt_share *)share, outboxes, parcels, error)
                : rt_fail_memory(error);
    for (uint32_t i = 0; outboxes && parcels && i < share->count; i++) {
        if (done)
            visit(parcels[i].bytes, parcels[i].size, argument);
        free(parcels[i].bytes);
        free(outboxes[i].data);
    }
    free(outboxes);
    free(parcels);
    return done ? RINGTRACE_OK : error->status;
}

bool rt_share_pays(const struct rt_share *share, uint64_t swaps, uint64_t events,
                   struct ringtrace_error *error)
{
    return share->view.count == 1 || swaps <= FREE_SWAPS + events / EVENTS_PER_SWAP ||
           RT_FAIL(error, RINGTRACE_ERROR_NOT_FOUND,
                   "this is quicker with all processes in one share");
}

static void *do_share(void *argument)
{
    struct hand *hand = argument;
    struct rt_crew *crew = hand->share.crew;
    /* The lock is held until it is known how many threads there are. */
    pthread_mutex_lock(&crew->lock);
    pthread_mutex_unlock(&crew->lock);
    hand->done = crew->work(&hand->share.view, crew->argument, &hand->error);
    pthread_mutex_lock(&crew->lock);
    crew->parted = true;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static uint64_t events_of(const struct ringtrace_run *run, size_t index)
{
    const struct rt_process *process = rt_process_of(ringtrace_run_process(run, index));
    return 1 + RT_MIN(process->kept_events - process->tallied_events, UINT32_MAX);
}

/* Neighbouring ranks talk the most, so each share gets a run of them, with a like part of the
 * events. */
static void deal(const struct ringtrace_run *run, struct hand *hands, uint32_t count,
                 uint64_t events)
{
    size_t at = 0, processes = RT_COUNT(run->processes, struct rt_process *);
    uint64_t dealt = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t first = at, last = processes - (count - 1 - i);
        while (at < last && (at == first || i + 1 == count ||
                             dealt + events_of(run, at) / 2 < events / count * (i + 1)))
            dealt += events_of(run, at++);
        hands[i].share.view = (struct ringtrace_share){i, count, first, at};
    }
}

/* Where threads are limited, fewer do it all. */
static void start_hands(const struct ringtrace_run *run, struct rt_crew *crew, struct hand *hands,
                        uint32_t wanted, uint64_t events)
{
    for (uint32_t i = 0; i < wanted; i++)
        hands[i].share = (struct rt_share){.run = run, .crew = crew};
    pthread_attr_t attributes;
    pthread_mutex_lock(&crew->lock);
    crew->count = 1;
    if (!pthread_attr_init(&attributes)) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        while (crew->count < wanted && !pthread_create(&hands[crew->count].thread, &attributes,
                                                       do_share, &hands[crew->count]))
            crew->count++;
        pthread_attr_destroy(&attributes);
    }
    deal(run, hands, crew->count, events);
    pthread_mutex_unlock(&crew->lock);
}

static bool run_crew(const struct ringtrace_run *run, struct rt_crew *crew, uint32_t wanted,
                     uint64_t events, struct ringtrace_error *error)
{
    struct hand *hands = calloc(wanted, sizeof *hands);
    size_t parcels = 2 * (size_t)wanted * wanted;
    crew->mail = hands ? calloc(parcels, sizeof *crew->mail) : NULL;
    if (!crew->mail) {
        free(hands);
        return rt_fail_memory(error);
    }
    start_hands(run, crew, hands, wanted, events);
    do_share(hands);
    bool done = true;
    for (uint32_t i = 0; i < crew->count; i++) {
        if (i)
            pthread_join(hands[i].thread, NULL);
        /* Those that were stopped do not know why. */
        if (!hands[i].done && (done || error->status == RINGTRACE_ERROR_STOPPED))
            *error = hands[i].error;
        done &= hands[i].done;
    }
    for (size_t i = 0; i < parcels; i++)
        free(crew->mail[i].bytes);
    free(crew->mail);
    free(hands);
    return done;
}

enum ringtrace_status ringtrace_shares_run(const struct ringtrace_run *run, uint32_t most,
                                           bool (*work)(struct ringtrace_share *share,
                                                        void *argument,
                                                        struct ringtrace_error *error),
                                           void *argument, struct ringtrace_error *error)
{
    size_t processes = RT_COUNT(run->processes, struct rt_process *);
    uint64_t events = 0;
    for (size_t i = 0; i < processes; i++)
        events += events_of(run, i);
    /* A caller who names a number of threads gets them. */
    uint64_t wanted = run->options.threads && most
                          ? run->info.threads
                          : RT_MIN(RT_MIN(run->info.threads, most), events / LEAST_EVENTS);
    wanted = RT_MIN(RT_MIN(wanted, processes), MOST_THREADS);
    /* A leader fetches one block at a time, so threads would gain nothing. */
    if (run->peers || run->remote || wanted < 2) {
        struct ringtrace_place place = ringtrace_parallel_place(run);
        struct rt_share share = {{place.reader, place.readers, 0, processes}, .run = run};
        return work(&share.view, argument, error) ? RINGTRACE_OK : error->status;
    }
    struct rt_crew crew = {work, argument, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_cond_init(&crew.changed, NULL);
    bool done = run_crew(run, &crew, (uint32_t)wanted, events, error);
    pthread_cond_destroy(&crew.changed);
    return done ? RINGTRACE_OK : error->status;
}
