/* Chooses the ranks, regions, call paths, functions and lines that the sheets tell apart. */
#include "model/core/ask.h"
#include "model/slices/slicing.h"

#define MOST_BANDS 128
#define MOST_PATHS 4000
#define MOST_LEADERS 24
#define MOST_LINES 200

static bool is_alone(const struct rt_slices_task *options, int32_t rank)
{
    for (size_t i = 0; i < options->alone_count; i++)
        if (options->alone[i] == rank)
            return true;
    return false;
}

static struct rt_bands band_ranks(const struct rt_slicing *slicing, const struct rt_trace *trace)
{
    int32_t ranks = (int32_t)trace->info->ranks;
    size_t selected = 0, place = 0, most = rt_slicing_limit(slicing, MOST_BANDS);
    for (int32_t rank = 0; rank < ranks; rank++)
        selected += rt_trace_selects(trace, rank);
    size_t each = RT_LARGER((selected + most - 1) / most, 1);
    struct rt_bands bands = {.of_rank = rt_new((size_t)ranks, sizeof(uint32_t))};
    bool follows_alone = false;
    for (int32_t rank = 0; rank < ranks; rank++) {
        bands.of_rank[rank] = RT_NO_ROW;
        if (!rt_trace_selects(trace, rank))
            continue;
        bool alone = is_alone(slicing->options, rank);
        if (place++ % each == 0 || alone || follows_alone)
            RT_PUSH(bands.list, bands.count, (struct rt_band){.first = rank});
        follows_alone = alone;
        const struct ringtrace_process *process = ringtrace_run_rank(trace->run, rank);
        struct rt_band *band = &bands.list[bands.of_rank[rank] = (uint32_t)bands.count - 1];
        band->last = rank;
        band->ranks++;
        band->present += process != NULL;
        band->sampled += process && ringtrace_process_property(process, "stacks");
    }
    return bands;
}

static int compare_regions(const void *a, const void *b)
{
    const struct rt_time_sum *left = *(const struct rt_time_sum *const *)a;
    const struct rt_time_sum *right = *(const struct rt_time_sum *const *)b;
    return RT_ORDER(RT_COMPARE(right->time_ns, left->time_ns), RT_COMPARE(left, right));
}

static void choose_regions(struct rt_slicing *slicing)
{
    const struct rt_times *times = slicing->times;
    const struct rt_time_sum **all = NULL;
    size_t count = 0;
    for (size_t i = rt_times_repeat_the_whole(times); i < times->region_count; i++)
        RT_PUSH(all, count, &times->regions[i]);
    RT_SORT(all, count, compare_regions);
    slicing->region_count = RT_SMALLER(count, RT_MOST_REGIONS);
    for (size_t i = 0; i < slicing->region_count; i++) {
        const struct rt_time *region = all[i]->times;
        slicing->regions[i] = (struct rt_offered_region){
            region->name, region->number,
            region->name ? region->name : rt_format("%d", region->number)};
    }
    if (count > RT_MOST_REGIONS)
        rt_trace_note(slicing->trace,
                      "the %d regions on offer are, of %s, those with the most time; the commands' "
                      "--region takes the others too",
                      RT_MOST_REGIONS, rt_spell_count((rt_sum)count).text);
}

uint16_t rt_slicing_regions(const struct rt_slicing *slicing,
                            const struct ringtrace_subject *subject)
{
    unsigned regions = 0;
    for (size_t i = 0; i < slicing->region_count; i++)
        regions |= (unsigned)rt_region_holds(slicing->regions[i].filter, subject) << i;
    return (uint16_t)regions;
}

static int compare_falling(const void *a, const void *b)
{
    return RT_COMPARE(*(const rt_sum *)b, *(const rt_sum *)a);
}

static size_t add_path(struct rt_table *paths, size_t caller,
                       const struct ringtrace_function *function)
{
    const struct rt_call_branch *branch =
        rt_table_get(paths, &(struct rt_call_branch_key){caller, function});
    return (size_t)(branch - (struct rt_call_branch *)paths->entries);
}

