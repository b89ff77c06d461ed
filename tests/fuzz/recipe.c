#include "recipe.h"

#include "check.h"
#include "formats/definitions.h"
#include "formats/outbox.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FILES 8

struct cook {
    enum rt_recipe_kind kind;
    char folder[sizeof RT_RECIPE_PATH + sizeof((struct rt_ring *)0)->run];
    char path[PATH_MAX]; /* Of the open file, or empty. */
    unsigned files;
    struct rt_buffer content;
    struct rt_bytes header; /* Of the open block; no data without one. */
    struct rt_bytes sections[2];
    struct rt_buffer definitions; /* Of the open block. */
    uint64_t defined;             /* Bytes of them before it. */
};

int rt_recipe_next(struct rt_bytes *rest, struct rt_bytes *part)
{
    const uint8_t *end = (const uint8_t *)rest->data + rest->size;
    const uint8_t *mark = memmem(rest->data, rest->size, RT_RECIPE_MARK, RT_RECIPE_MARK_SIZE);
    if (!mark || mark + RT_RECIPE_MARK_SIZE == end)
        return -1;
    const uint8_t *start = mark + RT_RECIPE_MARK_SIZE + 1;
    const uint8_t *next = memmem(start, (size_t)(end - start), RT_RECIPE_MARK, RT_RECIPE_MARK_SIZE);
    *part = (struct rt_bytes){start, (size_t)((next ? next : end) - start)};
    *rest = (struct rt_bytes){start + part->size, (size_t)(end - start) - part->size};
    return start[-1];
}

static void write_file(const char *path, const struct rt_buffer *content)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    RT_CHECK(fd >= 0 && write(fd, content->data, content->size) == (ssize_t)content->size);
    close(fd);
}

static void end_block(struct cook *cook)
{
    struct rt_block_header header = {0};
    const size_t most = offsetof(struct rt_block_header, sections);
    if (cook->header.data) {
        memcpy(&header, cook->header.data, cook->header.size < most ? cook->header.size : most);
        if (cook->definitions.size) {
            cook->sections[0] = (struct rt_bytes){cook->definitions.data, cook->definitions.size};
            header.first = cook->defined;
            cook->defined += cook->definitions.size;
        }
        if (header.kind == RT_BLOCK_DEFINITIONS)
            header.count = (uint32_t)cook->sections[0].size;
        RT_CHECK(rt_block_append(header, cook->sections[0], cook->sections[1], &cook->content));
    }
    cook->header = cook->sections[0] = cook->sections[1] = (struct rt_bytes){0};
    cook->definitions.size = 0;
}

static void add_definition(struct cook *cook, struct rt_bytes part)
{
    struct rt_definition_header header;
    const char *bytes = part.data;
    const size_t given = sizeof header.kind + sizeof header.id;
    if (part.size < given)
        return;
    memcpy(&header.kind, bytes, sizeof header.kind);
    memcpy(&header.id, bytes + sizeof header.kind, sizeof header.id);
    header.size = (uint32_t)(part.size - given);
    RT_CHECK(rt_buffer_append(&cook->definitions, &header, sizeof header) &&
             rt_buffer_append(&cook->definitions, bytes + given, header.size));
}

static void end_file(struct cook *cook)
{
    end_block(cook);
    if (*cook->path)
        write_file(cook->path, &cook->content);
    cook->content.size = cook->defined = 0;
}

static void begin_file(struct cook *cook, int type, struct rt_bytes bytes)
{
    bool lone = cook->kind == RT_RECIPE_MERGED;
    if ((type == RT_PART_TEXT) != (cook->kind == RT_RECIPE_PROF) || (lone && cook->files))
        return;
    end_file(cook);
    cook->files += type != RT_PART_STATE || !cook->files;
    unsigned number = (cook->files - 1) % MAX_FILES;
    if (lone)
        strcpy(cook->path, RT_RECIPE_PATH);
    else if (type == RT_PART_TEXT)
        snprintf(cook->path, sizeof cook->path, "%s/app.%u.prof", cook->folder, number);
    else
        snprintf(cook->path, sizeof cook->path, "%s/%u%s", cook->folder, number,
                 type == RT_PART_STATE ? RT_STATE_SUFFIX : RT_TRACE_SUFFIX);
    RT_CHECK(rt_buffer_append(&cook->content, bytes.data, bytes.size));
}

static void add_zeros(struct rt_buffer *content, size_t count)
{
    RT_CHECK(rt_buffer_reserve(content, count + 1));
    memset(content->data + content->size, 0, count);
    content->size += count;
}

