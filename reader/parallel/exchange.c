/* Requests and replies. A request is the run's key, a service and what that takes; a reply is an
 * error and the answer. An empty request dismisses a reader. Every request gets one reply, whatever
 * fails, so that no reader is left waiting. */
#include "reader/parallel/parallel.h"
#include "reader/store/groups.h"

#include <stdlib.h>

/* NULL if the wire has failed, or does now. */
static const void *take(struct rt_wire *wire, size_t size)
{
    wire->failed |= !wire->bytes.data || size > wire->bytes.size - wire->at;
    wire->at += wire->failed ? 0 : size;
    return wire->failed ? NULL : wire->bytes.data + wire->at - size;
}

void rt_carry(struct rt_wire *wire, void *value, size_t size)
{
    const void *bytes;
    if (!wire->pool)
        wire->failed |= !rt_buffer_append(&wire->bytes, value, size);
    else if ((bytes = take(wire, size)))
        memcpy(value, bytes, size);
    else
        memset(value, 0, size);
}

void rt_carry_buffer(struct rt_wire *wire, struct rt_buffer *buffer)
{
    size_t size = buffer->size;
    RT_CARRY(wire, size);
    if (wire->pool) {
        uint8_t *data = size ? malloc(size) : NULL;
        wire->failed |= size && !data;
        *buffer = data ? (struct rt_buffer){data, size, size} : (struct rt_buffer){0};
    }
    if (buffer->size)
        rt_carry(wire, buffer->data, size);
}

void rt_carry_text(struct rt_wire *wire, const char **text)
{
    size_t size = !wire->pool && *text ? strlen(*text) + 1 : 0;
    RT_CARRY(wire, size);
    if (!wire->pool) {
        rt_carry(wire, (void *)*text, size);
        return;
    }
    const char *bytes = size ? take(wire, size) : NULL;
    *text = bytes ? rt_pool_add(wire->pool, bytes, size - 1) : NULL;
    wire->failed |= size && !*text;
}

void rt_carry_group(struct rt_wire *wire, const struct ringtrace_group **group)
{
    uint32_t count = !wire->pool && *group ? (*group)->range_count : 0;
    RT_CARRY(wire, count);
    size_t size = count * sizeof(struct ringtrace_rank_range);
    if (!wire->pool) {
        rt_carry(wire, count ? (void *)(*group)->ranges : NULL, size);
        return;
    }
    const char *ranges = count ? take(wire, size) : NULL;
    *group = ranges ? rt_group_add(wire->pool, ranges, count) : NULL;
    wire->failed |= count && !*group;
}

void rt_carry_error(struct rt_wire *wire, struct ringtrace_error *error)
{
    RT_CARRY(wire, error->status);
    if (error->status)
        RT_CARRY(wire, error->message);
}

void rt_carry_source(struct rt_wire *wire, struct rt_source *source)
{
    RT_CARRY(wire, *source);
    rt_carry_text(wire, &source->path);
    rt_carry_text(wire, &source->container);
    if (wire->pool)
        source->held = (struct rt_buffer){0};
}

bool rt_serve_close(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                    struct ringtrace_error *error)
{
    (void)request, (void)reply, (void)error;
    if (!part->run)
        return true;
    if (part->all.data) {
        free(part->run->processes.data);
        part->run->processes = part->all;
    }
    free(part->farewells);
    rt_loader_close(&part->loader);
    ringtrace_run_close(part->run);
    *part = (struct rt_part){.readers = part->readers};
    return true;
}

static bool open_part(struct rt_part *part, struct ringtrace_error *error)
{
    if (!part->run && (part->run = rt_run_make(NULL, error))) {
        part->run->partial = part->run->aligned.done = part->run->packs = true;
        rt_loader_open(&part->loader, part->run);
        part->farewells = calloc(part->readers->count, sizeof *part->farewells);
    }
    return part->run && (part->farewells || part->run->remote);
}

static rt_service *const services[] = {
    rt_serve_catalog,     rt_serve_offer,   rt_serve_take,  rt_serve_keep,     rt_serve_resolve,
    rt_serve_seat,        rt_serve_indexes, rt_serve_place, rt_serve_details,  rt_serve_answer,
    rt_serve_seek_region, rt_serve_list,    rt_serve_fetch, rt_serve_together, rt_serve_close};

/* What follows it is aligned. */
struct heading {
    _Alignas(max_align_t) uintptr_t key;
    size_t service;
};

/* Replaces the request with the reply, which is empty for lack of memory. `part` may be NULL for
 * the same reason. */
static void serve(struct rt_part *part, struct rt_wire *wire)
{
    const struct heading *heading = (const void *)wire->bytes.data;
    struct ringtrace_error error = {RINGTRACE_OK, ""};
    struct rt_wire reply = {0};
    rt_carry_error(&reply, &error);
    wire->failed = !part || !open_part(part, &error);
    wire->pool = wire->failed ? NULL : &part->run->pool;
    wire->at = sizeof *heading;
    if (!wire->failed && !services[heading->service](part, wire, &reply, &error)) {
        reply.bytes.size = 0;
        rt_carry_error(&reply, &error);
    }
    if (!rt_wire_close(wire) || reply.failed)
        reply.bytes.size = 0;
    rt_buffer_trim(&reply.bytes);
    *wire = (struct rt_wire){.bytes = reply.bytes};
}

