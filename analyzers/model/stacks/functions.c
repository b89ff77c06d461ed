#include "model/stacks/functions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_functions(const void *a, const void *b)
{
    const struct rt_function_time *left = a, *right = b;
    const struct rt_function_key *x = &left->key, *y = &right->key;
    int order = x->process ? RT_COMPARE(x->process->index, y->process->index) : 0;
    order = order ? order : RT_COMPARE(right->self.ns, left->self.ns);
    order = order ? order : RT_COMPARE(right->total.ns, left->total.ns);
    order = order ? order : rt_function_compare(x->function, y->function);
    order = order ? order : RT_COMPARE(x->thread, y->thread);
    order = order ? order : strcmp(x->file ? x->file : "", y->file ? y->file : "");
    order = order ? order : RT_COMPARE(x->line, y->line);
    return order ? order : RT_COMPARE(x->state, y->state);
}

/* A key, and some of its time. */
struct part {
    struct rt_function_key key;
    rt_sum ns;
};

static void find_busiest(const struct rt_profile *profile, unsigned by, struct rt_table *functions)
{
    struct rt_table own = RT_TABLE_OF(struct part);
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct rt_rank_time *time = &profile->ranks[i];
        if (i && time->process != time[-1].process)
            rt_table_clear(&own);
        const struct rt_function_key key = {time->function,
                                            .state = by & RINGTRACE_KEY_STATE ? time->state : 0};
        rt_sum ns = ((struct part *)rt_table_get(&own, &key))->ns += time->time.ns;
        struct rt_function_time *sum = rt_table_find(functions, &key);
        if (sum && ns > sum->busiest_ns) {
            sum->busiest = time->process;
            sum->busiest_ns = ns;
        }
    }
    rt_table_close(&own);
}

static void find_blamed(const struct rt_profile *profile, unsigned by, struct rt_table *functions)
{
    struct pair {
        const struct ringtrace_function *key[2];
        rt_sum ns[RT_STATE_COUNT];
    };
    struct rt_table pairs = RT_TABLE_OF(struct pair);
    bool by_state = by & RINGTRACE_KEY_STATE;
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct rt_rank_time *time = &profile->ranks[i];
        if (time->blamed == time->function)
            continue;
        const struct ringtrace_function *key[2] = {time->function, time->blamed};
        struct pair *pair = rt_table_get(&pairs, (const void *)key);
        rt_sum ns = pair->ns[by_state ? RT_STATE_INDEX(time->state) : 0] +=
            time->time.ns * rt_profile_weight(profile, time->process);
        struct rt_function_time *sum = rt_table_find(
            functions,
            &(struct rt_function_key){time->function, .state = by_state ? time->state : 0});
        if (sum && 2 * ns > sum->self.ns)
            sum->blamed = time->blamed;
    }
    rt_table_close(&pairs);
}

struct rt_table rt_profile_functions(const struct rt_profile *profile, unsigned by)
{
    struct rt_table functions = RT_TABLE_OF(struct rt_function_time);
    bool by_process = by & (RINGTRACE_KEY_RANK | RINGTRACE_KEY_THREAD);
    bool by_line = by & RINGTRACE_KEY_LINE, outlined = profile->task.trace.by & RT_PROFILE_OUTLINED;
    for (size_t i = 0; i < profile->path_count; i++) {
        const struct rt_stack_time *path = &profile->paths[i];
        for (const struct ringtrace_stack *frame = path->stack; frame; frame = frame->caller) {
            if (outlined && frame->inlined)
                continue;
            const struct rt_function_key key = {frame->function,
                                                by_process ? path->process : NULL,
                                                by_line ? frame->file : NULL,
                                                by_line ? frame->line : 0,
                                                by & RINGTRACE_KEY_THREAD ? path->thread : 0,
                                                by & RINGTRACE_KEY_STATE ? path->state : 0};
            struct rt_function_time *sum = rt_table_get(&functions, &key);
            if (frame == path->stack) {
                rt_sampled_add(&sum->self, path->time);
                sum->state_ns[RT_STATE_INDEX(path->state)] += path->time.ns;
            }
            if (sum->last_path != i + 1)
                rt_sampled_add(&sum->total, path->time);
            sum->last_path = i + 1;
        }
    }
    if (!by_process && !by_line) {
        find_busiest(profile, by, &functions);
        find_blamed(profile, by, &functions);
    }
    rt_table_sort(&functions, compare_functions);
    return functions;
}

void rt_profile_note_lines(const struct rt_profile *profile, const struct rt_table *sums)
{
    const struct rt_function_time *all = sums->entries;
    for (size_t i = 0; i < sums->count && all[i].self.ns * 10 > profile->total.ns; i++) {
        const struct ringtrace_function *function = all[i].key.function;
        if (!all[i].key.line && function->module && !rt_function_is_runtime(function)) {
            rt_trace_note(&profile->task.trace,
                          "%s has no lines: they need -g, and the file %s as it ran",
                          function->name, function->module);
            break;
        }
    }
}

double rt_function_imbalance(const struct rt_profile *profile, const struct rt_function_time *time)
{
    double ratio = (double)time->busiest_ns * profile->processes / (double)time->self.ns;
    return time->busiest ? round(100 * ratio) / 100 : NAN;
}

