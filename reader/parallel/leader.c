/* Opens a parallel run, and gets from the readers what it lacks. */
#include "reader/parallel/parallel.h"
#include "reader/query/filter.h"
#include "reader/store/coalesce.h"

#include <stdlib.h>

/* The answer replaces `out`. */
static bool ask_one(struct rt_leader *leader, uint32_t reader, rt_service *service, void *request,
                    size_t size, struct rt_buffer *out, struct ringtrace_error *error)
{
    struct rt_wire wire = {0};
    rt_carry(rt_request_in(leader, &wire, service), request, size);
    bool done = rt_exchange_one(leader, reader, &wire, error);
    free(out->data);
    *out = wire.bytes;
    out->size *= done;
    return done;
}

struct fetching {
    struct rt_block block;
    size_t size;
};

bool rt_serve_fetch(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                    struct ringtrace_error *error)
{
    struct fetching asked;
    RT_CARRY(request, asked);
    const uint8_t *bytes = rt_loader_read(&part->loader, &asked.block, asked.size, error);
    rt_carry(reply, (void *)bytes, bytes ? asked.size : 0);
    return bytes;
}

static bool fetch(struct rt_remote *remote, const struct rt_block *block, size_t size,
                  struct rt_buffer *out, struct ringtrace_error *error)
{
    struct rt_leader *leader = (struct rt_leader *)remote;
    const struct rt_reader *readers = leader->readers;
    size_t reader = RT_BISECT(i, leader->link.count, readers[i].first_source > block->source) - 1;
    struct fetching asked = {*block, size};
    asked.block.source -= readers[reader].first_source;
    return ask_one(leader, (uint32_t)reader, rt_serve_fetch, &asked, sizeof asked, out, error);
}

bool rt_serve_list(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                   struct ringtrace_error *error)
{
    struct rt_buffer room = {0};
    uint64_t id;
    RT_CARRY(request, id);
    const struct rt_process *process = rt_process_get(part->run, id);
    if (!process || !rt_lists_borrow(process))
        return rt_fail_memory(error);
    const struct rt_buffer *blocks = rt_index_events(part->run, process, &room, error);
    if (blocks)
        rt_carry(reply, blocks->data, blocks->size);
    rt_lists_return(process);
    free(room.data);
    return blocks;
}

static bool list(struct rt_remote *remote, const struct rt_process *process, struct rt_buffer *out,
                 struct ringtrace_error *error)
{
    struct rt_leader *leader = (struct rt_leader *)remote;
    uint64_t id = process->id;
    bool done = ask_one(leader, process->holder - 1, rt_serve_list, &id, sizeof id, out, error);
    RT_EACH (struct rt_block, block, *out)
        rt_block_renumber(block, leader->readers[process->holder - 1].first_source);
    return done;
}

struct visiting {
    rt_answer_visitor *visit;
    void *argument;
};

static bool visit_answer(struct rt_leader *leader, uint32_t reader, void *argument,
                         struct ringtrace_error *error)
{
    const struct visiting *visiting = argument;
    const struct rt_buffer *answer = &leader->readers[reader].wire.bytes;
    return !visiting->visit || visiting->visit(answer->data, answer->size, visiting->argument) ||
           rt_fail_stopped(error);
}

/* Puts one request to each part that has some of the processes. */
static bool ask_parts(struct rt_leader *leader, struct rt_buffer processes, rt_service *service,
                      const void *request, size_t size, struct visiting visiting,
                      struct ringtrace_error *error)
{
    if (!rt_leader_place(leader, error))
        return false;
    RT_EACH (struct rt_process *, process, processes) {
        uint32_t holder = (*process)->holder;
        struct rt_wire *wire = &leader->readers[holder ? holder - 1 : leader->link.count].wire;
        if (!rt_is_request(wire))
            rt_carry(rt_request_in(leader, wire, service), (void *)request, size);
        wire->failed |= !holder && !RT_PUSH(leader->unheld, *process);
    }
    bool done = rt_exchange_each(leader, visit_answer, &visiting, error);
    rt_buffer_close(&leader->unheld);
    return done;
}

