#include "reader/tree/decode.h"

#include "formats/tree.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Long folder names could otherwise make a small file take any amount of memory. */
#define MOST_EXPANDED_BYTES (16 * (size_t)RT_TREE_MAX_BYTES)

struct decoder {
    const char *next;
    const char *end;
    char path[PATH_MAX];
    size_t starts[RT_TREE_MAX_DEPTH + 1]; /* Of a name at each depth. */
    unsigned deepest;                     /* That the next node may have. */
    struct rt_buffer leaves;              /* struct ringtrace_ucx_leaf * */
    size_t expanded_bytes;
};

static const char *take_text(struct decoder *decoder)
{
    const char *text = decoder->next;
    const char *end = memchr(text, '\0', (size_t)(decoder->end - text));
    if (!end)
        return NULL;
    decoder->next = end + 1;
    return text;
}

static int add_leaf(struct decoder *decoder, const char *value, bool is_link)
{
    struct ringtrace_ucx_leaf *leaf;
    size_t size = sizeof *leaf + strlen(decoder->path) + strlen(value) + 2;
    if ((decoder->expanded_bytes += size) > MOST_EXPANDED_BYTES)
        return EPROTO;
    if (!(leaf = malloc(size)) || !RT_PUSH(decoder->leaves, leaf)) {
        free(leaf);
        return ENOMEM;
    }
    char *path = (char *)(leaf + 1);
    char *copy = stpcpy(path, decoder->path) + 1;
    stpcpy(copy, value);
    *leaf = (struct ringtrace_ucx_leaf){path, copy, is_link};
    return 0;
}

static int take_node(struct decoder *decoder)
{
    if (decoder->end - decoder->next < 2)
        return EPROTO;
    unsigned kind = (uint8_t)*decoder->next++;
    unsigned depth = (uint8_t)*decoder->next++;
    const char *name = take_text(decoder);
    const char *value = name ? take_text(decoder) : NULL;
    if (!value || depth > decoder->deepest || depth >= RT_TREE_MAX_DEPTH || !*name ||
        strchr(name, '/') || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
        decoder->starts[depth] + strlen(name) + 2 > sizeof decoder->path)
        return EPROTO;

    char *end = stpcpy(decoder->path + decoder->starts[depth], name);
    decoder->deepest = depth + (kind == RT_NODE_FOLDER);
    if (kind == RT_NODE_FILE || kind == RT_NODE_LINK)
        return add_leaf(decoder, value, kind == RT_NODE_LINK);
    *end++ = '/';
    decoder->starts[depth + 1] = (size_t)(end - decoder->path);
    return 0;
}

static int compare_leaves(const void *a, const void *b)
{
    return strcmp((*(struct ringtrace_ucx_leaf *const *)a)->path,
                  (*(struct ringtrace_ucx_leaf *const *)b)->path);
}

int rt_tree_decode(struct rt_bytes bytes, struct ringtrace_ucx_tree *tree)
{
    struct rt_tree_header header;
    if (bytes.size < sizeof header)
        return EPROTO;
    memcpy(&header, bytes.data, sizeof header);
    tree->source = header.occasion == RT_TREE_ASKED   ? RINGTRACE_UCX_LIVE
                   : header.occasion == RT_TREE_FINAL ? RINGTRACE_UCX_FINAL
                                                      : RINGTRACE_UCX_PERIODIC;
    tree->taken_unix_ns = (int64_t)(header.realtime_ns & INT64_MAX);
    tree->omitted = header.omitted;

    const char *start = bytes.data;
    struct decoder decoder = {.next = start + sizeof header, .end = start + bytes.size};
    int error = 0;
    while (!error && decoder.next < decoder.end)
        error = take_node(&decoder);
    RT_SORT(decoder.leaves, struct ringtrace_ucx_leaf *, compare_leaves);
    tree->leaves = RT_ITEMS(decoder.leaves, const struct ringtrace_ucx_leaf *);
    tree->leaf_count = RT_COUNT(decoder.leaves, struct ringtrace_ucx_leaf *);
    return error;
}

void ringtrace_ucx_tree_close(struct ringtrace_ucx_tree *tree)
{
    if (!tree)
        return;
    for (size_t i = 0; i < tree->leaf_count; i++)
        free((void *)tree->leaves[i]);
    free((void *)tree->leaves);
    free(tree);
}
