#include "tour.h"

#include "check.h"

#include <fcntl.h>
#include <ringtrace/clocks.h>
#include <ringtrace/live.h>
#include <ringtrace/matching.h>
#include <ringtrace/merge.h>
#include <ringtrace/monitored.h>
#include <ringtrace/recover.h>
#include <ringtrace/regions.h>
#include <ringtrace/samples.h>
#include <ringtrace/sites.h>
#include <ringtrace/stacks.h>
#include <ringtrace/tree.h>
#include <string.h>
#include <unistd.h>

static struct ringtrace_error error;
static const struct ringtrace_run *toured;
static volatile size_t sink;

/* The sanitizer sees a pointer only if something reads through it. */
static void touch(const char *text)
{
    sink = text ? strlen(text) : 0;
}

#define TOUCH(...) touch_all((const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}))

static void touch_all(const char *const *texts, size_t size)
{
    for (size_t i = 0; i < size / sizeof *texts; i++)
        touch(texts[i]);
}

/* No file may exhaust the system. */
static bool succeeds(enum ringtrace_status status)
{
    RT_CHECK(!status || (error.status == status && *error.message));
    RT_CHECK(status != RINGTRACE_ERROR_SYSTEM);
    return status == RINGTRACE_OK;
}

static void check_rank(int64_t rank)
{
    RT_CHECK(rank >= RINGTRACE_OUTSIDE && rank < (int64_t)ringtrace_run_info(toured)->ranks);
}

static void check_group(const struct ringtrace_group *group)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < group->range_count; i++) {
        const struct ringtrace_rank_range *range = &group->ranges[i];
        check_rank(range->first);
        check_rank(range->first + (int64_t)range->stride * (range->count - 1));
        size += range->count;
    }
    RT_CHECK(size == group->size);
}

static void check_subject(const struct ringtrace_subject *subject)
{
    if (subject->kind <= RINGTRACE_LAST_MPI_KIND)
        check_rank(subject->peer);
    TOUCH(subject->process->host, subject->comm ? subject->comm->comm->name : NULL,
          ringtrace_call_name(subject->call),
          ringtrace_process_name(subject->process, RINGTRACE_NAME_SCOPE, subject->scope));
}

static bool see_total(const struct ringtrace_total *total, unsigned worker, void *sites)
{
    RT_CHECK(worker < ringtrace_run_info(toured)->threads && total->size_bin <= 64);
    check_subject(total->subject);
    const struct ringtrace_subject *subject = total->subject;
    const struct ringtrace_site *site;
    if (sites &&
        succeeds(ringtrace_sites_find(sites, subject->process, subject->site, &site, &error)) &&
        site)
        TOUCH(site->label, site->function, site->file, site->module);
    return true;
}

static bool see_stack(const struct ringtrace_total *total, unsigned worker, void *stacks)
{
    (void)worker;
    const struct ringtrace_subject *subject = total->subject;
    const struct ringtrace_stack *stack;
    const struct ringtrace_sampled_thread *thread;
    succeeds(ringtrace_stacks_find(stacks, subject->process, subject->item, &stack, &error));
    for (; stack; stack = stack->caller) {
        RT_CHECK(stack->depth == (stack->caller ? stack->caller->depth + 1 : 0));
        RT_CHECK(stack->depth < RINGTRACE_STACK_MAX_DEPTH && !stack->file == !stack->line);
        RT_CHECK(stack->function->name && stack->function->full_name);
        TOUCH(stack->function->name, stack->function->module, stack->file);
    }
    succeeds(ringtrace_stacks_thread(stacks, subject->process, subject->peer, &thread, &error));
    touch(thread ? thread->name : NULL);
    return true;
}

