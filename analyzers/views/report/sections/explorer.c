/* The views that follow the reader's selection, and the tables that they sum. */
#include "base/text.h"
#include "model/analyses/slices.h"
#include "model/stacks/functions.h"
#include "model/time/curves.h"
#include "views/output/answer.h"
#include "views/report/pack.h"
#include "views/report/report.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What follows these sections is far less than the rest of 10 MB. */
#define MOST_BYTES 8500000
#define MOST_HALVINGS 12
#define MOST_RANKS_ALONE 8

static bool is_whole(const struct rt_report *report)
{
    return !rt_trace_is_cut(report->part) && !report->part->filter.ranks;
}

/* Its notes wait in the table. */
static const struct ringtrace_table *add_slices(const struct rt_report *report,
                                                const struct rt_trace *trace,
                                                const struct rt_profile *profile, unsigned halvings)
{
    const struct ringtrace_table *findings = report->diagnosis;
    int32_t *alone = rt_new(MOST_RANKS_ALONE, sizeof *alone);
    struct rt_slices_task *task = rt_task_new(&rt_analysis_slices, trace);
    if (!task)
        return NULL;
    for (size_t i = 0; i < findings->row_count && task->alone_count < MOST_RANKS_ALONE; i++)
        if (rt_answer_cell(findings, i, "rank").type)
            alone[task->alone_count++] = (int32_t)rt_answer_cell(findings, i, "rank").number;
    struct rt_pack *pack = rt_pack_new();
    task->alone = alone;
    task->halvings = halvings;
    task->only_traffic = trace != report->part;
    task->times = is_whole(report) ? report->times : NULL;
    task->profile = profile;
    task->sink = rt_pack_row;
    task->argument = pack;
    const struct ringtrace_table *table = rt_answer_hold(task, NULL, NULL);
    const char *prefix = task->only_traffic ? "base_" : "";
    if (table)
        rt_pack_table(pack, report->page, rt_format("%srows", prefix), table);
    for (size_t i = 0; table && i < table->part_count; i++)
        rt_pack_table(pack, report->page, rt_format("%s%s", prefix, table->parts[i]->name),
                      table->parts[i]);
    return table;
}

/* With as much detail as fits. */
static const struct ringtrace_table *fit_slices(const struct rt_report *report,
                                                const struct rt_profile *profile)
{
    const struct rt_trace *part = report->part, *base = report->inputs->base;
    struct rt_trace like_part = base ? *base : *part;
    like_part.filter = part->filter;
    bool has_base = base && base->info->ranks == part->info->ranks && !part->filter.windowed;
    json_t *tables = rt_page_member(report->page, "tables");
    json_t *before = rt_must(json_copy(tables));
    const struct ringtrace_table *table;
    for (unsigned halvings = 0;; halvings++) {
        table = add_slices(report, part, profile, halvings);
        if (table && has_base && !add_slices(report, &like_part, profile, halvings))
            table = NULL;
        if (!table || halvings == MOST_HALVINGS || rt_page_bytes(report->page) <= MOST_BYTES)
            break;
        json_object_clear(tables);
        json_object_update(tables, before);
    }
    json_decref(before);
    return table;
}

static bool add_curves(const struct rt_report *report, enum ringtrace_series_kind kind)
{
    RT_SCOPE;
    const struct ringtrace_table *table =
        rt_answer_of(rt_task_new(&rt_analysis_curves[kind], report->part), NULL);
    if (!table)
        return false;
    const struct ringtrace_table *panels = rt_answer_part(table, "panels");
    size_t steps = (size_t)rt_answer_fact(table, "axis", "steps").number, curve = 0;
    for (size_t i = 0; i < panels->row_count; i++) {
        json_t *curves = rt_must(json_array());
        for (rt_sum left = rt_answer_cell(panels, i, "curves").number; left--; curve++) {
            json_t *values = rt_must(json_array());
            for (size_t row = curve * steps; row < (curve + 1) * steps; row++)
                json_array_append_new(values, rt_cell_json(rt_answer_cell(table, row, "value")));
            const char *name = rt_answer_cell(rt_answer_part(table, "curves"), curve, "name").text;
            json_array_append_new(
                curves, json_pack("{so so}", "name", rt_page_name(name), "values", values));
        }
        json_array_append_new(
            rt_page_member(report->page, "panels"),
            rt_must(json_pack("{ss ss so}", "title", rt_answer_cell(panels, i, "title").text,
                              "unit", rt_answer_cell(panels, i, "unit").text, "curves", curves)));
    }
    return true;
}

