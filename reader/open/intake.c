/* Scans sources on all cores, and sorts their blocks by process. */
#include "formats/listing.h"
#include "reader/open/open.h"
#include "reader/store/coalesce.h"
#include "reader/support/workers.h"

/* The EVENTS entries that a run shares out among its sources, and the fewest for a process. */
#define INDEX_BUDGET (1U << 18)
#define INDEX_LEAST 8

struct taking {
    struct ringtrace_run *run;
    struct rt_intake intake;
    size_t coalesce_after; /* This many EVENTS entries in one source. */
    bool states;           /* Which sources this pass scans. */
    pthread_mutex_t lock;  /* Of the run's processes, and of the paths of their files. */
};

bool rt_ring_take(const struct rt_ring_file *ring, void *run, struct ringtrace_error *error)
{
    struct rt_process piece = {.id = ring->header.process};
    struct rt_rare *rare = rt_rare_make(&piece) ? piece.rare : NULL;
    bool done =
        rare &&
        (rare->ring_path = rt_pool_text(&((struct ringtrace_run *)run)->pool, ring->path)) &&
        (rare->ring = rt_ring_copy_open(ring)) &&
        (rare->ring->damaged || rt_outbox_copy(ring, &rare->salvaged)) &&
        rt_process_join(run, &piece);
    rt_process_release(&piece);
    return done || rt_fail_memory(error);
}

/* What one source holds of one process. */
struct part {
    uint64_t key;
    struct rt_process piece;
    struct rt_trail trail;
    uint64_t bytes;
    bool coalesced;
};

/* The taking of one source. */
struct sorting {
    const struct taking *taking;
    uint32_t index;
    struct rt_source source;
    struct rt_table parts;
    size_t entries;    /* For EVENTS, of all parts. */
    bool lacks_blocks; /* A process has written more than is there. */
};

static void drop_parts(struct sorting *sorting)
{
    RT_EACH_ENTRY (struct part, part, sorting->parts) {
        rt_process_release(&part->piece);
        free(part->trail.steps.data);
    }
    rt_table_close(&sorting->parts);
    sorting->entries = 0;
}

/* This and the next are false without memory. */
static bool index_block(const struct rt_block_header *header, uint64_t offset, void *argument)
{
    struct sorting *sorting = argument;
    if (header->kind == RT_BLOCK_MEMBERS)
        return true;
    struct part *part = rt_table_insert(&sorting->parts, &header->process);
    if (!part)
        return false;
    struct rt_process *piece = &part->piece;
    bool of_trace = !(sorting->source.note.flags & (RT_PIECE_STATE | RT_PIECE_RING));
    piece->id = header->process;
    piece->file = of_trace ? sorting->index + 1 : 0;
    sorting->lacks_blocks |= header->kind == RT_BLOCK_CLOSING && header->first > part->bytes;
    part->bytes += rt_block_size(header);
    if (!rt_index_add(piece, header, sorting->index, offset))
        return false;
    if (header->kind != RT_BLOCK_EVENTS || rt_source_is_state(&sorting->source))
        return true;
    part->coalesced |= ++sorting->entries > sorting->taking->coalesce_after &&
                       RT_COUNT(piece->blocks[RT_BLOCK_EVENTS], struct rt_block) > INDEX_LEAST &&
                       rt_index_coalesce(piece);
    return rt_trail_add(&part->trail, offset);
}

/* The ring as it was at the time of merging. Its path is empty, since no file is that ring. */
static bool note_merged_ring(struct sorting *sorting)
{
    const struct rt_piece_note *note = &sorting->source.note;
    if (!(note->flags & RT_PIECE_RING))
        return true;
    struct part *part = sorting->parts.count ? rt_table_at(&sorting->parts, 0)
                                             : rt_table_insert(&sorting->parts, &note->process);
    if (!part || !rt_rare_make(&part->piece))
        return false;
    part->piece.id = part->key;
    part->piece.rare->ring_path = "";
    part->piece.ring_locked = note->flags & RT_PIECE_RING_LOCKED;
    if (note->flags & RT_PIECE_RING_DAMAGED)
        part->piece.flaw = RT_FLAW_OF_RING;
    return true;
}