static void tour_stacks(void)
{
    struct ringtrace_stacks *stacks;
    succeeds(ringtrace_stacks_open(toured, &stacks, &error));
    succeeds(ringtrace_totals_read(toured, NULL, see_stack, stacks, &error));
    ringtrace_stacks_forget(stacks, ringtrace_run_process(toured, 0));
    touch(ringtrace_stacks_problem(stacks));
    ringtrace_stacks_close(stacks);
}

/* Returns how many there are, or -1. */
static long read_events(const struct ringtrace_filter *filter, enum ringtrace_order order)
{
    struct ringtrace_cursor *cursor;
    const struct ringtrace_event *event;
    long count = 0;
    bool done = succeeds(ringtrace_cursor_open(toured, filter, order, &cursor, &error));
    while (done && (done = succeeds(ringtrace_cursor_next(cursor, &event, &error))) && event) {
        check_subject(event->subject);
        RT_CHECK(event->thread < event->subject->process->threads);
        count++;
    }
    ringtrace_cursor_close(cursor);
    return done ? count : -1;
}

static bool see_message(const struct ringtrace_message *message, void *unused)
{
    (void)unused;
    check_rank(message->source);
    check_rank(message->destination);
    RT_CHECK(message->match != RINGTRACE_MATCHED || (message->send && message->receive));
    return true;
}

static bool see_collective(const struct ringtrace_collective *collective, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < collective->member_count; i++)
        check_rank(collective->members[i].root);
    return true;
}

static bool see_step(const struct ringtrace_step *step, int64_t *note, void *unused)
{
    (void)unused;
    ++*note;
    TOUCH(step->call.process->host, step->awaited ? step->awaited->process->host : NULL);
    return true;
}

static bool see_visit(const struct ringtrace_visit *visit, void *unused)
{
    (void)unused;
    touch(visit->region.name);
    return true;
}

static bool see_region(const struct ringtrace_region_total *total, void *unused)
{
    (void)unused;
    touch(total->region.name);
    return true;
}

static bool see_stat(const struct ringtrace_stat *stat, void *unused)
{
    (void)unused;
    check_subject(stat->subject);
    TOUCH(stat->name, stat->site, stat->end_site, stat->device);
    return true;
}

static bool see_note(const struct ringtrace_note *note, void *unused)
{
    (void)unused;
    check_subject(note->subject);
    TOUCH(note->site, note->text);
    return true;
}

static void tour_filtered(const struct ringtrace_filter *filter)
{
    struct ringtrace_sites *sites = NULL;
    if (!filter)
        succeeds(ringtrace_sites_open(toured, &sites, &error));
    succeeds(ringtrace_totals_read(toured, filter, see_total, sites, &error));
    if (sites)
        touch(ringtrace_sites_problem(sites, 0));
    ringtrace_sites_close(sites);
    long by_process = read_events(filter, RINGTRACE_BY_PROCESS);
    long by_time = read_events(filter, RINGTRACE_BY_TIME);
    RT_CHECK(by_process == by_time || by_process < 0 || by_time < 0);
    succeeds(ringtrace_visits_read(toured, filter, see_visit, NULL, &error));
    succeeds(ringtrace_regions_read(toured, filter, see_region, NULL, &error));
    succeeds(ringtrace_stats_read(toured, filter, see_stat, NULL, &error));
    succeeds(ringtrace_notes_read(toured, filter, see_note, NULL, &error));
}

static bool see_point(const struct ringtrace_point *point, void *unused)
{
    (void)unused;
    touch(point->series->metric);
    return true;
}

