#include "reader/stacks/records.h"

#include "reader/store/definitions.h"

#include <stdlib.h>

struct local_node {
    uint32_t number;
    uint32_t joined;
};

struct local_thread {
    uint64_t number;
    const struct ringtrace_sampled_thread *thread;
};

/* What nodes refer to. */
struct named {
    struct named_key {
        uint64_t kind;
        uint64_t id;
    } key;
    struct rt_binary_name module;
    const char *name;
    const struct ringtrace_sampled_thread *thread;
};

void rt_stack_records_open(struct rt_stack_records *records, const struct ringtrace_run *run,
                           struct rt_resolver *resolver)
{
    *records = (struct rt_stack_records){run, resolver, RT_TABLE_OF(struct rt_known_spot),
                                         RT_TABLE_OF(struct rt_joined_node),
                                         RT_TABLE_OF(struct rt_process_records)};
}

static void close_process(struct rt_process_records *process)
{
    free(process->nodes.data);
    free(process->threads.data);
}

void rt_stack_records_close(struct rt_stack_records *records)
{
    for (size_t i = 0; i < records->processes.count; i++)
        close_process(rt_table_at(&records->processes, i));
    rt_table_close(&records->processes);
    rt_table_close(&records->nodes);
    rt_table_close(&records->spots);
}

void rt_stack_records_forget(struct rt_stack_records *records,
                             const struct ringtrace_process *process)
{
    struct rt_process_records *found = rt_table_find(&records->processes, &process);
    if (found)
        close_process(found);
    rt_table_remove(&records->processes, &process);
}

static size_t node_position(const struct rt_process_records *process, uint64_t number)
{
    const struct local_node *nodes = RT_ITEMS(process->nodes, const struct local_node);
    return RT_BISECT(i, RT_COUNT(process->nodes, struct local_node), nodes[i].number >= number);
}

uint32_t rt_process_node(const struct rt_process_records *process, uint32_t number)
{
    size_t position = node_position(process, number);
    const struct local_node *node =
        RT_ITEM_OR_NULL(process->nodes, const struct local_node, position);
    return node && node->number == number ? node->joined : 0;
}

static int compare_threads(const void *a, const void *b)
{
    return RT_COMPARE(((const struct local_thread *)a)->number,
                      ((const struct local_thread *)b)->number);
}

const struct ringtrace_sampled_thread *rt_process_thread(const struct rt_process_records *process,
                                                         int32_t number)
{
    const struct local_thread *found =
        RT_SEARCH(process->threads, const struct local_thread,
                  &(struct local_thread){.number = (uint64_t)number}, compare_threads);
    return found ? found->thread : NULL;
}

/* The text up to a NUL or the end; NULL if it is empty. */
static const char *keep_word(struct rt_resolver *resolver, const char *text, size_t size)
{
    size = strnlen(text, size);
    return size ? rt_resolver_keep(resolver, text, size) : NULL;
}

/* Leaves the entry empty if the definition is malformed. */
static void read_named(struct rt_resolver *resolver, const struct rt_definition *definition,
                       struct named *named)
{
    const char *payload = definition->payload;
    size_t size = definition->header.size;
    *named = (struct named){.key = named->key};
    if (definition->header.kind == RT_DEFINE_MODULE) {
        struct rt_module_entry entry;
        rt_resolver_module(resolver, payload, size, &entry, &named->module);
    } else if (definition->header.kind != RT_DEFINE_THREAD) {
        named->name = keep_word(resolver, payload, size);
        const char *end = memchr(payload, '\0', size);
        if (end)
            named->module.path = keep_word(resolver, end + 1, size - (size_t)(end + 1 - payload));
    } else if (size >= sizeof(struct rt_thread_definition)) {
        struct rt_thread_definition stored;
        struct ringtrace_sampled_thread thread;
        memcpy(&stored, payload, sizeof stored);
        memset(&thread, 0, sizeof thread); /* The pool compares its padding too. */
        thread.name = rt_resolver_keep(resolver, payload + sizeof stored, size - sizeof stored);
        thread.tid = stored.tid;
        thread.of_mpi = stored.flags & RT_THREAD_OF_MPI;
        named->thread = rt_resolver_keep(resolver, &thread, sizeof thread);
    }
}

static struct named named_as(const struct rt_table *names, uint64_t kind, uint64_t id)
{
    const struct named *named = rt_table_find(names, &(struct named_key){kind, id});
    return named ? *named : (struct named){0};
}