/* Owned; NULL if there is no such line in a regular file. */
static const char *read_line(const char *path, rt_sum number)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_file = descriptor >= 0 && !fstat(descriptor, &status) && S_ISREG(status.st_mode);
    FILE *stream = is_file ? fdopen(descriptor, "r") : NULL;
    if (!stream) {
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    char *line = NULL;
    size_t size = 0;
    while (number > 0 && getline(&line, &size, stream) >= 0)
        number--;
    fclose(stream);
    if (!rt_keep(line) || number)
        return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    for (char *tab = line; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return line + strspn(line, " ");
}

static void add_source(const struct rt_report *report, const struct ringtrace_table *places)
{
    RT_SCOPE;
    struct ringtrace_table *lines = rt_answer_new();
    rt_answer_columns(lines, &(struct rt_column){"text", NULL, RT_CELL_TEXT}, 1);
    size_t unread = 0;
    for (size_t i = 0; i < places->row_count; i++) {
        const char *text = read_line(rt_answer_cell(places, i, "file").text,
                                     rt_answer_cell(places, i, "line").number);
        unread += !text;
        RT_ROW(lines, rt_cell_text(text));
    }
    if (unread)
        rt_trace_note(report->part, "the source of %s could not be read where it was compiled",
                      rt_spell_plural(unread, "line").text);
    rt_pack_table(rt_pack_new(), report->page, "source", lines);
}

/* So that what limits the samples and their lines is said beside them. */
static void add_remarks(const struct rt_profile *profile)
{
    RT_SCOPE;
    rt_profile_note_lines(profile, rt_table_new(rt_profile_functions(profile, RINGTRACE_KEY_LINE)));
    rt_profile_report(profile);
}

static void add_view(struct rt_page *page, const char *id, const char *title, const char *absence)
{
    rt_page_section(page, id, title);
    rt_page_paragraph(page, absence ? "text" : "view", absence ? absence : id);
}

bool rt_report_explorer(const struct rt_report *report)
{
    const struct rt_trace *part = report->part;
    struct rt_pass *pass = rt_pass_new();
    const struct rt_profile *profile = report->causes && is_whole(report)
                                           ? report->causes->profile
                                           : rt_profile_add(pass, part, 0);
    const struct ringtrace_table *slices = rt_pass_run(pass) ? fit_slices(report, profile) : NULL;
    if (!slices)
        return false;
    const char *run =
        part->info->runs_in_folder > 1
            ? rt_format(" --run %s", (char *)rt_keep(rt_text_shell_word(part->info->id)))
            : "";
    rt_page_set(
        report->page, "command",
        rt_format("ringtrace report %s%s", (char *)rt_keep(rt_text_shell_word(part->path)), run));
    if (part->info->tallied_events && !rt_answer_part(slices, "stretches"))
        rt_page_set(report->page, "no_window",
                    "Some events were kept only as totals, so --from and --to are refused.");
    if (report->times) {
        bool has_events = rt_answer_part(slices, "calls");
        const char *absence = rt_stacks_absence(part);
        add_view(report->page, "timeline", "Timeline",
                 has_events ? NULL : "What happened when is unknown: that needs the level trace.");
        if (has_events && !(add_curves(report, RINGTRACE_SERIES_ENERGY) &&
                            add_curves(report, RINGTRACE_SERIES_LINK)))
            return false;
        add_view(report->page, "functions", "Functions",
                 absence ? rt_format("The functions are unknown: %s.", absence) : NULL);
        if (profile)
            add_remarks(profile);
        if (report->inputs->with_source)
            add_source(report, rt_answer_part(slices, "places"));
        add_view(report->page, "calls", "Calls", NULL);
        if (report->times->whole.open_ns)
            rt_page_note(
                report->page,
                "%s in calls that had not returned counts here only if a range of time is selected",
                rt_spell_duration(report->times->whole.open_ns).text);
    }
    add_view(report->page, "traffic", "Traffic", NULL);
    rt_answer_tell(slices);
    return true;
}