static void choose_paths(struct rt_slicing *slicing)
{
    size_t count, most = rt_slicing_limit(slicing, MOST_PATHS);
    const struct rt_call_node *nodes = rt_keep(rt_profile_tree(slicing->profile, true, &count));
    rt_sum *times = rt_new(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = nodes[i].total.ns;
    RT_SORT(times, count, compare_falling);
    rt_sum small_ns = count > most ? times[most] : 0;
    size_t callers[RINGTRACE_STACK_MAX_DEPTH + 1] = {RT_NO_PATH};
    /* What a small node called is small too, and goes with it. */
    uint32_t small_depth = UINT32_MAX;
    RT_EACH_IN (const struct rt_call_node, node, nodes, count) {
        if (node->depth > small_depth)
            continue;
        bool is_small = node->total.ns <= small_ns;
        small_depth = is_small ? node->depth : UINT32_MAX;
        callers[node->depth + 1] =
            add_path(slicing->paths, callers[node->depth], is_small ? NULL : node->function);
    }
    if (small_ns)
        rt_trace_note(slicing->trace,
                      "call paths with %s or less, over all ranks, are summed as [small calls]",
                      rt_spell_duration(small_ns).text);
}

uint32_t rt_slicing_path(const struct rt_slicing *slicing, const struct ringtrace_stack *stack)
{
    const struct ringtrace_function *functions[RINGTRACE_STACK_MAX_DEPTH];
    const struct rt_call_branch *all = slicing->paths->entries;
    size_t path = RT_NO_PATH;
    for (size_t left = rt_stack_functions(stack, true, functions); left--;) {
        const struct rt_call_branch *branch =
            rt_table_find(slicing->paths, &(struct rt_call_branch_key){path, functions[left]});
        if (!branch) {
            branch = rt_table_find(slicing->paths, &(struct rt_call_branch_key){path, NULL});
            return (uint32_t)(branch ? (size_t)(branch - all) : path);
        }
        path = (size_t)(branch - all);
    }
    return (uint32_t)path;
}

struct leader {
    const struct ringtrace_function *key;
    rt_sum ns;
};

static int compare_leaders(const void *a, const void *b)
{
    const struct leader *left = a, *right = b;
    return RT_ORDER(RT_COMPARE(right->ns, left->ns), rt_function_compare(left->key, right->key));
}

static void choose_leaders(struct rt_slicing *slicing)
{
    const struct rt_profile *profile = slicing->profile;
    struct rt_table *all = RT_TABLE_NEW(struct leader);
    RT_EACH_IN (const struct rt_rank_time, time, profile->ranks, profile->rank_count)
        if (time->of_main_thread && time->blamed->kind != RINGTRACE_FRAME_CALL)
            ((struct leader *)rt_table_get(all, (const void *)&time->blamed))->ns += time->time.ns;
    rt_table_sort(all, compare_leaders);
    RT_EACH_ENTRY (struct leader, leader, all)
        if (slicing->leader_count < MOST_LEADERS)
            RT_PUSH(slicing->leaders, slicing->leader_count, leader->key);
}

static void choose_lines(struct rt_slicing *slicing)
{
    const struct rt_table *all =
        rt_table_new(rt_profile_functions(slicing->profile, RINGTRACE_KEY_LINE));
    RT_EACH_ENTRY (struct rt_function_time, sum, all)
        if (sum->key.file && sum->key.line && sum->self.ns &&
            slicing->lines->count < rt_slicing_limit(slicing, MOST_LINES))
            rt_table_get(slicing->lines, &sum->key);
}

uint32_t rt_slicing_line(const struct rt_slicing *slicing, const struct ringtrace_stack *stack)
{
    const struct rt_function_time *line = rt_table_find(
        slicing->lines,
        &(struct rt_function_key){stack->function, .file = stack->file, .line = stack->line});
    return line ? (uint32_t)(line - (struct rt_function_time *)slicing->lines->entries)
                : RT_NO_LINE;
}

bool rt_slicing_lay_out(struct rt_slicing *slicing)
{
    const struct rt_trace *trace = slicing->trace, whole = rt_trace_whole(trace);
    slicing->rows = band_ranks(slicing, trace);
    slicing->columns = band_ranks(slicing, &whole);
    slicing->paths = RT_TABLE_NEW(struct rt_call_branch);
    slicing->lines = RT_TABLE_NEW(struct rt_function_time);
    if (slicing->options->only_traffic)
        return true;
    struct rt_pass *pass = rt_pass_new();
    const struct rt_slices_task *options = slicing->options;
    slicing->times = options->times ? options->times : rt_times_add(pass, trace, true);
    slicing->profile = options->profile ? options->profile : rt_profile_add(pass, trace, 0);
    if (!rt_pass_run(pass))
        return false;
    if (slicing->times)
        choose_regions(slicing);
    if (slicing->profile) {
        choose_paths(slicing);
        choose_leaders(slicing);
        choose_lines(slicing);
    }
    return true;
}

static void list_bands(const struct rt_bands *bands, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {
        {"first_rank", NULL, RT_CELL_INTEGER}, {"last_rank", NULL, RT_CELL_INTEGER},
        {"ranks", NULL, RT_CELL_COUNT},        {"present", NULL, RT_CELL_COUNT},
        {"sampled", NULL, RT_CELL_COUNT},
    };
    RT_ANSWER_COLUMNS(table, columns);
    RT_EACH_IN (const struct rt_band, band, bands->list, bands->count)
        RT_ROW(table, rt_cell_rank(band->first), rt_cell_rank(band->last),
               rt_cell_count(band->ranks), rt_cell_count(band->present),
               rt_cell_count(band->sampled));
}

static void list_regions(const struct rt_slicing *slicing, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {{"region", NULL, RT_CELL_TEXT},
                                               {"depth", NULL, RT_CELL_INTEGER}};
    RT_ANSWER_COLUMNS(table, columns);
    for (size_t i = 0; i < slicing->region_count; i++) {
        const struct rt_offered_region *region = &slicing->regions[i];
        int64_t depth = region->name != NULL;
        for (const char *letter = region->name; letter && *letter; letter++)
            depth += *letter == '/';
        RT_ROW(
            table,
            rt_cell_text(rt_region_label(slicing->trace, region->name, region->number, RT_BUFFER)),
            rt_cell_integer(depth));
    }
}

static void list_paths(const struct rt_slicing *slicing, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {{"caller", NULL, RT_CELL_INTEGER},
                                               {"function", NULL, RT_CELL_TEXT},
                                               {"module", NULL, RT_CELL_TEXT}};
    RT_ANSWER_COLUMNS(table, columns);
    RT_EACH_ENTRY (struct rt_call_branch, branch, slicing->paths) {
        const struct ringtrace_function *function = branch->key.function;
        RT_ROW(table,
               rt_cell_if(branch->key.caller != RT_NO_PATH,
                          rt_cell_integer((int64_t)branch->key.caller)),
               rt_cell_text(function ? function->name : "[small calls]"),
               rt_cell_text(function ? rt_function_module_name(function) : NULL));
    }
}

static void list_lines(const struct rt_slicing *slicing, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {{"function", NULL, RT_CELL_TEXT},
                                               {"file", NULL, RT_CELL_TEXT},
                                               {"line", NULL, RT_CELL_INTEGER},
                                               {"place", NULL, RT_CELL_TEXT}};
    RT_ANSWER_COLUMNS(table, columns);
    RT_EACH_ENTRY (struct rt_function_time, sum, slicing->lines) {
        const struct ringtrace_stack frame = {.file = sum->key.file, .line = sum->key.line};
        RT_ROW(table, rt_cell_text(sum->key.function->name), rt_cell_text(frame.file),
               rt_cell_integer(frame.line), rt_cell_text(rt_keep(rt_stack_spell_line(&frame))));
    }
}

void rt_slicing_list_layout(const struct rt_slicing *slicing, struct ringtrace_table *table)
{
    list_bands(&slicing->rows, table);
    list_bands(&slicing->columns, rt_answer_add_part(table, "columns"));
    list_regions(slicing, rt_answer_add_part(table, "regions"));
    list_paths(slicing, rt_answer_add_part(table, "paths"));
    list_lines(slicing, rt_answer_add_part(table, "places"));
    struct ringtrace_table *leaders = rt_answer_add_part(table, "functions");
    rt_answer_columns(leaders, &(struct rt_column){"function", NULL, RT_CELL_TEXT}, 1);
    for (size_t i = 0; i < slicing->leader_count; i++)
        RT_ROW(leaders, rt_cell_text(slicing->leaders[i]->name));
}