static void tour_samples(uint32_t node)
{
    struct ringtrace_samples *samples;
    if (!succeeds(ringtrace_samples_open(toured, node, &samples, &error)))
        return;
    touch(ringtrace_samples_property(samples, "location"));
    const struct ringtrace_series *series;
    for (size_t i = 0; (series = ringtrace_samples_series(samples, i)); i++) {
        TOUCH(series->device, series->metric, series->unit, series->source, series->problem);
        RT_CHECK(ringtrace_series_figure(series, "all"));
        touch(series->figures[series->figure_count - 1].region);
    }
    const struct ringtrace_process *process;
    for (size_t i = 0; (process = ringtrace_samples_process(samples, i)); i++) {
        const struct ringtrace_gpu *gpu;
        for (size_t j = 0; (gpu = ringtrace_samples_gpu(samples, process, j)); j++)
            TOUCH(gpu->device, gpu->name, gpu->bus_id, gpu->uuid);
        const struct ringtrace_bound_thread *thread;
        for (size_t j = 0; (thread = ringtrace_samples_thread(samples, process, j)); j++)
            TOUCH(thread->name, thread->cpus);
    }
    succeeds(ringtrace_points_read(samples, see_point, NULL, &error));
    ringtrace_samples_close(samples);
}

static void tour_present(const struct ringtrace_process *process)
{
    struct ringtrace_present *present;
    if (!succeeds(ringtrace_present_open(toured, process, &present, &error)))
        return;
    touch(present->ring_path);
    for (uint32_t i = 0; i < present->request_count; i++)
        check_subject(&present->requests[i]->subject);
    for (uint32_t i = 0; i < present->thread_count; i++) {
        const struct ringtrace_thread *thread = present->threads[i];
        if (thread->call)
            check_subject(&thread->call->subject);
        if (thread->last_call)
            check_subject(&thread->last_call->subject);
        for (uint32_t j = 0; j < thread->poll_count; j++)
            check_subject(&thread->polls[j]->subject);
    }
    ringtrace_present_close(present);
}

static void see_sum(const struct ringtrace_sum *sum, const struct ringtrace_comm *comm,
                    void *unused)
{
    (void)unused;
    if (!comm)
        check_rank(sum->peer);
}

static void tour_process(const struct ringtrace_process *process)
{
    check_rank(process->rank);
    const char *cause;
    ringtrace_process_gap(process, &cause);
    TOUCH(cause, ringtrace_run_node(toured, process->node));
    const struct ringtrace_membership *member;
    for (size_t i = 0; (member = ringtrace_process_membership(process, i)); i++) {
        check_group(member->local);
        RT_CHECK(member->own_rank < member->local->size);
        if (member->remote)
            check_group(member->remote);
    }
    tour_present(process);
    succeeds(ringtrace_sums_read(toured, process, see_sum, NULL, &error));
    struct ringtrace_ucx_tree *tree;
    if (succeeds(ringtrace_ucx_tree_open(toured, process, 0, &tree, &error))) {
        for (size_t i = 0; i < tree->leaf_count; i++)
            TOUCH(tree->leaves[i]->path, tree->leaves[i]->value);
        ringtrace_ucx_tree_close(tree);
    }
}

static void tour_outline(const struct ringtrace_run *run)
{
    toured = run;
    const struct ringtrace_run_info *info = ringtrace_run_info(run);
    TOUCH(info->id, info->command);
    for (uint32_t i = 0; i < info->comms; i++)
        check_group(ringtrace_run_comm(run, i)->groups[0]);
    for (uint32_t i = 0; i < info->processes; i++)
        tour_process(ringtrace_run_process(run, i));
    for (uint32_t node = 0; node < info->nodes; node++)
        tour_samples(node);
}

void rt_tour_run(const struct ringtrace_run *run)
{
    tour_outline(run);
    succeeds(ringtrace_clocks_align(run, NULL, &error));
    const struct ringtrace_run_info *info = ringtrace_run_info(run);
    bool complete = true;
    const struct ringtrace_problem *problem;
    for (size_t i = 0; (problem = ringtrace_run_problem(run, i)); i++) {
        touch(problem->message);
        complete &= problem->kind == RINGTRACE_PROBLEM_CAVEAT;
    }
    RT_CHECK(info->complete == complete && !(complete && info->lost_events));
    ringtrace_clocks_error(run, 0, info->nodes - 1);
    tour_filtered(NULL);
    tour_stacks();
    const struct ringtrace_filter filter = {
        .size = sizeof filter,
        .region = ringtrace_process_name(ringtrace_run_process(run, 0), RINGTRACE_NAME_SCOPE, 1),
        .windowed = true,
        .from_ns = info->duration_ns / 4,
        .to_ns = info->duration_ns - info->duration_ns / 8,
    };
    tour_filtered(&filter);
    const struct ringtrace_matching matching = {.size = sizeof matching,
                                                .message = see_message,
                                                .collective = see_collective,
                                                .step = see_step};
    succeeds(ringtrace_matches_read(run, &matching, &error));
}