/* Whatever refers to something that is not there is unknown code, as is a later release's kind. */
static struct rt_spot spot_of(const struct rt_table *names, const struct rt_stack_node *node)
{
    if (node->kind == RT_NODE_NATIVE && node->offset <= node->address) {
        struct rt_binary_name module = named_as(names, RT_DEFINE_MODULE, node->module).module;
        uint64_t id = rt_function_id(node->module, node->address - node->offset);
        if (module.path)
            return (struct rt_spot){module,        named_as(names, RT_DEFINE_FUNCTION, id).name,
                                    node->address, node->offset,
                                    node->kind,    node->flags & RT_NODE_WHOLE_FUNCTION};
    } else if (node->kind == RT_NODE_PYTHON) {
        struct named function = named_as(names, RT_DEFINE_PYTHON_FUNCTION, node->address);
        if (function.name)
            return (struct rt_spot){function.module, function.name, .offset = node->offset,
                                    .kind = node->kind};
    } else if (node->kind == RT_NODE_CALL && node->address <= UINT16_MAX) {
        return (struct rt_spot){.address = node->address, .kind = node->kind};
    } else if (node->kind == RT_NODE_KERNEL || node->kind == RT_NODE_CUT) {
        return (struct rt_spot){.kind = node->kind};
    }
    return (struct rt_spot){.kind = RT_NODE_UNKNOWN};
}

/* The entry's index plus 1; 0 without memory. */
static uint32_t number_in(struct rt_resolver *resolver, struct rt_table *table, const void *key)
{
    const char *entry = rt_resolver_insert(resolver, table, key);
    return entry ? (uint32_t)((size_t)(entry - (char *)table->entries) / table->entry_size) + 1 : 0;
}

static uint32_t join(struct rt_stack_records *records, uint32_t caller, struct rt_spot spot)
{
    uint32_t number = number_in(records->resolver, &records->spots, &spot);
    return number ? number_in(records->resolver, &records->nodes,
                              &(struct rt_joined_key){caller, number - 1})
                  : 0;
}

/* Numbers rise through the stream, though some may be missing. Any other is not read. */
static void read_nodes(struct rt_stack_records *records, const struct rt_table *names,
                       const struct rt_definition *definition, struct rt_process_records *process)
{
    struct rt_stack_node node;
    uint64_t number = definition->header.id;
    for (size_t at = 0; definition->header.size - at >= sizeof node && number <= UINT32_MAX;
         at += sizeof node, number++) {
        size_t count = RT_COUNT(process->nodes, struct local_node);
        if (number <= (count ? RT_ITEMS(process->nodes, struct local_node)[count - 1].number : 0))
            continue;
        memcpy(&node, definition->payload + at, sizeof node);
        uint32_t caller = rt_process_node(process, node.parent);
        if (node.parent && !caller)
            caller = join(records, 0, (struct rt_spot){.kind = RT_NODE_CUT});
        struct local_node local = {(uint32_t)number, join(records, caller, spot_of(names, &node))};
        records->resolver->out_of_memory |= !RT_PUSH(process->nodes, local);
    }
}

static void read_stream(struct rt_stack_records *records, const struct rt_buffer *stream,
                        struct rt_process_records *process)
{
    struct rt_resolver *resolver = records->resolver;
    struct rt_table names = RT_TABLE_OF(struct named);
    for (struct rt_definition each = {0}; rt_definition_next(stream, &each);) {
        uint32_t kind = each.header.kind;
        if (kind != RT_DEFINE_MODULE && kind != RT_DEFINE_FUNCTION &&
            kind != RT_DEFINE_PYTHON_FUNCTION && kind != RT_DEFINE_THREAD)
            continue;
        struct named *named =
            rt_resolver_insert(resolver, &names, &(struct named_key){kind, each.header.id});
        if (named)
            read_named(resolver, &each, named);
    }
    for (struct rt_definition each = {0}; rt_definition_next(stream, &each);)
        if (each.header.kind == RT_DEFINE_NODES)
            read_nodes(records, &names, &each, process);
    for (size_t i = 0; i < names.count; i++) {
        const struct named *named = rt_table_at(&names, i);
        struct local_thread local = {named->key.id, named->thread};
        resolver->out_of_memory |= named->thread && !RT_PUSH(process->threads, local);
    }
    RT_SORT(process->threads, struct local_thread, compare_threads);
    rt_buffer_trim(&process->threads);
    rt_buffer_trim(&process->nodes);
    rt_table_close(&names);
}

const struct rt_process_records *rt_stack_records_of(struct rt_stack_records *records,
                                                     const struct ringtrace_process *view,
                                                     struct ringtrace_error *error)
{
    struct rt_process_records *process = rt_table_find(&records->processes, &view);
    if (process)
        return process;
    struct rt_buffer stream = {0};
    struct rt_loader loader;
    rt_loader_open(&loader, records->run);
    pthread_mutex_unlock(&records->resolver->lock);
    /* Opening the run has told of damage, and what comes before it is sound. */
    bool loaded = rt_definitions_load(&loader, rt_process_of(view), &stream, error) ||
                  error->status == RINGTRACE_ERROR_DAMAGED;
    pthread_mutex_lock(&records->resolver->lock);
    process = rt_table_find(&records->processes, &view);
    if (loaded && !process) {
        process = rt_resolver_insert(records->resolver, &records->processes, &view);
        if (process)
            read_stream(records, &stream, process);
        else
            rt_fail_memory(error);
    }
    rt_loader_close(&loader);
    free(stream.data);
    return process;
}
