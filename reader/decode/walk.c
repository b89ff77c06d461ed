#include "reader/decode/walk.h"

#include "reader/store/coalesce.h"

#include <stdlib.h>

struct walking {
    const struct rt_plan *plan;
    struct rt_walk *walks; /* By worker. */
};

static bool walk_process(struct rt_worker *worker)
{
    const struct walking *walking = worker->argument;
    struct rt_walk *walk = &walking->walks[worker->number];
    walk->process = RT_ITEMS(walk->selection->processes, struct rt_process *)[worker->task];
    walk->worker = worker;
    walk->error = &worker->error;
    if (!rt_lists_borrow(walk->process))
        return rt_fail_memory(walk->error);
    bool done = walking->plan->visit(walk);
    rt_lists_return(walk->process);
    return done;
}

bool rt_walk_run(const struct ringtrace_run *run, const struct rt_selection *selection,
                 struct rt_plan plan, struct ringtrace_error *error)
{
    const struct rt_selection all = {run->processes, .from_ns = INT64_MIN, .to_ns = INT64_MAX};
    selection = selection ? selection : &all;
    unsigned workers = plan.threaded ? run->info.threads : 1;
    struct rt_walk *walks = calloc(workers, sizeof *walks);
    if (!walks)
        return rt_fail_memory(error);
    for (unsigned i = 0; i < workers; i++) {
        walks[i] = (struct rt_walk){run, selection, .argument = plan.argument};
        rt_decoding_open(&walks[i].decoding, run);
    }
    struct rt_job job = {plan.task,    run->listener,
                         workers,      RT_COUNT(selection->processes, struct rt_process *),
                         walk_process, .argument = &(struct walking){&plan, walks}};
    bool done = rt_job_run(&job, error);
    for (unsigned i = 0; i < workers; i++) {
        rt_decoding_close(&walks[i].decoding);
        free(walks[i].room.data);
        free(walks[i].blocks.data);
    }
    free(walks);
    return done;
}

bool rt_walk_blocks(struct rt_walk *walk,
                    bool (*visit)(struct rt_walk *walk, const struct rt_block *block,
                                  void *context),
                    void *context)
{
    const struct rt_buffer *blocks =
        rt_index_events(walk->run, walk->process, &walk->blocks, walk->error);
    size_t count = blocks ? RT_COUNT(*blocks, struct rt_block) : 0;
    for (size_t i = 0; i < count; i++) {
        if (!visit(walk, RT_ITEMS(*blocks, struct rt_block) + i, context))
            return false;
        rt_worker_report(walk->worker, i, count);
    }
    return blocks != NULL;
}

static bool search_block(struct rt_walk *walk, const struct rt_block *block, void *context)
{
    struct rt_event_search *search = context;
    struct rt_decoding *decoding = &walk->decoding;
    const struct rt_clock_map *clock = walk->process->clock;
    if (search->skipped_lane == block->lane + 1U)
        return true;
    if (!rt_decoding_load(decoding, walk->process, block, false, walk->error))
        return false;
    bool found = false;
    RT_EACH (const struct rt_total, total, decoding->totals)
        if ((found = rt_kind_has(total->sig.kind, search->traits)))
            break;
    search->skipped_lane = search->by_lane && !found ? block->lane + 1U : 0;
    if (!found)
        return true;
    if (!rt_decoding_load_rows(decoding, walk->selection, walk->process, block, walk->error))
        return false;
    RT_EACH (struct rt_row, row, decoding->rows)
        row->selected &= rt_kind_has(row->subject.kind, search->traits);
    for (uint32_t i = block->skip; i < block->count; i++) {
        const struct rt_decoded *stored = &RT_ITEMS(decoding->events, struct rt_decoded)[i];
        const struct rt_row *row = &RT_ITEMS(decoding->rows, struct rt_row)[stored->row];
        if (!row->selected)
            continue;
        struct ringtrace_event event = {.id = rt_event_id(block->lane, block->first + i),
                                        .thread = block->lane};
        rt_event_fill(&event, row, rt_clock_time(clock, stored->start_ticks),
                      rt_clock_time(clock, stored->end_ticks), stored->value);
        if (!search->visit(walk, &event, search->context))
            return false;
    }
    return true;
}

bool rt_walk_events(struct rt_walk *walk, struct rt_event_search search)
{
    return rt_walk_blocks(walk, search_block, &search);
}

static bool list_blocks(struct rt_walk *walk)
{
    struct rt_process *process = walk->process;
    rt_lists_keep(process);
    return rt_index_events(walk->run, process, &process->blocks[RT_BLOCK_EVENTS], walk->error);
}

bool rt_events_require(const struct ringtrace_run *run, const char *question,
                       struct ringtrace_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!rt_level_check(run, question, error))
        return false;
    pthread_mutex_lock(&lock);
    bool done =
        run->listed ||
        rt_walk_run(run, NULL, (struct rt_plan){"Listing blocks", list_blocks, .threaded = true},
                    error);
    run->aligned.run->listed = done;
    pthread_mutex_unlock(&lock);
    return done;
}

bool rt_events_require_of(const struct ringtrace_run *run, const struct rt_selection *selection,
                          struct ringtrace_error *error)
{
    /* A leader pays for each process with a message and its answer. */
    return run->remote && !run->listed && selection->processes.size < run->processes.size
               ? rt_walk_run(run, selection, (struct rt_plan){.visit = list_blocks}, error)
               : rt_events_require(run, "this question", error);
}