unsigned rt_states_main(const rt_sum state_ns[RT_STATE_COUNT])
{
    unsigned most = 0;
    for (unsigned i = 1; i < RT_STATE_COUNT; i++)
        most = state_ns[i] > state_ns[most] ? i : most;
    return RINGTRACE_STATE_RUNNING + most;
}

char *rt_function_remark(const struct rt_function_time *time)
{
    unsigned state = rt_states_main(time->state_ns);
    bool odd = !time->key.state && state != RINGTRACE_STATE_RUNNING && state != RINGTRACE_STATE_MPI;
    const char *name = odd ? rt_state_name(state) : "";
    return time->blamed ? rt_sprintf("%s%sfrom %s", name, odd ? ", " : "", time->blamed->name)
           : odd        ? rt_sprintf("%s", name)
                        : NULL;
}

const struct ringtrace_stack *rt_profile_hottest_line(const struct rt_profile *profile,
                                                      const struct ringtrace_function *function,
                                                      unsigned state)
{
    struct rt_table lines = RT_TABLE_OF(struct part);
    const struct ringtrace_stack *hottest = NULL;
    rt_sum most_ns = 0;
    for (size_t i = 0; i < profile->path_count; i++) {
        const struct rt_stack_time *path = &profile->paths[i];
        const struct ringtrace_stack *frame = rt_stack_blamed(path->stack);
        if (frame->function != function || !frame->line || (state && path->state != state))
            continue;
        struct part *line = rt_table_get(
            &lines, &(struct rt_function_key){.file = frame->file, .line = frame->line});
        line->ns += path->time.ns;
        if (!hottest || line->ns > most_ns ||
            (line->ns == most_ns && frame->line < hottest->line)) {
            hottest = frame;
            most_ns = line->ns;
        }
    }
    rt_table_close(&lines);
    return hottest;
}

struct branch {
    struct branch_key {
        size_t caller; /* Its index plus 1, or 0. */
        const struct ringtrace_function *function;
    } key;
    size_t number; /* Its own index plus 1. */
    struct rt_call_node node;
};

size_t rt_stack_functions(const struct ringtrace_stack *stack, bool trimmed,
                          const struct ringtrace_function **functions)
{
    size_t count = 0;
    for (const struct ringtrace_stack *frame = stack; frame; frame = frame->caller) {
        if (trimmed && count && rt_stack_is_prelude(frame))
            break;
        if (!trimmed || !count || functions[count - 1] != frame->function)
            functions[count++] = frame->function;
    }
    return count;
}

static void add_path(struct rt_table *branches, const struct rt_stack_time *path, bool trimmed)
{
    const struct ringtrace_function *functions[RINGTRACE_STACK_MAX_DEPTH];
    size_t count = rt_stack_functions(path->stack, trimmed, functions);
    for (size_t caller = 0, depth = 0; depth < count; depth++) {
        const struct branch_key key = {caller, functions[count - 1 - depth]};
        struct branch *branch = rt_table_get(branches, &key);
        caller = branch->number = branch->number ? branch->number : branches->count;
        branch->node.function = key.function;
        branch->node.depth = (uint32_t)depth;
        branch->node.state_ns[RT_STATE_INDEX(path->state)] += path->time.ns;
        rt_sampled_add(&branch->node.total, path->time);
        if (depth == count - 1)
            rt_sampled_add(&branch->node.self, path->time);
    }
}

static int compare_branches(const void *a, const void *b)
{
    const struct branch *left = a, *right = b;
    int order = RT_COMPARE(left->key.caller, right->key.caller);
    order = order ? order : RT_COMPARE(right->node.total.ns, left->node.total.ns);
    return order ? order : rt_function_compare(left->key.function, right->key.function);
}

/* `firsts` gives, by a branch's number, the place of the first that it calls. */
static struct rt_call_node *list_callees(const struct rt_table *branches, const size_t *firsts,
                                         size_t caller, struct rt_call_node *out)
{
    const struct branch *all = branches->entries;
    for (size_t i = firsts[caller]; i < branches->count && all[i].key.caller == caller; i++) {
        *out++ = all[i].node;
        out = list_callees(branches, firsts, all[i].number, out);
    }
    return out;
}

struct rt_call_node *rt_profile_tree(const struct rt_profile *profile, bool trimmed, size_t *count)
{
    struct rt_table branches = RT_TABLE_OF(struct branch);
    for (size_t i = 0; i < profile->path_count; i++)
        add_path(&branches, &profile->paths[i], trimmed);
    rt_table_sort(&branches, compare_branches);
    size_t *firsts = rt_allocate(branches.count + 1, sizeof *firsts);
    for (size_t i = branches.count; i--;)
        firsts[((struct branch *)rt_table_at(&branches, i))->key.caller] = i;
    struct rt_call_node *nodes = rt_allocate(branches.count, sizeof *nodes);
    *count = (size_t)(list_callees(&branches, firsts, 0, nodes) - nodes);
    free(firsts);
    rt_table_close(&branches);
    return nodes;
}

const char *rt_call_path_step(struct rt_call_path *path, const struct rt_call_node *node)
{
    size_t at = node->depth ? path->ends[node->depth - 1] : 0;
    path->text = rt_must(realloc(path->text, at + strlen(node->function->name) + 2));
    if (node->depth)
        path->text[at++] = ';';
    for (const char *letter = node->function->name; *letter; letter++)
        path->text[at++] = (char)(*letter == ';' ? ':' : *letter);
    path->text[at] = '\0';
    path->ends[node->depth] = at;
    return path->text;
}
