/* A process's newest status, in the reader's public terms. */
#include "formats/calls/calls.h"
#include "formats/definitions.h"
#include "formats/epochs.h"
#include "formats/stillness.h"
#include "reader/decode/decoding.h"
#include "reader/decode/numbering.h"
#include "reader/open/open.h"
#include "reader/store/coalesce.h"

#include <ringtrace/live.h>
#include <stdlib.h>
#include <string.h>

struct present {
    struct ringtrace_present view; /* First, so that a pointer to it leads back here. */
    const struct ringtrace_run *run;
    const struct rt_process *process;
    struct ringtrace_thread *threads;
    const struct ringtrace_thread **thread_pointers;
    /* Thread by thread its call and its polls, and then the requests. */
    struct ringtrace_activity *activities;
    const struct ringtrace_activity **activity_pointers;
    size_t activity_count;
    struct ringtrace_epochs *epochs; /* Followed by the pointers to them. */
};

static int64_t time_of(const struct present *present, uint64_t ticks)
{
    return ticks ? rt_clock_time(present->process->clock, ticks) : RINGTRACE_UNKNOWN;
}

/* At the level `trace`, the other members may know such a communicator by its own id. A call on it
 * would seem to wait for ranks that are in the same call. */
static bool is_shared_unilaterally(const struct rt_process *process,
                                   const struct ringtrace_membership *membership)
{
    return membership && process->level == RINGTRACE_LEVEL_TRACE &&
           strstr(membership->comm->name, RT_SHARED_COMM_NAME);
}

static struct ringtrace_activity *add_activity(struct present *present,
                                               const struct rt_record *record, int32_t thread)
{
    static const struct rt_selection everything;
    struct ringtrace_activity *activity = &present->activities[present->activity_count];
    struct rt_signature sig = record->sig;
    rt_signature_renumber(rt_rare(present->process)->numbering, &sig);
    present->activity_pointers[present->activity_count++] = activity;
    *activity = (struct ringtrace_activity){
        .subject = rt_row_make(present->run, &everything, present->process, &sig).subject,
        .start_ns = time_of(present, record->start_ticks),
        .last_ns = time_of(present, record->start_ticks),
        .bytes = record->sig.bytes,
        .value = record->sig.flags & RT_HAS_VALUE ? record->value : 0,
        .thread = thread,
    };
    if (sig.call >= RT_MPI_Sendrecv && sig.call <= RT_MPI_Sendrecv_replace_c)
        activity->value = activity->value >> 32 << 32 |
                          (uint32_t)rt_numbering_rank(rt_rare(present->process)->numbering,
                                                      (int32_t)activity->value);
    if (is_shared_unilaterally(present->process, activity->subject.comm))
        activity->subject.comm = NULL;
    return activity;
}

static void add_polls(struct present *present, struct ringtrace_thread *thread,
                      const struct rt_fold *folds, uint64_t *mpi_ticks)
{
    thread->polls = present->activity_pointers + present->activity_count;
    for (const struct rt_fold *fold = folds; fold < folds + thread->poll_count; fold++) {
        struct ringtrace_activity *polls =
            add_activity(present, &fold->first, (int32_t)thread->index);
        polls->last_ns = time_of(present, fold->last_end_ticks);
        polls->value = fold->count;
        present->view.calls += fold->count;
        present->view.at_ns = RT_MAX(present->view.at_ns, polls->last_ns);
        *mpi_ticks += fold->ticks;
    }
}

static void add_thread(struct present *present, const struct rt_lane_status *lane,
                       const struct rt_fold *folds, uint64_t *mpi_ticks)
{
    uint32_t index = present->view.thread_count++;
    struct ringtrace_thread *thread = &present->threads[index];
    present->thread_pointers[index] = thread;
    const struct rt_record *current = &lane->current;
    *thread = (struct ringtrace_thread){
        .index = index,
        .tid = lane->tid,
        .ended = lane->use == RT_LANE_FREE,
        .shared = lane->use == RT_LANE_SHARED,
        .poll_count = lane->fold_count,
        .since_ns = time_of(present, RT_MAX(current->start_ticks, current->end_ticks)),
        .scope = current->sig.scope,
        .events = lane->head,
        .dropped = lane->dropped,
        .stalls = lane->stalls,
        .stall_ns = rt_clock_duration(present->process->clock, lane->stall_ticks),
    };
    present->view.at_ns = RT_MAX(present->view.at_ns, thread->since_ns);
    if (current->sig.kind)
        thread->call = add_activity(present, current, (int32_t)index);
    else if (current->sig.call)
        thread->last_call = add_activity(present, current, (int32_t)index);
    else if (rt_kind_has((unsigned)current->sig.tag, RT_STACK_SAMPLE)) {
        present->view.stack = current->sig.comm;
        present->view.stack_state = (uint8_t)current->sig.tag;
    }

    add_polls(present, thread, folds, mpi_ticks);
    bool polling = !thread->call || ringtrace_call_traits(current->sig.call) & RINGTRACE_CALL_POLLS;
    if (thread->poll_count && polling)
        thread->since_ns = time_of(present, folds->first.start_ticks);
}

