/* Carries functions and frames to another reader of the same release. Structures go as they are,
 * each followed by its texts: the functions, the frames with callers first, and the unusable
 * binaries. */
#include "reader/sites/agreement.h"
#include "reader/stacks/stacks.h"

#include <stdlib.h>

struct record {
    enum {
        FUNCTION,
        FRAME,
        BINARY
    } kind;
    const void *address;
    union {
        struct ringtrace_function function;
        struct ringtrace_stack frame;
        struct rt_open_binary binary;
    };
};

static bool put_text(struct rt_buffer *out, const char *text)
{
    return !text || rt_buffer_append(out, text, strlen(text) + 1);
}

static bool put_all(const struct ringtrace_stacks *stacks, struct rt_buffer *out)
{
    bool done = true;
    RT_EACH_ENTRY (const struct rt_known_function, known, stacks->functions) {
        const struct record record = {FUNCTION, known->function, .function = *known->function};
        done = done && RT_PUSH(*out, record) && put_text(out, record.function.full_name) &&
               put_text(out, record.function.module);
    }
    RT_EACH_ENTRY (const struct rt_known_stack, known, stacks->stacks) {
        const struct record record = {FRAME, known->stack, .frame = *known->stack};
        done = done && RT_PUSH(*out, record) && put_text(out, record.frame.file);
    }
    RT_EACH_ENTRY (const struct rt_open_binary, each, stacks->resolver.binaries) {
        const struct record record = {BINARY, .binary = *each};
        done = done && (each->binary ||
                        (RT_PUSH(*out, record) && put_text(out, each->key.path) &&
                         put_text(out, each->why) &&
                         rt_buffer_append(out, each->key.identity, each->key.identity_size)));
    }
    return done;
}

enum ringtrace_status ringtrace_stacks_export(struct ringtrace_stacks *stacks, void **bytes,
                                              size_t *size, struct ringtrace_error *error)
{
    struct rt_buffer out = {0};
    pthread_mutex_lock(&stacks->resolver.lock);
    if (stacks->resolver.out_of_memory || !put_all(stacks, &out)) {
        stacks->resolver.out_of_memory = true;
        free(out.data);
        out = (struct rt_buffer){0};
    }
    *bytes = out.data;
    *size = out.size;
    return rt_stacks_unlock(stacks, true, error);
}

static const char *get_text(struct ringtrace_stacks *stacks, const char *theirs, const char **at)
{
    const char *text = theirs ? *at : NULL;
    *at += text ? strlen(text) + 1 : 0;
    return rt_resolver_text(&stacks->resolver, text);
}

static void get_binary(struct ringtrace_stacks *stacks, struct rt_open_binary binary,
                       const char **at)
{
    binary.key.path = get_text(stacks, binary.key.path, at);
    binary.why = get_text(stacks, binary.why, at);
    binary.key.identity = rt_resolver_keep(&stacks->resolver, *at, binary.key.identity_size);
    *at += binary.key.identity_size;
    struct rt_open_binary *known =
        rt_resolver_insert(&stacks->resolver, &stacks->unread, &binary.key);
    if (known && !known->why)
        known->why = binary.why;
}

static const void *note(struct ringtrace_stacks *stacks, const void *theirs, const void *own)
{
    struct rt_imported *imported =
        rt_resolver_insert(&stacks->resolver, &stacks->imported, (const void *)&theirs);
    return imported ? imported->own = own : NULL;
}

static const void *get_object(struct ringtrace_stacks *stacks, const struct record *record,
                              const char **at)
{
    if (record->kind == FUNCTION) {
        const char *name = get_text(stacks, record->function.full_name, at);
        return rt_function_named(stacks, record->function.kind, name,
                                 get_text(stacks, record->function.module, at));
    }
    const struct ringtrace_stack *frame = &record->frame;
    return rt_stack_push(
        stacks, ringtrace_stacks_imported(stacks, frame->caller),
        (struct rt_frame){ringtrace_stacks_imported(stacks, frame->function),
                          note(stacks, frame->file, get_text(stacks, frame->file, at)), frame->line,
                          frame->inlined});
}

enum ringtrace_status ringtrace_stacks_import(struct ringtrace_stacks *stacks, const void *bytes,
                                              size_t size, struct ringtrace_error *error)
{
    pthread_mutex_lock(&stacks->resolver.lock);
    rt_table_clear(&stacks->imported);
    for (const char *at = bytes;
         (size_t)(at - (const char *)bytes) < size && !stacks->resolver.out_of_memory;) {
        struct record record;
        memcpy(&record, at, sizeof record);
        at += sizeof record;
        if (record.kind == BINARY)
            get_binary(stacks, record.binary, &at);
        else
            note(stacks, record.address, get_object(stacks, &record, &at));
    }
    return rt_stacks_unlock(stacks, true, error);
}

const void *ringtrace_stacks_imported(const struct ringtrace_stacks *stacks, const void *theirs)
{
    const struct rt_imported *found = rt_table_find(&stacks->imported, (const void *)&theirs);
    return found ? found->own : NULL;
}

enum ringtrace_status ringtrace_stacks_agree(struct ringtrace_stacks *stacks,
                                             struct ringtrace_share *share,
                                             struct ringtrace_error *error)
{
    return rt_resolver_agree(&stacks->resolver, share, error);
}
