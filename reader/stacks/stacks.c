/* Names the frames of the stacks that are asked for, each address once. */
#include "reader/stacks/stacks.h"

#include "reader/sites/names.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

/* The function of machine code that starts at an address. */
struct known_start {
    struct rt_spot key;
    const struct ringtrace_function *function;
};

enum ringtrace_status ringtrace_stacks_open(const struct ringtrace_run *run,
                                            struct ringtrace_stacks **stacks,
                                            struct ringtrace_error *error)
{
    *stacks = malloc(sizeof **stacks);
    if (!*stacks) {
        rt_fail_memory(error);
        return error->status;
    }
    **stacks = (struct ringtrace_stacks){.functions = RT_TABLE_OF(struct rt_known_function),
                                         .starts = RT_TABLE_OF(struct known_start),
                                         .stacks = RT_TABLE_OF(struct rt_known_stack),
                                         .imported = RT_TABLE_OF(struct rt_imported),
                                         .unread = RT_TABLE_OF(struct rt_open_binary)};
    rt_resolver_open(&(*stacks)->resolver);
    rt_stack_records_open(&(*stacks)->records, run, &(*stacks)->resolver);
    return RINGTRACE_OK;
}

void ringtrace_stacks_close(struct ringtrace_stacks *stacks)
{
    if (!stacks)
        return;
    for (size_t i = 0; i < stacks->functions.count; i++)
        free(((struct rt_known_function *)rt_table_at(&stacks->functions, i))->function);
    for (size_t i = 0; i < stacks->stacks.count; i++)
        free(((struct rt_known_stack *)rt_table_at(&stacks->stacks, i))->stack);
    rt_table_close(&stacks->functions);
    rt_table_close(&stacks->starts);
    rt_table_close(&stacks->stacks);
    rt_table_close(&stacks->imported);
    rt_table_close(&stacks->unread);
    rt_stack_records_close(&stacks->records);
    rt_resolver_close(&stacks->resolver);
    free(stacks->path.data);
    free(stacks);
}

void ringtrace_stacks_ignore_binaries(struct ringtrace_stacks *stacks)
{
    pthread_mutex_lock(&stacks->resolver.lock);
    stacks->ignores_binaries = true;
    pthread_mutex_unlock(&stacks->resolver.lock);
}

/* Without memory, these give NULL. The resolver notes it, and the lookup fails when it ends. */