static int compare_starts(const void *left, const void *right)
{
    const struct ringtrace_activity *a = *(const struct ringtrace_activity *const *)left;
    const struct ringtrace_activity *b = *(const struct ringtrace_activity *const *)right;
    return a->start_ns != b->start_ns ? RT_COMPARE(a->start_ns, b->start_ns) : RT_COMPARE(a, b);
}

static void add_requests(struct present *present, const struct rt_status_view *view)
{
    const struct ringtrace_activity **first = present->activity_pointers + present->activity_count;
    uint32_t count = view->status->request_count;
    for (const struct rt_record *slot = view->requests; slot < view->requests + count; slot++) {
        uint16_t lane = (uint16_t)slot->end_ticks;
        bool awaited = lane && lane <= view->status->lane_count;
        add_activity(present, slot, awaited ? lane - 1 : RINGTRACE_NONE)->awaited_in =
            (uint16_t)(slot->end_ticks >> 16);
    }
    qsort((void *)first, count, sizeof *first, compare_starts);
    present->view.requests = first;
    present->view.request_count = count;
}

/* A state file is up to a flush interval older than the events beside it. */
static void mark_moved_on(struct present *present)
{
    RT_EACH (const struct rt_block, block, *rt_index_outline(present->process)) {
        if (block->lane >= present->view.thread_count)
            continue;
        struct ringtrace_thread *thread = &present->threads[block->lane];
        thread->moved_on |= block->first + block->count > thread->events + thread->poll_count;
    }
}

/* Without times in the calls, the flushes say since when a thread has stood still at the latest. */
static void date_threads(struct present *present, const struct rt_status_view *view)
{
    struct rt_buffer snapshot = {0};
    rt_snapshot_load(present->run, present->process, RT_SNAPSHOT_STILLNESS, &snapshot,
                     &(struct ringtrace_error){0});
    size_t count = RT_COUNT(snapshot, struct rt_stillness);
    const struct rt_stillness *seen = RT_ITEMS(snapshot, struct rt_stillness);
    for (uint32_t i = 0; count && i < view->status->lane_count; i++) {
        const struct rt_lane_status *lane = &view->lanes[i];
        const struct rt_signature *current = &lane->current.sig;
        bool still = i < count && seen[i].mark == rt_stillness_mark(lane->head + lane->dropped,
                                                                    current->kind, current->call);
        int64_t since_ns = still ? time_of(present, seen[i].since_ticks) : INT64_MAX;
        present->threads[i].since_ns = RT_MIN(since_ns, present->view.at_ns);
    }
    free(snapshot.data);
}

_Static_assert(RT_LOCK_SHARED == (int)RINGTRACE_LOCK_SHARED &&
                   RT_LOCK_EXCLUSIVE == (int)RINGTRACE_LOCK_EXCLUSIVE &&
                   RT_LOCK_HELD == (int)RINGTRACE_LOCK_HELD,
               "locks are passed on as they are");

