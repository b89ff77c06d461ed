#include "reader/store/assembly.h"

#include "reader/store/blocks.h"
#include "reader/store/rings.h"
#include "reader/store/scan.h"
#include "reader/support/workers.h"

#include <stdlib.h>

struct known_process {
    uint64_t key; /* Its id. */
    struct rt_process *process;
};

static bool keep_text(struct ringtrace_run *run, const char **text, struct ringtrace_error *error)
{
    return !*text || (*text = rt_pool_text(&run->pool, *text)) || rt_fail_memory(error);
}

struct ringtrace_run *rt_run_make(const struct ringtrace_open_options *options,
                                  struct ringtrace_error *error)
{
    struct ringtrace_run *run = calloc(1, sizeof *run);
    if (!run) {
        rt_fail_memory(error);
        return NULL;
    }
    rt_pool_open(&run->pool);
    run->by_id = RT_TABLE_OF(struct known_process);
    run->aligned = (struct rt_aligned){run, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct ringtrace_open_options *chosen = &run->options;
    if (!rt_options_copy(options, "ringtrace_open_options", chosen, sizeof *chosen, error) ||
        !keep_text(run, &chosen->run, error) || !keep_text(run, &chosen->ring_dir, error)) {
        ringtrace_run_close(run);
        return NULL;
    }
    chosen->size = sizeof *chosen;
    run->info.threads = rt_workers_count(chosen->threads);
    run->info.readers = 1;
    run->listener = (struct rt_listener){chosen->progress, chosen->progress_argument};
    return run;
}

void ringtrace_run_close(struct ringtrace_run *run)
{
    if (!run)
        return;
    if (run->remote)
        run->remote->close(run->remote);
    rt_run_drop_processes(run);
    RT_EACH (struct rt_source, source, run->sources)
        free(source->held.data);
    RT_EACH (union rt_comm_slot, slot, run->comms)
        if (!rt_slot_owner(slot))
            free(slot->comm);
    free(run->catalog.data);
    free(run->sources.data);
    free(run->nodes.data);
    free(run->comms.data);
    free(run->problems.data);
    rt_clocks_close(run);
    rt_pool_close(&run->pool);
    free(run);
}

struct rt_process *rt_process_get(struct ringtrace_run *run, uint64_t id)
{
    struct known_process *known = rt_table_insert(&run->by_id, &id);
    if (known && !known->process && rt_buffer_reserve(&run->processes, sizeof known->process) &&
        (known->process = calloc(1, sizeof *known->process))) {
        known->process->id = id;
        known->process->clock = &rt_no_clock;
        RT_PUSH(run->processes, known->process);
    }
    struct rt_process *process = known ? known->process : NULL;
    return process && (run->packs || process->blocks || rt_lists_decode(NULL, process)) ? process
                                                                                        : NULL;
}

/* The result is the same in whichever order the pieces come. */
bool rt_process_join(struct ringtrace_run *run, struct rt_process *piece)
{
    struct rt_process *process = rt_process_get(run, piece->id);
    bool done = process && rt_lists_borrow(process);
    if (done) {
        done = rt_index_join(process, piece);
        rt_lists_pack(run, process);
        rt_lists_return(process);
    }
    if (done && piece->flaw)
        process->flaw = piece->flaw;
    if (done && piece->file &&
        (!process->file || rt_source_compare(rt_run_source(run, piece->file - 1),
                                             rt_run_source(run, process->file - 1)) < 0))
        process->file = piece->file;
    /* A ring that is still there knows more than one that was merged. */
    struct rt_rare *rare = piece->rare;
    if (done && rare && rare->ring_path && !rt_rare(process)->ring) {
        process->ring_locked =
            piece->ring_locked && (!rt_rare(process)->ring_path || process->ring_locked);
        /* With what its outbox held, which is not yet indexed. */
        piece->rare = process->rare;
        process->rare = rare;
    }
    rt_process_release(piece);
    return done;
}

void rt_process_release(struct rt_process *process)
{
    rt_lists_close(process);
    if (process->rare) {
        rt_ring_copy_close(process->rare->ring);
        free(process->rare->salvaged.data);
    }
    free(process->rare);
    free(process->comms.data);
    free(process->tallied);
    *process = (struct rt_process){0};
}

void rt_run_keep_processes(struct ringtrace_run *run, const struct rt_table *ids)
{
    struct rt_process **kept = RT_ITEMS(run->processes, struct rt_process *);
    size_t count = 0;
    RT_EACH (struct rt_process *, process, run->processes) {
        if (rt_table_find(ids, &(*process)->id)) {
            kept[count++] = *process;
            continue;
        }
        rt_table_remove(&run->by_id, &(*process)->id);
        rt_process_release(*process);
        free(*process);
    }
    run->processes.size = count * sizeof *kept;
}

void rt_run_drop_processes(struct ringtrace_run *run)
{
    RT_EACH (struct rt_process *, process, run->processes) {
        rt_process_release(*process);
        free(*process);
    }
    rt_buffer_close(&run->processes);
    rt_table_close(&run->by_id);
}
