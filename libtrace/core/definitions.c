/* The writing end of the definitions stream. */
#include "state.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t writer = PTHREAD_MUTEX_INITIALIZER;
static bool torn; /* The stream stops inside a definition, so nothing more can follow. */

static size_t room(void)
{
    const struct rt_ring *ring = rt_state.ring;
    return ring->definitions_capacity - (ring->definitions_head - ring->definitions_tail);
}

static bool has_room(const void *size)
{
    return room() >= *(const size_t *)size;
}

static bool await_room(size_t size)
{
    if (room() >= size)
        return true;
    /* After a failed write the drain will make no room, however long we wait. */
    if (!rt_state.ring->write_errno && rt_drain_await(has_room, &size))
        return true;
    rt_state.ring->gap_causes |= RT_GAP_DEFINITIONS;
    return false;
}

static void put(struct rt_bytes bytes)
{
    struct rt_ring *ring = rt_state.ring;
    char *stream = rt_ring_at(ring, ring->definitions_offset);
    for (size_t done = 0; done < bytes.size;) {
        torn = torn || !await_room(1);
        if (torn)
            return;
        size_t index = ring->definitions_head % ring->definitions_capacity;
        size_t size = bytes.size - done;
        size_t available = room();
        size = size < available ? size : available;
        size =
            size < ring->definitions_capacity - index ? size : ring->definitions_capacity - index;
        memcpy(stream + index, (const char *)bytes.data + done, size);
        ring->definitions_head += size;
        done += size;
    }
}

void rt_define(enum rt_definition_kind kind, uint64_t id, struct rt_bytes head,
               struct rt_bytes rest)
{
    if (!rt_state.recording)
        return;
    RT_BUSY;
    for (struct rt_extension *each = rt_state.extensions; each; each = each->next)
        if (each->defined)
            each->defined(kind, id, head, rest);
    struct rt_ring *ring = rt_state.ring;
    if (head.size + rest.size > RT_DEFINITION_MAX) {
        ring->gap_causes |= RT_GAP_DEFINITIONS;
        return;
    }
    struct rt_definition_header header = {kind, (uint32_t)(head.size + rest.size), id};
    size_t half = ring->definitions_capacity / 2;
    size_t size = sizeof header + header.size;

    pthread_mutex_lock(&writer);
    size_t room_before = room();
    /* One that fits is written whole or not at all; only a huge one can tear the stream. */
    if (await_room(size < half ? size : half)) {
        put((struct rt_bytes){&header, sizeof header});
        put(head);
        put(rest);
    }
    if (room_before >= half && room() < half)
        rt_bell_ring(&rt_state.work);
    pthread_mutex_unlock(&writer);
}

void rt_define_name(enum ringtrace_name_space space, uint32_t number, const char *text)
{
    rt_define(RT_DEFINE_NAME, (uint64_t)space << 32 | number, (struct rt_bytes){text, strlen(text)},
              (struct rt_bytes){0});
}

void rt_define_property(const char *key, const char *format, ...)
{
    RT_KEEP_ERRNO;
    char *value;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&value, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    rt_define(RT_DEFINE_PROPERTY, 0, (struct rt_bytes){key, strlen(key) + 1},
              (struct rt_bytes){value, (size_t)length});
    free(value);
}
