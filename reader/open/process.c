/* Works out one process from its blocks and its ring. */
#include "common/settings.h"
#include "reader/decode/walk.h"
#include "reader/open/open.h"
#include "reader/store/coalesce.h"
#include "reader/store/definitions.h"

#include <time.h>

/* The value that the process ran with. */
static uint64_t setting_of(const struct rt_process *process, const char *key, enum rt_setting_id id)
{
    const struct rt_setting *setting = &rt_setting_table[id];
    const char *text = ringtrace_process_property(&process->view, key);
    char problem[RT_PROBLEM_SIZE];
    uint64_t number = 0;
    if (!text || !rt_setting_parse(setting, text, &number, problem))
        rt_setting_parse(setting, setting->default_text, &number, problem);
    return number;
}

/* Leaves view.host NULL for a process of which too little is known to place it in the run. */
static void read_identity(struct rt_process *process)
{
    struct ringtrace_process *view = &process->view;
    uint64_t number;
    bool placed =
        rt_process_number(process, RT_KEY_START_TICKS, &process->first_pair.ticks) &&
        rt_process_number(process, RT_KEY_START_MONOTONIC, &process->first_pair.monotonic_ns) &&
        rt_process_number(process, RT_KEY_START_REALTIME, &number);
    view->host = placed ? ringtrace_process_property(view, RT_KEY_HOST) : NULL;
    if (rt_process_number(process, RT_KEY_PID, &number) && number <= INT32_MAX)
        view->pid = (int32_t)number;
    view->rank = RINGTRACE_NONE;
    if (rt_process_number(process, RT_KEY_RANK, &number)) {
        if (number < process->world_size)
            view->rank = (int32_t)number;
        else if (process->world_size)
            process->flaw = "its rank is outside its world";
    }
    uint64_t level = setting_of(process, RT_KEY_SETTING "level", RT_SET_level);
    process->level = level == RT_LEVEL_TRACE     ? RINGTRACE_LEVEL_TRACE
                     : level == RT_LEVEL_PROFILE ? RINGTRACE_LEVEL_PROFILE
                                                 : RINGTRACE_LEVEL_COUNTS;
}

static bool status_is_from_state_file(const struct ringtrace_run *run,
                                      const struct rt_process *process)
{
    uint32_t source = rt_process_status(process)->source;
    return source != RT_SOURCE_SALVAGED && rt_source_is_state(rt_run_source(run, source));
}

static bool seems_alive(const struct rt_walk *walk, const struct rt_status *status)
{
    const struct rt_process *process = walk->process;
    if (rt_rare(process)->ring_path)
        return process->ring_locked;
    if (!status || !status_is_from_state_file(walk->run, process))
        return false;
    const struct rt_source *source = rt_run_source(walk->run, rt_process_status(process)->source);
    return rt_heartbeat_goes_on(
        walk->argument, process, source->container ? NULL : source->path, status->realtime_ns,
        setting_of(process, RT_KEY_SETTING "flush_interval", RT_SET_flush_interval));
}

static enum ringtrace_process_state state_of(const struct rt_walk *walk,
                                             const struct rt_status *status)
{
    const struct rt_process *process = walk->process;
    if (status && status->ended) {
        bool serial = !ringtrace_process_property(&process->view, RT_KEY_MPI);
        return process->finalized_at || serial ? RINGTRACE_PROCESS_FINISHED
                                               : RINGTRACE_PROCESS_UNFINALIZED;
    }
    if (seems_alive(walk, status))
        return RINGTRACE_PROCESS_RUNNING;
    /* Only a status from after MPI ended can vouch that no call is missing. */
    if (status && process->finalized_at && status->definitions_size >= process->finalized_at)
        return RINGTRACE_PROCESS_FINISHED;
    return RINGTRACE_PROCESS_DEAD;
}

static bool load_status(struct rt_walk *walk, struct rt_status_view *view)
{
    if (rt_loader_load_status(&walk->decoding.loader, walk->process, view, walk->error))
        return true;
    walk->process->blocks[RT_BLOCK_STATUS].size = 0;
    return rt_process_tolerate(walk->process, "its status is malformed", walk->error);
}

static void close_ring(struct rt_process *process)
{
    rt_ring_copy_close(process->rare->ring);
    process->rare->ring = NULL;
}

/* Leaves the process its ring only if the rest of the ring is to be taken too. */
static bool join_ring_state(struct rt_walk *walk)
{
    struct rt_process *process = walk->process;
    struct rt_status_view view;
    process->ring_locked = rt_rare(process)->ring->locked;
    if (!load_status(walk, &view))
        return false;
    bool all_saved =
        view.status && view.status->ended && !status_is_from_state_file(walk->run, process);
    if (!all_saved && !rt_rare(process)->ring->damaged)
        return rt_salvage_ring_state(process, view.status) || rt_fail_memory(walk->error);
    if (!all_saved)
        process->flaw = RT_FLAW_OF_RING;
    close_ring(process);
    return true;
}