static void *copy_of(struct ringtrace_stacks *stacks, const void *bytes, size_t size)
{
    void *copy = malloc(size);
    stacks->resolver.out_of_memory |= !copy;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

const struct ringtrace_function *rt_function_named(struct ringtrace_stacks *stacks,
                                                   enum ringtrace_frame_kind kind, const char *name,
                                                   const char *module)
{
    struct rt_resolver *resolver = &stacks->resolver;
    struct rt_known_function *known =
        name ? rt_resolver_insert(resolver, &stacks->functions,
                                  &(struct rt_function_name){name, module, kind})
             : NULL;
    if (known && !known->function) {
        const struct ringtrace_function function = {
            (uint32_t)stacks->functions.count - 1, kind,
            rt_resolver_adopt(resolver, rt_name_shorten(name)), name, module};
        known->function = copy_of(stacks, &function, sizeof function);
    }
    return known ? known->function : NULL;
}

/* One that is not machine code, nor Python. */
static const struct ringtrace_function *function_of_kind(struct ringtrace_stacks *stacks,
                                                         uint16_t kind, uint16_t call)
{
    struct rt_resolver *resolver = &stacks->resolver;
    const char *name = ringtrace_call_name(call);
    switch (kind) {
    case RT_NODE_CALL:
        return rt_function_named(stacks, RINGTRACE_FRAME_CALL,
                                 name ? rt_resolver_text(resolver, name)
                                      : rt_resolver_format(resolver, "MPI call %u", call),
                                 NULL);
    case RT_NODE_KERNEL:
        return rt_function_named(stacks, RINGTRACE_FRAME_KERNEL,
                                 rt_resolver_text(resolver, "[kernel]"), NULL);
    case RT_NODE_CUT:
        return rt_function_named(stacks, RINGTRACE_FRAME_CUT,
                                 rt_resolver_text(resolver, "[unknown callers]"), NULL);
    default:
        return rt_function_named(stacks, RINGTRACE_FRAME_UNKNOWN,
                                 rt_resolver_text(resolver, "[unknown]"), NULL);
    }
}

/* The trace's symbol comes first, so that the name is the same with and without the binary. */
static const struct ringtrace_function *function_holding(struct ringtrace_stacks *stacks,
                                                         const struct rt_spot *spot,
                                                         struct rt_binary *binary)
{
    struct rt_resolver *resolver = &stacks->resolver;
    const struct rt_spot start = {spot->module, spot->symbol,
                                  .address = spot->address - spot->offset};
    struct known_start *known = rt_resolver_insert(resolver, &stacks->starts, &start);
    if (!known || known->function)
        return known ? known->function : NULL;
    const char *symbol =
        spot->symbol || !binary ? spot->symbol : rt_binary_symbol(binary, start.address);
    /* Python's extensions end in a long tag, such as ".cpython-311-x86_64-linux-gnu.so". */
    const char *file = rt_file_name(start.module.path), *tag = strstr(file, ".cpython-");
    const char *name =
        symbol ? rt_resolver_adopt(resolver, rt_name_of_function(rt_name_as_called(symbol)))
               : rt_resolver_format(resolver, "%.*s+0x%" PRIx64, tag ? (int)(tag - file) : NAME_MAX,
                                    file, start.address);
    return known->function =
               rt_function_named(stacks, RINGTRACE_FRAME_NATIVE, name, start.module.path);
}

static const struct ringtrace_function *function_inlined(struct ringtrace_stacks *stacks,
                                                         const struct rt_spot *spot,
                                                         struct rt_binary *binary, size_t frame)
{
    struct rt_resolver *resolver = &stacks->resolver;
    const char *name = rt_binary_function(binary, frame);
    return name ? rt_function_named(stacks, RINGTRACE_FRAME_NATIVE,
                                    rt_resolver_text(resolver, name), spot->module.path)
                : function_of_kind(stacks, RT_NODE_UNKNOWN, 0);
}

/* The lines and inlined functions of the C library and of the tracer would tell a user nothing. */
static bool has_useful_lines(const char *path)
{
    static const char *const others[] = {"/libc.so", "/libm.so", "/libringtrace.so",
                                         "/lib/ringtrace/"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strstr(path, others[i]))
            return false;
    return true;
}

/* Returns how many there are. */
static size_t find_native_frames(struct ringtrace_stacks *stacks, const struct rt_spot *spot,
                                 struct rt_frame frames[RT_MAX_INLINED])
{
    const char *path = spot->module.path;
    bool has_lines = !(spot->flags & RT_NODE_WHOLE_FUNCTION) && has_useful_lines(path);
    /* A module without a folder, such as the vDSO, is no file. */
    struct rt_binary *binary =
        *path == '/' && !stacks->ignores_binaries && (has_lines || !spot->symbol)
            ? rt_resolver_binary(&stacks->resolver, &spot->module).binary
            : NULL;
    const struct rt_source_line *lines = NULL;
    size_t count = binary && has_lines ? rt_binary_find(binary, spot->address, &lines) : 0;
    for (size_t i = 0; i < count; i++)
        frames[i] = (struct rt_frame){i ? function_inlined(stacks, spot, binary, i) : NULL,
                                      rt_resolver_text(&stacks->resolver, lines[i].file),
                                      lines[i].line, i > 0};
    frames[0].function = function_holding(stacks, spot, binary);
    return RT_MAX(count, 1);
}

static void find_frames(struct ringtrace_stacks *stacks, struct rt_known_spot *known)
{
    const struct rt_spot *spot = &known->key;
    struct rt_frame frames[RT_MAX_INLINED] = {0};
    size_t count = 1;
    if (spot->kind == RT_NODE_NATIVE) {
        count = find_native_frames(stacks, spot, frames);
    } else if (spot->kind == RT_NODE_PYTHON) {
        const char *file = spot->module.path;
        frames[0].function = rt_function_named(stacks, RINGTRACE_FRAME_PYTHON, spot->symbol, file);
        frames[0].line = file ? spot->offset : 0;
        frames[0].file = frames[0].line ? file : NULL;
    } else {
        frames[0].function = function_of_kind(stacks, spot->kind, (uint16_t)spot->address);
    }
    known->frames = rt_resolver_keep(&stacks->resolver, frames, count * sizeof *frames);
    known->frame_count = known->frames ? count : 0;
}

const struct ringtrace_stack *rt_stack_push(struct ringtrace_stacks *stacks,
                                            const struct ringtrace_stack *caller,
                                            struct rt_frame frame)
{
    struct rt_known_stack *known = rt_resolver_insert(&stacks->resolver, &stacks->stacks,
                                                      &(struct rt_stack_key){caller, frame});
    if (known && !known->stack) {
        const struct ringtrace_stack stack = {(uint32_t)stacks->stacks.count - 1,
                                              caller ? caller->depth + 1 : 0,
                                              caller,
                                              frame.function,
                                              frame.file,
                                              frame.line,
                                              frame.inlined};
        known->stack = copy_of(stacks, &stack, sizeof stack);
    }
    return known ? known->stack : NULL;
}

static bool is_in_libc(const struct ringtrace_function *function)
{
    const char *file = function && function->module ? rt_file_name(function->module) : "";
    return !strncmp(file, "libc.so", 7) || !strncmp(file, "libc-2", 6) ||
           !strncmp(file, "libpthread", 10);
}

/* The C library's function that a program called stands for all that is inside it. Those that start
 * a process or a thread were not called so. */
static bool is_folded(const struct ringtrace_stack *caller, const struct rt_known_spot *spot)
{
    return caller && caller->depth > 1 && spot->frame_count && is_in_libc(caller->function) &&
           !is_in_libc(caller->caller->function) && is_in_libc(spot->frames->function);
}

static const struct ringtrace_stack *push_spot(struct ringtrace_stacks *stacks,
                                               const struct ringtrace_stack *stack, uint32_t index)
{
    struct rt_known_spot *spot = rt_table_at(&stacks->records.spots, index);
    if (!spot->frames)
        find_frames(stacks, spot);
    if (is_folded(stack, spot))
        return stack;
    if (stack && stack->depth + spot->frame_count >= RINGTRACE_STACK_MAX_DEPTH)
        stack = rt_stack_push(
            stacks, NULL, (struct rt_frame){.function = function_of_kind(stacks, RT_NODE_CUT, 0)});
    for (size_t i = 0; i < spot->frame_count; i++)
        stack = rt_stack_push(stacks, stack, spot->frames[i]);
    return stack;
}

static const struct ringtrace_stack *stack_of(struct ringtrace_stacks *stacks, uint32_t number)
{
    const struct ringtrace_stack *stack = NULL;
    stacks->path.size = 0;
    while (number && !stack) {
        struct rt_joined_node *node = rt_table_at(&stacks->records.nodes, number - 1);
        stack = node->stack;
        number = node->key.caller;
        stacks->resolver.out_of_memory |= !stack && !RT_PUSH(stacks->path, node);
    }
    for (size_t i = RT_COUNT(stacks->path, struct rt_joined_node *); i--;) {
        struct rt_joined_node *node = RT_ITEMS(stacks->path, struct rt_joined_node *)[i];
        stack = node->stack = push_spot(stacks, stack, node->key.spot);
    }
    return stack;
}

enum ringtrace_status rt_stacks_unlock(struct ringtrace_stacks *stacks, bool done,
                                       struct ringtrace_error *error)
{
    if (stacks->resolver.out_of_memory)
        done = rt_fail_memory(error);
    pthread_mutex_unlock(&stacks->resolver.lock);
    return done ? RINGTRACE_OK : error->status;
}

enum ringtrace_status ringtrace_stacks_find(struct ringtrace_stacks *stacks,
                                            const struct ringtrace_process *process, uint32_t item,
                                            const struct ringtrace_stack **stack,
                                            struct ringtrace_error *error)
{
    *stack = NULL;
    if (!item)
        return RINGTRACE_OK;
    pthread_mutex_lock(&stacks->resolver.lock);
    const struct rt_process_records *own = rt_stack_records_of(&stacks->records, process, error);
    const struct ringtrace_stack *found = own ? stack_of(stacks, rt_process_node(own, item)) : NULL;
    *stack = stacks->resolver.out_of_memory ? NULL : found;
    return rt_stacks_unlock(stacks, own, error);
}

enum ringtrace_status ringtrace_stacks_thread(struct ringtrace_stacks *stacks,
                                              const struct ringtrace_process *process, int32_t peer,
                                              const struct ringtrace_sampled_thread **thread,
                                              struct ringtrace_error *error)
{
    pthread_mutex_lock(&stacks->resolver.lock);
    const struct rt_process_records *own = rt_stack_records_of(&stacks->records, process, error);
    *thread = own && !stacks->resolver.out_of_memory ? rt_process_thread(own, peer) : NULL;
    return rt_stacks_unlock(stacks, own, error);
}

void ringtrace_stacks_forget(struct ringtrace_stacks *stacks,
                             const struct ringtrace_process *process)
{
    pthread_mutex_lock(&stacks->resolver.lock);
    rt_stack_records_forget(&stacks->records, process);
    pthread_mutex_unlock(&stacks->resolver.lock);
}

/* A program is of more interest than its libraries. */
static bool comes_before(const char *path, const char *other)
{
    int order = !!strstr(rt_file_name(path), ".so") - !!strstr(rt_file_name(other), ".so");
    return (order ? order : strcmp(path, other)) < 0;
}

const char *ringtrace_stacks_problem(struct ringtrace_stacks *stacks)
{
    struct rt_resolver *resolver = &stacks->resolver;
    const struct rt_open_binary *first = NULL;
    size_t count = 0;
    pthread_mutex_lock(&resolver->lock);
    for (size_t i = 0, own = resolver->binaries.count; i < own + stacks->unread.count; i++) {
        const struct rt_open_binary *each =
            i < own ? rt_table_at(&resolver->binaries, i) : rt_table_at(&stacks->unread, i - own);
        if (each->binary || (i < own && rt_table_find(&stacks->unread, &each->key)))
            continue;
        count++;
        if (!first || comes_before(each->key.path, first->key.path))
            first = each;
    }
    const char *problem =
        first ? rt_resolver_format(resolver,
                                   "lines and inlined functions are unknown in %zu %s: %s %s",
                                   count, count > 1 ? "files" : "file", first->key.path, first->why)
              : NULL;
    pthread_mutex_unlock(&resolver->lock);
    return problem;
}