static bool scan_source(struct sorting *sorting, struct rt_worker *worker)
{
    const struct rt_intake *intake = &sorting->taking->intake;
    struct ringtrace_error *error = &worker->error;
    struct rt_scan scan;
    struct rt_buffer *held = &scan.source.held;
    bool is_state = rt_source_is_state(&sorting->source);
    bool done = true;
    rt_scan_open(&scan, &sorting->source);
    for (uint64_t start = scan.position; done && rt_scan_next_own(&scan);) {
        done = (index_block(&scan.header, is_state ? held->size : scan.offset, sorting) &&
                (!is_state || rt_buffer_append(held, scan.bytes, rt_block_size(&scan.header)))) ||
               rt_fail_memory(error);
        done =
            done && (!intake->tap || intake->tap(sorting->index, &scan, intake->argument, error));
        rt_worker_report(worker, scan.offset - start, scan.found.size - start);
    }
    /* Then what looked like a torn append, which would have been made again, was not. */
    if (sorting->lacks_blocks && scan.torn_bytes) {
        if (!scan.found.bad_bytes)
            scan.found.first_bad_offset = scan.first_torn_offset;
        scan.found.bad_bytes += scan.torn_bytes;
    }
    done = rt_scan_close(&scan, error) && done;
    sorting->source = scan.source;
    return done;
}

static bool hand_in(struct taking *taking, struct sorting *sorting)
{
    bool done = true;
    if (sorting->source.merged)
        drop_parts(sorting);
    RT_EACH_ENTRY (struct part, part, sorting->parts)
        done = done && (!part->coalesced || rt_trail_keep(&part->trail, &part->piece,
                                                          sorting->index, &sorting->source));
    rt_buffer_trim(&sorting->source.held);
    done = done && note_merged_ring(sorting);
    pthread_mutex_lock(&taking->lock);
    *rt_run_source(taking->run, sorting->index) = sorting->source;
    RT_EACH_ENTRY (struct part, part, sorting->parts)
        done = done && rt_process_join(taking->run, &part->piece);
    pthread_mutex_unlock(&taking->lock);
    drop_parts(sorting);
    return done;
}

static bool take_source(struct rt_worker *worker)
{
    struct taking *taking = worker->argument;
    uint32_t index = (uint32_t)(taking->intake.first + worker->task);
    struct sorting sorting = {taking, index, *rt_run_source(taking->run, index),
                              .parts = RT_TABLE_OF(struct part)};
    if (rt_source_is_state(&sorting.source) != taking->states)
        return true;
    bool done = taking->run->options.on_damage && !taking->intake.tap &&
                rt_listings_read(&sorting.source, index_block, &sorting);
    if (!done) {
        drop_parts(&sorting);
        sorting.lacks_blocks = false;
        done = scan_source(&sorting, worker);
    }
    return (hand_in(taking, &sorting) || rt_fail_memory(&worker->error)) && done;
}

/* A process's trace file may have no whole block of it, and then only its name tells whose it is.
 */
static void find_file(const struct ringtrace_run *run, struct rt_process *process)
{
    const struct rt_path name = rt_path_of("%s" RT_TRACE_SUFFIX, rt_rare(process)->ring->stem);
    for (uint32_t i = 0; !process->file && i < RT_COUNT(run->sources, struct rt_source); i++)
        if (strcmp(basename(rt_run_source(run, i)->path), name.text) == 0)
            process->file = i + 1;
}

/* Only a scan tells which files are merged ones. Their pieces are then scanned in turn. */
bool rt_sources_take(struct ringtrace_run *run, struct rt_intake intake,
                     struct ringtrace_error *error)
{
    struct taking taking = {run, intake, .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t *first = &taking.intake.first;
    for (size_t count; *first < (count = RT_COUNT(run->sources, struct rt_source));) {
        taking.coalesce_after = intake.tap ? 0 : INDEX_BUDGET / (count + 1);
        for (int pass = 0; pass < 2; pass++) {
            struct rt_job job = {"Checking files", run->listener, run->info.threads,
                                 count - *first,   take_source,   .argument = &taking};
            taking.states = !pass;
            if (!rt_job_run(&job, error))
                return false;
        }
        for (; *first < count; ++*first)
            if (rt_run_source(run, *first)->merged &&
                !rt_sources_add_merged(run, rt_run_source(run, *first)->path, error))
                return false;
    }
    RT_EACH (struct rt_process *, process, run->processes)
        if (rt_rare(*process)->ring && !intake.first)
            find_file(run, *process);
    return true;
}