/* Sums up the events in any order. False if they cannot all be read. */
static bool digest_events(const struct ringtrace_run *run, uint64_t *digest)
{
    struct ringtrace_cursor *cursor;
    const struct ringtrace_event *event;
    bool done = succeeds(ringtrace_cursor_open(run, NULL, RINGTRACE_BY_PROCESS, &cursor, &error));
    while (done && (done = succeeds(ringtrace_cursor_next(cursor, &event, &error))) && event)
        *digest += (event->id + (uint64_t)event->subject->process->rank) *
                   (1 + 2 * ((uint64_t)event->subject->call + event->subject->kind));
    ringtrace_cursor_close(cursor);
    return done;
}

void rt_tour_compare_with_scan(const struct ringtrace_run *run, const char *path)
{
    uint64_t listed = 0, found = 0;
    struct ringtrace_run *scanned;
    if (!ringtrace_run_info(run)->complete || !digest_events(run, &listed))
        return;
    RT_CHECK(succeeds(ringtrace_run_open(path, NULL, &scanned, &error)));
    RT_CHECK(digest_events(scanned, &found) && found == listed);
    ringtrace_run_close(scanned);
}

static bool see_run(const struct ringtrace_run_entry *entry, void *unused)
{
    (void)unused;
    TOUCH(entry->id, entry->nonce);
    return true;
}

static void tour_merge(const char *path)
{
    struct ringtrace_merge *merge;
    if (!succeeds(ringtrace_merge_open(&path, 1, NULL, &merge, &error)))
        return;
    int fd = open("merged", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    RT_CHECK(fd >= 0);
    if (succeeds(ringtrace_merge_write(merge, fd, &error))) {
        const struct ringtrace_problem *problem;
        for (size_t i = 0; (problem = ringtrace_merge_problem(merge, i)); i++)
            touch(problem->message);
    }
    close(fd);
    ringtrace_merge_close(merge);
}

void rt_tour_path(const char *path)
{
    succeeds(ringtrace_runs_list(path, see_run, NULL, &error));
    tour_merge(path);
}

void rt_tour_watch(const char *folder)
{
    struct ringtrace_watch *watch;
    if (!succeeds(ringtrace_watch_open(folder, NULL, &watch, &error)))
        return;
    for (int look = 0; look < 2; look++) {
        struct ringtrace_run *run;
        /* A run that only a ring tells of has no folder, which is a system error. */
        if (ringtrace_watch_look(watch, &run, &error))
            break;
        if (look)
            tour_outline(run);
        ringtrace_run_close(run);
    }
    ringtrace_watch_close(watch);
}

static bool see_ring(const struct ringtrace_ring *ring, void *unused)
{
    (void)unused;
    TOUCH(ring->path, ring->run, ring->folder);
    return true;
}

static void see_recovery(const struct ringtrace_recovery *ring, void *unused)
{
    (void)unused;
    TOUCH(ring->path, ring->message);
}

void rt_tour_rings(void)
{
    succeeds(ringtrace_rings_list(NULL, see_ring, NULL, &error));
    const struct ringtrace_recover_options options = {.size = sizeof options, .discard = true};
    succeeds(ringtrace_rings_recover(&options, see_recovery, NULL, &error));
}