static bool read_definitions(struct rt_walk *walk)
{
    struct rt_process *process = walk->process;
    rt_index_settle(process, RT_BLOCK_DEFINITIONS);
    if (!rt_definitions_load(&walk->decoding.loader, process, &walk->room, walk->error) &&
        !rt_process_tolerate(process, "some of its definitions are malformed", walk->error))
        return false;
    if (!rt_definitions_read(&walk->run->aligned.run->pool, &walk->room, process))
        return rt_fail_memory(walk->error);
    RT_EACH (const struct rt_block, block, process->blocks[RT_BLOCK_DEFINITIONS])
        if (block->first > process->definitions_size)
            process->flaw = "some of its definitions are missing";
    read_identity(process);
    return true;
}

static bool settle_events(struct rt_process *process, struct rt_buffer *covered)
{
    rt_index_settle(process, RT_BLOCK_EVENTS);
    return rt_positions_find(process, covered);
}

static bool salvage_events(struct rt_process *process, struct rt_buffer *covered,
                           const struct rt_status_view *view)
{
    size_t before = rt_rare(process)->salvaged.size;
    return settle_events(process, covered) &&
           (!rt_rare(process)->ring || rt_salvage_ring_records(process, covered)) &&
           (!view->status || rt_salvage_folds(process, covered, view)) &&
           (rt_rare(process)->salvaged.size == before || settle_events(process, covered));
}

static void note_status(struct rt_process *process, const struct rt_status *status)
{
    process->gap_causes = status->gap_causes;
    process->write_errno = status->write_errno;
    bool settled = process->view.state == RINGTRACE_PROCESS_FINISHED ||
                   process->view.state == RINGTRACE_PROCESS_UNFINALIZED;
    if (settled && status->definitions_size > process->definitions_size)
        process->flaw = "some of its definitions are missing";
}

static bool resolve(struct rt_walk *walk)
{
    struct rt_process *process = walk->process;
    struct rt_status_view view;
    if ((rt_rare(process)->ring && !join_ring_state(walk)) || !read_definitions(walk) ||
        !rt_tallies_settle(&walk->decoding.loader, process, walk->error) ||
        !load_status(walk, &view))
        return false;
    struct rt_buffer *covered = &walk->room;
    if (!salvage_events(process, covered, &view))
        return rt_fail_memory(walk->error);
    rt_index_settle(process, RT_BLOCK_SNAPSHOT);
    process->view.state = state_of(walk, view.status);
    rt_positions_count(process, covered, &view);
    rt_index_keep_outline(process);
    if (view.status)
        note_status(process, view.status);

    if (process->rare) {
        rt_buffer_trim(&process->rare->salvaged);
        close_ring(process);
    }
    rt_lists_pack(walk->run, process);
    return true;
}

bool rt_version_refuse(const struct rt_source *source, struct ringtrace_error *error)
{
    return RT_FAIL(error, RINGTRACE_ERROR_VERSION,
                   "%s is in trace format version %u, and ringtrace " RINGTRACE_VERSION
                   " reads up to version %d; read it with a newer ringtrace",
                   source->path, source->version, RT_FILE_VERSION);
}

/* A damaged header may claim any version, so it is believed only if no trace file contradicts it.
 */
static bool check_versions(const struct ringtrace_run *run, struct ringtrace_error *error)
{
    const struct rt_source *newer = NULL;
    bool all = true;
    RT_EACH (const struct rt_source, source, run->sources) {
        if (source->version <= RT_FILE_VERSION)
            all = all && rt_source_is_state(source);
        else if (source->header_valid)
            return rt_version_refuse(source, error);
        else
            newer = source;
    }
    return !newer || !all || run->partial || rt_version_refuse(newer, error);
}

bool rt_processes_resolve(struct ringtrace_run *run, struct ringtrace_error *error)
{
    struct rt_moment now = {rt_now_ns(CLOCK_REALTIME), rt_now_ns(CLOCK_MONOTONIC)};
    const struct rt_plan plan = {"Reading definitions", resolve, &now, true};
    struct rt_selection unheld = {.from_ns = INT64_MIN, .to_ns = INT64_MAX};
    bool done =
        check_versions(run, error) &&
        (!run->remote || rt_run_list_unheld(run, &unheld.processes) || rt_fail_memory(error)) &&
        rt_walk_run(run, run->remote ? &unheld : NULL, plan, error);
    free(unheld.processes.data);
    if (!done)
        return false;
    RT_EACH (struct rt_process *, each, run->processes) {
        const struct rt_process *process = *each;
        if (process->file && !process->holder &&
            ((rt_rare(process)->salvaged.size && rt_rare(process)->ring_path) ||
             process->view.state == RINGTRACE_PROCESS_RUNNING))
            rt_run_source(run, process->file - 1)->note.flags |= RT_PIECE_TAIL_EXCUSED;
    }
    return true;
}