/* Without them, nobody is said to be waited for on a window or file. */
static void add_epochs(struct present *present)
{
    struct rt_buffer snapshot = {0};
    uint64_t ticks;
    rt_snapshot_load(present->run, present->process, RT_SNAPSHOT_EPOCHS, &snapshot,
                     &(struct ringtrace_error){0});
    size_t count = snapshot.size < sizeof ticks
                       ? 0
                       : (snapshot.size - sizeof ticks) / sizeof(struct rt_epoch_entry);
    present->epochs = count ? calloc(count, sizeof *present->epochs + sizeof(void *)) : NULL;
    if (present->epochs) {
        const struct ringtrace_epochs **pointers = (void *)(present->epochs + count);
        const struct rt_epoch_entry *entry = (const void *)(snapshot.data + sizeof ticks);
        static const struct rt_selection everything;
        memcpy(&ticks, snapshot.data, sizeof ticks);
        present->view.epochs_ns = time_of(present, ticks);
        present->view.epochs = pointers;
        for (size_t i = 0; i < count; i++, entry++) {
            const struct rt_signature sig = {.kind = RINGTRACE_CALL, .comm = entry->comm};
            const struct ringtrace_membership *comm =
                rt_row_make(present->run, &everything, present->process, &sig).subject.comm;
            if (!comm)
                continue;
            present->epochs[i] = (struct ringtrace_epochs){
                comm->comm,
                entry->object,
                rt_numbering_rank(rt_rare(present->process)->numbering, entry->peer),
                entry->collectives,
                entry->posts,
                entry->starts,
                entry->completes,
                entry->lock};
            pointers[present->view.epoch_count++] = &present->epochs[i];
        }
    }
    free(snapshot.data);
}

/* Its arrays follow it in one allocation. NULL without memory. */
static struct present *make(const struct rt_status *status)
{
    size_t threads = status ? status->lane_count : 0;
    size_t activities = status ? threads + status->fold_count + status->request_count : 0;
    struct present *present =
        calloc(1, sizeof *present + threads * (sizeof *present->threads + sizeof(void *)) +
                      activities * (sizeof *present->activities + sizeof(void *)));
    if (present) {
        present->threads = (void *)(present + 1);
        present->thread_pointers = (void *)(present->threads + threads);
        present->activities = (void *)(present->thread_pointers + threads);
        present->activity_pointers = (void *)(present->activities + activities);
    }
    return present;
}

static void fill(struct present *present, const struct rt_block_header *header,
                 const struct rt_status_view *view)
{
    const struct rt_status *status = view->status;
    const struct rt_process *process = present->process;
    struct ringtrace_present *out = &present->view;
    out->known = true;
    out->paused = status->paused && !status->ended;
    out->region = status->region;
    out->heartbeat_ns = rt_clock_time(process->clock, header->pair.ticks);
    out->at_ns = RT_MAX(out->heartbeat_ns, time_of(present, header->max_ticks));
    out->calls = status->running.calls;
    out->p2p_messages = status->running.p2p_messages;
    out->p2p_bytes = status->running.p2p_bytes;
    out->threads = present->thread_pointers;

    uint64_t mpi_ticks = status->running.mpi_ticks;
    const struct rt_fold *folds = view->folds;
    for (uint32_t lane = 0; lane < status->lane_count; folds += view->lanes[lane++].fold_count)
        add_thread(present, &view->lanes[lane], folds, &mpi_ticks);
    out->mpi_ns = process->level == RINGTRACE_LEVEL_COUNTS
                      ? RINGTRACE_UNKNOWN
                      : rt_clock_duration(process->clock, mpi_ticks);
    add_requests(present, view);
    mark_moved_on(present);
    out->last_word = header->count == RT_STATUS_LAST_WORD;
    add_epochs(present);
    if (process->level == RINGTRACE_LEVEL_COUNTS)
        date_threads(present, view);
}

enum ringtrace_status ringtrace_present_open(const struct ringtrace_run *run,
                                             const struct ringtrace_process *process,
                                             struct ringtrace_present **present,
                                             struct ringtrace_error *error)
{
    const struct rt_process *whole = rt_process_of(process);
    struct present *opened = NULL;
    struct rt_loader loader;
    struct rt_status_view view;
    rt_loader_open(&loader, run);
    bool borrowed = rt_lists_borrow(whole) || rt_fail_memory(error);
    if (borrowed && rt_loader_load_status(&loader, whole, &view, error) &&
        ((opened = make(view.status)) || rt_fail_memory(error))) {
        opened->view = (struct ringtrace_present){process, .ring_path = rt_rare(whole)->ring_path};
        opened->run = run;
        opened->process = whole;
        if (view.status)
            fill(opened, &loader.header, &view);
    }
    if (borrowed)
        rt_lists_return(whole);
    rt_loader_close(&loader);
    *present = opened ? &opened->view : NULL;
    return opened ? RINGTRACE_OK : error->status;
}

void ringtrace_present_close(struct ringtrace_present *present)
{
    if (present)
        free(((struct present *)present)->epochs);
    free(present);
}