static void pad(struct cook *cook, struct rt_bytes part)
{
    uint32_t count = 0;
    memcpy(&count, part.data, part.size < sizeof count ? part.size : sizeof count);
    end_block(cook);
    if (cook->content.size < RT_RECIPE_MOST_ZEROS)
        add_zeros(&cook->content, count < RT_RECIPE_MOST_ZEROS ? count : RT_RECIPE_MOST_ZEROS);
}

static void begin_outbox(struct cook *cook, struct rt_bytes slots)
{
    const size_t room = RT_OUTBOX_SLOTS * sizeof(struct rt_outbox_slot);
    end_block(cook);
    uint64_t defined = cook->defined;
    end_file(cook);
    cook->defined = defined;
    snprintf(cook->path, sizeof cook->path, RT_OUTBOX_NAME, RT_RECIPE_RINGS, geteuid(),
             RT_RECIPE_STEM);
    add_zeros(&cook->content, rt_parcel_offset(0));
    memcpy(cook->content.data + offsetof(struct rt_outbox, slots), slots.data,
           slots.size < room ? slots.size : room);
}

static void drop_slashes(char *name, size_t size)
{
    for (char *slash; (slash = memchr(name, '/', size));)
        *slash = '_';
}

/* Recovery writes to the folder that a ring names, so that is always this trace's. */
static void write_ring(struct cook *cook, struct rt_bytes bytes)
{
    const size_t before = offsetof(struct rt_ring, output);
    struct rt_ring header = {0};
    size_t given = bytes.size < before ? bytes.size : before;
    memcpy(&header, bytes.data, given);
    drop_slashes(header.run, sizeof header.run);
    drop_slashes(header.stem, sizeof header.stem);
    RT_CHECK(realpath(RT_RECIPE_PATH, header.output));
    struct rt_buffer ring = {0};
    RT_CHECK(rt_buffer_append(&ring, &header, given < before ? given : sizeof header) &&
             rt_buffer_append(&ring, (const char *)bytes.data + given, bytes.size - given));
    char path[PATH_MAX];
    snprintf(path, sizeof path, RT_RECIPE_RINGS "/" RT_RING_PREFIX "%u-%016llx" RT_RING_SUFFIX,
             geteuid(), (unsigned long long)header.process);
    write_file(path, &ring);
    free(ring.data);

    int length = 0;
    while (length < (int)sizeof header.run - 1 &&
           (isalnum((unsigned char)header.run[length]) || header.run[length] == '-'))
        length++;
    if (length)
        snprintf(cook->folder, sizeof cook->folder, RT_RECIPE_PATH "/%.*s", length, header.run);
}

static void make_folders(struct cook *cook, struct rt_bytes rest)
{
    RT_CHECK(mkdir(RT_RECIPE_RINGS, 0700) == 0);
    if (cook->kind == RT_RECIPE_MERGED)
        return;
    RT_CHECK(mkdir(RT_RECIPE_PATH, 0700) == 0);
    if (cook->kind == RT_RECIPE_PROF)
        return;
    strcpy(cook->folder, RT_RECIPE_PATH "/run");
    struct rt_bytes part;
    for (int type; cook->kind == RT_RECIPE_RING && (type = rt_recipe_next(&rest, &part)) >= 0;)
        if (type == RT_PART_RING)
            write_ring(cook, part);
    RT_CHECK(mkdir(cook->folder, 0700) == 0);
}

void rt_recipe_follow(enum rt_recipe_kind kind, const uint8_t *recipe, size_t size)
{
    struct cook cook = {.kind = kind, .folder = RT_RECIPE_PATH};
    struct rt_bytes rest = {recipe, size};
    struct rt_bytes part;
    make_folders(&cook, rest);
    for (int type; (type = rt_recipe_next(&rest, &part)) >= 0;) {
        if (type == RT_PART_FILE || type == RT_PART_STATE || type == RT_PART_TEXT) {
            begin_file(&cook, type, part);
        } else if (type == RT_PART_FIRST || type == RT_PART_SECOND) {
            cook.sections[type == RT_PART_SECOND] = part;
        } else if (type == RT_PART_HEADER) {
            end_block(&cook);
            cook.header = part;
        } else if (type == RT_PART_DEFINITION) {
            add_definition(&cook, part);
        } else if (type == RT_PART_ZEROS) {
            pad(&cook, part);
        } else if (type == RT_PART_OUTBOX && kind == RT_RECIPE_RING) {
            begin_outbox(&cook, part);
        } else if (type == RT_PART_BYTES) {
            end_block(&cook);
            RT_CHECK(rt_buffer_append(&cook.content, part.data, part.size));
        }
    }
    end_file(&cook);
    free(cook.content.data);
    free(cook.definitions.data);
}
