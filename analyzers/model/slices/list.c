/* Makes a table of each sheet. */
#include "model/slices/slicing.h"
#include "model/time/palette.h"
#include "model/traffic/flow.h"

static const struct form {
    const char *names[2]; /* From events, and from totals. */
    struct rt_column columns[6];
} forms[RT_SHEETS] = {
    [RT_SHEET_CALLS] = {{"calls", "total_calls"},
                        {{"call", NULL, RT_CELL_TEXT},
                         {"setup", NULL, RT_CELL_BOOLEAN},
                         {"site", NULL, RT_CELL_TEXT},
                         {"seconds", NULL, RT_CELL_DURATION},
                         {"count", NULL, RT_CELL_COUNT},
                         {"bytes", NULL, RT_CELL_BYTES}}},
    [RT_SHEET_STACKS] = {{"stacks", "total_stacks"},
                         {{"path", NULL, RT_CELL_INTEGER},
                          {"state", NULL, RT_CELL_TEXT},
                          {"seconds", NULL, RT_CELL_DURATION},
                          {"samples", NULL, RT_CELL_COUNT}}},
    [RT_SHEET_LINES] = {{"lines", "total_lines"},
                        {{"place", NULL, RT_CELL_INTEGER}, {"seconds", NULL, RT_CELL_DURATION}}},
    [RT_SHEET_SIZES] = {{"sizes", "total_sizes"},
                        {{"class", NULL, RT_CELL_TEXT},
                         {"bin", NULL, RT_CELL_INTEGER},
                         {"size", NULL, RT_CELL_TEXT},
                         {"messages", NULL, RT_CELL_COUNT},
                         {"bytes", NULL, RT_CELL_BYTES}}},
    [RT_SHEET_TRAFFIC] = {{"traffic", "total_traffic"},
                          {{"class", NULL, RT_CELL_TEXT},
                           {"first_column", NULL, RT_CELL_INTEGER},
                           {"columns", NULL, RT_CELL_COUNT},
                           {"messages", NULL, RT_CELL_COUNT},
                           {"bytes", NULL, RT_CELL_BYTES}}},
    [RT_SHEET_ACTIVITY] = {{"activity"},
                           {{"state", NULL, RT_CELL_TEXT},
                            {"function", NULL, RT_CELL_TEXT},
                            {"seconds", NULL, RT_CELL_DURATION}}},
    [RT_SHEET_WAITS] = {{"waits"},
                        {{"call", NULL, RT_CELL_TEXT},
                         {"culprit_column", NULL, RT_CELL_INTEGER},
                         {"seconds", NULL, RT_CELL_DURATION}}},
    [RT_SHEET_VISITS] = {{"visits"}, {{"seconds", NULL, RT_CELL_DURATION}}},
    [RT_SHEET_PATH] = {{"critical_path"}, {{"seconds", NULL, RT_CELL_DURATION}}},
};

/* The cells that every sheet's row starts with. */
#define PLACE(key)                                                \
    rt_cell_integer((key)->row), rt_cell_instant((key)->from_ns), \
        rt_cell_duration((key)->to_ns - (key)->from_ns), rt_cell_integer((key)->regions)

struct ringtrace_table *rt_slicing_add_part(const struct rt_slicing *slicing, const char *name,
                                            struct ringtrace_table *table)
{
    struct ringtrace_table *part = rt_answer_add_part(table, name);
    part->sink = slicing->options->sink;
    part->argument = slicing->options->argument;
    return part;
}

static int compare_entries(const void *a, const void *b)
{
    const struct rt_entry_key *left = a, *right = b;
    if (left->row != right->row || left->from_ns != right->from_ns)
        return left->row != right->row ? RT_COMPARE(left->row, right->row)
                                       : RT_COMPARE(left->from_ns, right->from_ns);
    return RT_ORDER(RT_COMPARE(left->to_ns, right->to_ns),
                    RT_COMPARE(left->regions, right->regions), RT_COMPARE(left->kind, right->kind),
                    RT_COMPARE(left->what, right->what), RT_COMPARE(left->other, right->other),
                    RT_COMPARE(left->detail, right->detail),
                    RT_COMPARE(left->each_ns, right->each_ns));
}

static const char *label_of(const struct rt_slicing *slicing, const struct rt_entry_key *key)
{
    return key->detail
               ? ((struct rt_site_label *)rt_table_find(slicing->labels, &key->detail))->text
               : NULL;
}

