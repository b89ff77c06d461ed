#include "inspect/walk.h"

#include "core/clock.h"
#include "inspect/gate.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A periodic tree is written again at every flush, so a rank with thousands of endpoints keeps only
 * the newest of them. */
#define PERIODIC_CHILDREN 256

/* Room to spare for a ucs_string_buffer_t, of 24 bytes. */
struct text {
    uint64_t opaque[16];
};

/* As in <ucs/vfs/base/vfs_obj.h>. A status is a signed byte, and 0 is success. */
static struct {
    int8_t (*list)(const char *path, void (*visit)(const char *name, void *), void *argument);
    int8_t (*read)(const char *path, struct text *text);
    int8_t (*link)(const char *path, struct text *text);
    int8_t (*write)(const char *path, const char *bytes, size_t size);
    void (*text_open)(struct text *text);
    const char *(*text_chars)(const struct text *text);
    void (*text_close)(struct text *text);
} ucs;

#define BIND(member, name) (ucs.member = (__typeof__(ucs.member))dlsym(libucs, name))

bool rt_walk_bind(void *libucs)
{
    /* These two came later than the rest. */
    BIND(link, "ucs_vfs_path_get_link");
    BIND(write, "ucs_vfs_path_write_file");
    return BIND(list, "ucs_vfs_path_list_dir") && BIND(read, "ucs_vfs_path_read_file") &&
           BIND(text_open, "ucs_string_buffer_init") &&
           BIND(text_chars, "ucs_string_buffer_cstr") &&
           BIND(text_close, "ucs_string_buffer_cleanup");
}

struct walk {
    struct rt_buffer *out;
    size_t most_children;
    uint32_t omitted;
    int error;
    char path[PATH_MAX];
};

struct listing {
    struct walk *walk;
    struct rt_buffer names;
    size_t count;
};

/* Runs under UCX's lock on the whole tree, so it only copies. */
static void note_name(const char *name, void *argument)
{
    struct listing *listing = argument;
    if (listing->count++ >= listing->walk->most_children)
        listing->walk->omitted++;
    else if (!rt_buffer_append(&listing->names, name, strlen(name) + 1))
        listing->walk->error = ENOMEM;
}

static void add_node(struct walk *walk, enum rt_node_kind kind, unsigned depth, const char *value)
{
    const char *name = strrchr(walk->path, '/') + 1;
    uint8_t head[] = {(uint8_t)kind, (uint8_t)depth};
    size_t length = strlen(value);
    while (length && value[length - 1] == '\n')
        length--;
    if (!rt_buffer_append(walk->out, head, sizeof head) ||
        !rt_buffer_append(walk->out, name, strlen(name) + 1) ||
        !rt_buffer_append(walk->out, value, length) || !rt_buffer_append(walk->out, "", 1))
        walk->error = ENOMEM;
}

/* Each of UCX's readers refuses the other kinds of node. Asking for the kind would read a file
 * twice. A node that has gone meanwhile is left out. */
static void read_node(struct walk *walk, unsigned depth, struct listing *children)
{
    if (!rt_gate_enter(walk->path)) {
        walk->error = ESHUTDOWN;
        return;
    }
    struct text text;
    ucs.text_open(&text);
    if (!walk->path[0])
        ucs.list("/", note_name, children);
    else if (ucs.read(walk->path, &text) == 0)
        add_node(walk, RT_NODE_FILE, depth - 1, ucs.text_chars(&text));
    else if (ucs.list(walk->path, note_name, children) == 0)
        add_node(walk, RT_NODE_FOLDER, depth - 1, "");
    else if (ucs.link && ucs.link(walk->path, &text) == 0)
        add_node(walk, RT_NODE_LINK, depth - 1, ucs.text_chars(&text));
    ucs.text_close(&text);
    rt_gate_leave();
}

static void descend(struct walk *walk, unsigned depth)
{
    struct listing children = {.walk = walk};
    read_node(walk, depth, &children);
    size_t length = strlen(walk->path);
    for (size_t at = 0, size; !walk->error && at < children.names.size; at += size) {
        const char *name = (const char *)children.names.data + at;
        size = strlen(name) + 1;
        if (depth == RT_TREE_MAX_DEPTH || length + 1 + size > sizeof walk->path ||
            walk->out->size > RT_TREE_MAX_BYTES / 2) {
            walk->omitted++;
            continue;
        }
        walk->path[length] = '/';
        memcpy(walk->path + length + 1, name, size);
        descend(walk, depth + 1);
    }
    free(children.names.data);
}

int rt_walk_tree(enum rt_tree_occasion occasion, struct rt_buffer *out)
{
    struct rt_tree_header header = {rt_clock_ns(CLOCK_REALTIME), occasion, 0};
    size_t start = out->size;
    if (!rt_buffer_append(out, &header, sizeof header))
        return ENOMEM;
    struct walk walk = {
        .out = out, .most_children = occasion == RT_TREE_PERIODIC ? PERIODIC_CHILDREN : SIZE_MAX};
    descend(&walk, 0);
    header.omitted = walk.omitted;
    memcpy(out->data + start, &header, sizeof header);
    return walk.error;
}

static void note_any(const char *name, void *argument)
{
    (void)name;
    *(bool *)argument = true;
}

bool rt_walk_has_folder(const char *path)
{
    bool found = false;
    if (rt_gate_enter(path)) {
        ucs.list(path, note_any, &found);
        rt_gate_leave();
    }
    return found;
}

int rt_walk_set_log_level(const char *level)
{
    static const char path[] = "/ucs/global_opts/log_level";
    if (!ucs.write)
        return ENOTSUP;
    if (!rt_gate_enter(path))
        return ESHUTDOWN;
    int error = ucs.write(path, level, strlen(level)) == 0 ? 0 : EINVAL;
    rt_gate_leave();
    return error;
}