static struct rt_wire receive(const struct ringtrace_readers *link, uint32_t from)
{
    size_t size;
    void *bytes = link->receive(from, &size, link->argument);
    return (struct rt_wire){.bytes = {bytes, size, size}};
}

void ringtrace_parallel_serve(const struct ringtrace_readers *readers)
{
    struct known_part {
        uintptr_t key;
        struct rt_part part;
    };
    struct rt_table parts = RT_TABLE_OF(struct known_part);
    struct rt_wire wire;
    while ((wire = receive(readers, 0)).bytes.size) {
        struct known_part *known = rt_table_insert(&parts, wire.bytes.data);
        if (known)
            known->part.readers = readers;
        serve(known ? &known->part : NULL, &wire);
        readers->send(0, wire.bytes.data, wire.bytes.size, readers->argument);
        free(wire.bytes.data);
    }
    free(wire.bytes.data);
    RT_EACH_ENTRY (struct known_part, known, parts)
        rt_serve_close(&known->part, NULL, NULL, NULL);
    rt_table_close(&parts);
}

void ringtrace_parallel_dismiss(const struct ringtrace_readers *readers)
{
    for (uint32_t reader = 1; reader < readers->count; reader++)
        readers->send(reader, NULL, 0, readers->argument);
}

bool rt_wire_close(struct rt_wire *wire)
{
    bool whole = !wire->failed;
    free(wire->bytes.data);
    *wire = (struct rt_wire){0};
    return whole;
}

struct rt_wire *rt_request_in(struct rt_leader *leader, struct rt_wire *wire, rt_service *service)
{
    struct heading heading = {.key = (uintptr_t)leader};
    if (wire->pool)
        rt_wire_close(wire);
    while (services[heading.service] != service)
        heading.service++;
    if (!wire->bytes.size)
        RT_CARRY(wire, heading);
    return wire;
}

/* The leader serves for itself, and for the rest. */
static bool is_remote(const struct rt_leader *leader, uint32_t reader)
{
    return reader && reader < leader->link.count;
}

/* True if a reply is then due. */
static bool send_request(const struct rt_leader *leader, uint32_t reader,
                         const struct rt_wire *wire)
{
    bool sends = is_remote(leader, reader) && rt_is_request(wire) && !wire->failed;
    if (sends)
        leader->link.send(reader, wire->bytes.data, wire->bytes.size, leader->link.argument);
    return sends;
}

/* Meanwhile the run is a part, of the processes in question. */
static void serve_rest(struct rt_leader *leader, struct rt_wire *wire)
{
    struct ringtrace_run *run = leader->run;
    const struct rt_buffer all = run->processes;
    bool listed = run->listed, aligned = run->aligned.done;
    run->processes = leader->unheld;
    run->partial = run->aligned.done = true;
    run->info.readers = 1;
    serve(&leader->rest, wire);
    run->processes = all;
    run->listed = listed;
    run->aligned.done = aligned;
    run->partial = false;
    run->info.readers = leader->link.count;
}

/* `early` is the reply, if that has come already. */
static bool await_answer(struct rt_leader *leader, uint32_t reader, struct rt_wire *wire,
                         const struct rt_wire *early, struct ringtrace_error *error)
{
    if (wire->failed || !rt_is_request(wire))
        return rt_wire_close(wire) || rt_fail_memory(error);
    if (is_remote(leader, reader)) {
        rt_wire_close(wire);
        *wire = early ? *early : receive(&leader->link, reader);
    } else if (reader) {
        serve_rest(leader, wire);
    } else {
        serve(&leader->own, wire);
    }
    wire->pool = &leader->run->pool;
    rt_carry_error(wire, error);
    if (wire->failed)
        return rt_fail_memory(error);
    memmove(wire->bytes.data, wire->bytes.data + wire->at, wire->bytes.size -= wire->at);
    wire->at = 0;
    return error->status == RINGTRACE_OK;
}

bool rt_exchange_each(struct rt_leader *leader, rt_answer_taker *take_answer, void *argument,
                      struct ringtrace_error *error)
{
    struct ringtrace_error later = {RINGTRACE_OK, ""};
    bool done = leader->is_exchanging = true;
    for (uint32_t i = 0; i < leader->link.count; i++)
        leader->readers[i].owes_reply = send_request(leader, i, &leader->readers[i].wire);
    for (uint32_t i = 0; i <= leader->link.count; i++) {
        struct rt_reader *reader = &leader->readers[i];
        done &= await_answer(leader, i, &reader->wire, reader->owes_reply ? NULL : &reader->early,
                             done ? error : &later);
        reader->owes_reply = false;
        if (take_answer && reader->wire.pool) {
            done = done && take_answer(leader, i, argument, error);
            rt_wire_close(&reader->wire);
        }
    }
    leader->is_exchanging = false;
    return done;
}

bool rt_exchange(struct rt_leader *leader, struct ringtrace_error *error)
{
    return rt_exchange_each(leader, NULL, NULL, error);
}

bool rt_exchange_one(struct rt_leader *leader, uint32_t reader, struct rt_wire *wire,
                     struct ringtrace_error *error)
{
    pthread_mutex_lock(&leader->lock);
    struct rt_reader *asked = &leader->readers[reader];
    if (asked->owes_reply)
        asked->early = receive(&leader->link, reader);
    asked->owes_reply = false;
    send_request(leader, reader, wire);
    bool done = await_answer(leader, reader, wire, NULL, error);
    pthread_mutex_unlock(&leader->lock);
    return done;
}