static void list_entry(const struct rt_slicing *slicing, const struct rt_entry *entry,
                       struct ringtrace_table *table)
{
    const struct rt_entry_key *key = &entry->key;
    struct rt_spelling buffer;
    struct rt_cell time = rt_cell_if(slicing->trace->info->level != RINGTRACE_LEVEL_COUNTS,
                                     rt_cell_duration(entry->ns));
    switch (key->sheet) {
    case RT_SHEET_CALLS:
        RT_ROW(table, PLACE(key), rt_cell_text(rt_call_label((uint16_t)key->what, &buffer)),
               rt_cell_boolean(rt_call_is_setup((uint16_t)key->what)),
               rt_cell_text(label_of(slicing, key)), time, rt_cell_count(entry->count),
               rt_cell_bytes(entry->bytes));
        break;
    case RT_SHEET_STACKS:
        RT_ROW(table, PLACE(key), rt_cell_integer(key->what),
               rt_cell_text(rt_state_name(key->kind)), time, rt_cell_count(entry->count));
        break;
    case RT_SHEET_LINES:
        RT_ROW(table, PLACE(key), rt_cell_integer(key->what), time);
        break;
    case RT_SHEET_SIZES:
        RT_ROW(table, PLACE(key), rt_cell_text(rt_classes_spell(key->kind).text),
               rt_cell_if(key->what < RT_SIZE_BINS, rt_cell_integer(key->what)),
               rt_cell_text(key->what < RT_SIZE_BINS ? rt_bin_spell(key->what).text : NULL),
               rt_cell_count(entry->count), rt_cell_if(!key->other, rt_cell_bytes(entry->bytes)));
        break;
    case RT_SHEET_ACTIVITY:
        RT_ROW(table, PLACE(key), rt_cell_text(rt_state_name(key->kind)),
               rt_cell_text(key->what ? slicing->leaders[key->what - 1]->name : NULL), time);
        break;
    case RT_SHEET_WAITS:
        RT_ROW(table, PLACE(key), rt_cell_text(rt_call_label((uint16_t)key->what, &buffer)),
               rt_cell_rank((int32_t)key->other - 1), time);
        break;
    default:
        RT_ROW(table, PLACE(key), time);
    }
}

/* Neighbouring cells of a matrix's row that are equal. */
struct run {
    struct rt_entry_key key;
    uint32_t first;
    uint32_t count;
    struct rt_volume volume;
};

/* Each place in time, ranks and regions is one row of a matrix, for each class. Gives up after
 * `most` runs. */
static struct run *expand(const struct rt_slicing *slicing, const struct rt_sheet *sheet,
                          size_t most, size_t *count)
{
    struct rt_matrix *matrix =
        rt_matrix_new(slicing->trace, slicing->columns.of_rank, (uint32_t)slicing->columns.count);
    struct rt_table *sources = RT_TABLE_NEW(struct rt_entry);
    rt_table_sort(sheet->entries, compare_entries);
    RT_EACH_ENTRY (struct rt_entry, entry, sheet->entries) {
        const struct rt_entry_key *key = &entry->key;
        const struct rt_entry *source = rt_table_get(
            sources, &(struct rt_entry_key){key->from_ns, key->to_ns, .row = key->row, key->regions,
                                            key->kind & (RT_FLOW_BUT_SELF - 1)});
        uint32_t src = (uint32_t)(source - (struct rt_entry *)sources->entries);
        rt_matrix_put(matrix, src, key->group, key->what,
                      (struct rt_volume){entry->count, entry->bytes});
        if (key->kind & RT_FLOW_BUT_SELF)
            rt_matrix_put(matrix, src, NULL, key->other,
                          (struct rt_volume){-entry->count, -entry->bytes});
    }
    rt_matrix_finish(matrix);
    struct run *runs = NULL;
    uint32_t last_src = 0;
    *count = 0;
    RT_EACH_CELL (cell, matrix) {
        struct run *last = *count && last_src == cell->src ? &runs[*count - 1] : NULL;
        if (last && last->first + last->count == cell->dst &&
            last->volume.messages == cell->volume.messages &&
            last->volume.bytes == cell->volume.bytes) {
            last->count++;
            continue;
        }
        const struct rt_entry *source = rt_table_at(sources, last_src = cell->src);
        RT_PUSH(runs, *count, (struct run){source->key, cell->dst, 1, cell->volume});
        if (*count > most)
            break;
    }
    return runs;
}

static void list_traffic(const struct rt_slicing *slicing, struct rt_sheet *sheet,
                         struct ringtrace_table *table)
{
    for (;; rt_sheet_coarsen(sheet)) {
        RT_SCOPE;
        size_t count,
            most = sheet->slice_ns < sheet->to_ns - sheet->from_ns ? sheet->most : SIZE_MAX;
        const struct run *runs = expand(slicing, sheet, most, &count);
        if (count > most)
            continue;
        RT_EACH_IN (const struct run, run, runs, count) {
            int sign = run->key.kind & RT_FLOW_TAKEN_BACK ? -1 : 1;
            RT_ROW(table, PLACE(&run->key),
                   rt_cell_text(rt_classes_spell(run->key.kind & RT_FLOW_CLASS).text),
                   rt_cell_integer(run->first), rt_cell_count(run->count),
                   rt_cell_count(sign * run->volume.messages),
                   rt_cell_bytes(sign * run->volume.bytes));
        }
        return;
    }
}