bool rt_serve_answer(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                     struct ringtrace_error *error)
{
    size_t size = request->bytes.size - request->at;
    void *answer =
        part->readers->answer(part->run, request->bytes.data + request->at, &size, error);
    bool done = answer != NULL;
    rt_carry(reply, answer, done ? size : 0);
    free(answer);
    return done;
}

enum ringtrace_status
ringtrace_parallel_ask(struct ringtrace_run *run, const struct ringtrace_filter *filter,
                       const void *question, size_t size,
                       bool (*visit)(void *answer, size_t size, void *argument), void *argument,
                       struct ringtrace_error *error)
{
    struct rt_leader *leader = (struct rt_leader *)run->remote;
    if (!leader)
        return rt_error_set(error, RINGTRACE_ERROR_ARGUMENT,
                            "this run has no other readers to ask");
    struct rt_selection selection = {0};
    bool done = rt_selection_open(run, filter, &selection, error) &&
                rt_selection_check_window(run, &selection, error) &&
                ask_parts(leader, selection.processes, rt_serve_answer, question, size,
                          (struct visiting){visit, argument}, error);
    rt_selection_close(&selection);
    return done ? RINGTRACE_OK : error->status;
}

bool rt_serve_seek_region(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                          struct ringtrace_error *error)
{
    (void)reply;
    int32_t region;
    RT_CARRY(request, region);
    return rt_region_seek(part->run, region, error) == RINGTRACE_OK;
}

static enum ringtrace_status seek_region(struct rt_remote *remote, int32_t region,
                                         struct ringtrace_error *error)
{
    struct rt_leader *leader = (struct rt_leader *)remote;
    if (region == leader->known_region)
        return RINGTRACE_ERROR_STOPPED;
    if (leader->is_exchanging)
        return rt_region_seek(leader->run, region, error);
    if (ask_parts(leader, leader->run->processes, rt_serve_seek_region, &region, sizeof region,
                  (struct visiting){0}, error))
        return RINGTRACE_OK;
    leader->known_region = error->status == RINGTRACE_ERROR_STOPPED ? region : 0;
    return error->status;
}

static void close_leader(struct rt_remote *remote)
{
    struct rt_leader *leader = (struct rt_leader *)remote;
    for (uint32_t i = 0; i < leader->link.count; i++) {
        rt_wire_close(&leader->readers[i].wire);
        rt_request(leader, i, rt_serve_close);
    }
    rt_exchange(leader, &(struct ringtrace_error){0});
    for (uint32_t i = 0; i < leader->link.count; i++)
        rt_wire_close(&leader->readers[i].wire);
    free(leader);
}

static bool gather(struct ringtrace_run *run, const char *path, const void *readers,
                   struct ringtrace_error *error)
{
    struct ringtrace_readers link = {0};
    if (!rt_options_copy(readers, "ringtrace_readers", &link, sizeof link, error))
        return false;
    if (!link.count || !link.send || !link.receive || !link.answer)
        return RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT, "readers need a count, and every function");
    struct rt_leader *leader =
        calloc(1, sizeof *leader + ((size_t)link.count + 1) * sizeof *leader->readers);
    if (!leader)
        return rt_fail_memory(error);
    *leader = (struct rt_leader){{fetch, list, seek_region, rt_leader_unite, rt_leader_complete,
                                  close_leader, rt_leader_survey},
                                 link,
                                 run,
                                 {.readers = &leader->link},
                                 {&leader->link, .run = run},
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .details_lock = PTHREAD_MUTEX_INITIALIZER};
    run->remote = &leader->remote;
    run->packs = true;
    run->info.readers = link.count;
    return rt_leader_deal(leader, path, error) && rt_leader_gather(leader, error);
}

enum ringtrace_status ringtrace_parallel_open(const struct ringtrace_readers *readers,
                                              const char *path,
                                              const struct ringtrace_open_options *options,
                                              struct ringtrace_run **run,
                                              struct ringtrace_error *error)
{
    return rt_run_open(path, options, gather, readers, run, error);
}