static void list_sheet(const struct rt_slicing *slicing, enum rt_sheet_id id,
                       struct rt_sheet *sheet, struct ringtrace_table *table,
                       struct ringtrace_table *lengths)
{
    static const struct rt_column place[] = {{"row", NULL, RT_CELL_INTEGER},
                                             {"start_seconds", NULL, RT_CELL_INSTANT},
                                             {"length_seconds", NULL, RT_CELL_DURATION},
                                             {"regions", NULL, RT_CELL_INTEGER}};
    const struct form *form = &forms[id];
    struct ringtrace_table *part =
        rt_slicing_add_part(slicing, form->names[sheet != &slicing->timed[id]], table);
    RT_ANSWER_COLUMNS(part, place);
    for (size_t i = 0; i < RT_LENGTH(form->columns) && form->columns[i].name; i++)
        rt_answer_columns(part, &form->columns[i], 1);
    if (id == RT_SHEET_TRAFFIC) {
        list_traffic(slicing, sheet, part);
    } else {
        rt_table_sort(sheet->entries, compare_entries);
        RT_EACH_ENTRY (struct rt_entry, entry, sheet->entries)
            if (!rt_entry_is_empty(entry))
                list_entry(slicing, entry, part);
    }
    RT_ROW(lengths, rt_cell_text(part->name), rt_cell_duration(sheet->slice_ns));
}

static void list_classes(const struct rt_slicing *slicing, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {{"class", NULL, RT_CELL_TEXT},
                                               {"only_totals", NULL, RT_CELL_BOOLEAN}};
    RT_ANSWER_COLUMNS(table, columns);
    for (unsigned class = RT_CLASS_P2P; class <= RT_CLASS_INTERNAL; class *= 2)
        if (slicing->classes & class)
            RT_ROW(table, rt_cell_text(rt_classes_spell(class).text),
                   rt_cell_boolean(slicing->trace->summed & class));
}

static void list_stretches(const struct rt_slicing *slicing, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {{"start_seconds", NULL, RT_CELL_INSTANT},
                                               {"length_seconds", NULL, RT_CELL_DURATION}};
    RT_ANSWER_COLUMNS(table, columns);
    RT_EACH_IN (const struct ringtrace_stretch, each, slicing->kept.list, slicing->kept.count)
        RT_ROW(table, rt_cell_instant(each->from_ns),
               rt_cell_duration(each->to_ns - each->from_ns));
    rt_trace_note(slicing->trace,
                  "single calls, messages and waits are shown where all ranks kept their events: "
                  "%s; elsewhere each slice of time shows its mean, and no waiting",
                  rt_stretches_spell(slicing->trace, &slicing->kept));
}

bool rt_slicing_list(struct rt_slicing *slicing, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {{"part", NULL, RT_CELL_TEXT},
                                               {"slice_seconds", NULL, RT_CELL_DURATION}};
    const struct rt_trace *trace = slicing->trace;
    struct ringtrace_table *axis = rt_answer_add_part(table, "axis");
    bool is_whole = slicing->has_all_events;
    rt_answer_field(axis, "from_seconds", RT_CELL_INSTANT,
                    rt_cell_instant(slicing->timed->from_ns));
    rt_answer_field(axis, "to_seconds", RT_CELL_INSTANT, rt_cell_instant(slicing->timed->to_ns));
    rt_answer_field(axis, "has_all_events", RT_CELL_BOOLEAN, rt_cell_boolean(is_whole));
    rt_answer_field(axis, "is_thinned", RT_CELL_BOOLEAN, rt_cell_boolean(slicing->kept.thinned));
    if (slicing->kept.thinned)
        list_stretches(slicing, rt_answer_add_part(table, "stretches"));
    list_classes(slicing, rt_answer_add_part(table, "classes"));
    struct ringtrace_table *lengths = rt_answer_add_part(table, "slices");
    RT_ANSWER_COLUMNS(lengths, columns);
    bool is_close = slicing->has_events && !slicing->timed[RT_SHEET_CALLS].slice_ns;
    for (enum rt_sheet_id id = 0; id < RT_SHEETS; id++) {
        bool is_sampled = id == RT_SHEET_STACKS || id == RT_SHEET_LINES || id == RT_SHEET_ACTIVITY;
        bool is_known = is_sampled             ? slicing->profile != NULL
                        : id == RT_SHEET_CALLS ? slicing->times != NULL
                        : id == RT_SHEET_PATH  ? is_close && trace->info->ranks > 1
                                               : true;
        if (is_known && slicing->has_events)
            list_sheet(slicing, id, &slicing->timed[id], table, lengths);
        if (is_known && id < RT_SHEETS_SUMMED && !(is_sampled && is_whole))
            list_sheet(slicing, id, &slicing->summed[id], table, lengths);
    }
    if (slicing->profile)
        rt_profile_report(slicing->profile);
    rt_sites_warn(slicing->sites, slicing->trace);
    return (!is_close || rt_slicing_list_messages(slicing, table)) &&
           (!slicing->has_events || rt_palette_tabulate(trace, table));
}
