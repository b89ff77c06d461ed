#include "cli/trace.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/align.h"
#include "cli/command.h"
#include "mpi/parallel.h"

#include <stdlib.h>
#include <string.h>

#define EVENTS_PER_PROGRESS 65536

static void make_filter(struct rt_trace *trace)
{
    const struct rt_arguments *arguments = trace->arguments;
    trace->filter = (struct ringtrace_filter){
        .size = sizeof trace->filter,
        .ranks = arguments->ranks.ranges,
        .rank_range_count = arguments->ranks.count,
        .region = rt_arguments_value(arguments, "region"),
        .phase = rt_arguments_value(arguments, "phase"),
        .windowed = arguments->from_ns != INT64_MIN || arguments->to_ns != INT64_MAX,
        .from_ns = arguments->from_ns,
        .to_ns = arguments->to_ns,
    };
    for (size_t i = 0; trace->filter.region && i < arguments->region_name_count; i++) {
        if (strcmp(arguments->region_names[i].name, trace->filter.region) == 0) {
            snprintf(trace->region_number, sizeof trace->region_number, "%d",
                     arguments->region_names[i].region);
            trace->filter.region = trace->region_number;
        }
    }
}

static void report(const struct rt_trace *trace)
{
    const struct ringtrace_run_info *info = trace->info;
    if (info->runs_in_folder > 1 && !rt_arguments_value(trace->arguments, "run")) {
        char *path = rt_text_shell_word(trace->path);
        rt_note("reading the newest of %u runs, %s; 'ringtrace runs %s' lists them for --run",
                info->runs_in_folder, info->id, path);
        free(path);
    }
    const struct ringtrace_problem *problem;
    for (size_t i = 0; (problem = ringtrace_run_problem(trace->run, i)); i++)
        rt_warn("%s", problem->message);
    if (!trace->imported && trace->filter.from_ns > info->duration_ns)
        rt_warn("--from is past the end of the run, which lasted %s",
                rt_spell_duration(info->duration_ns).text);
}

bool rt_trace_is_cut(const struct rt_trace *trace)
{
    const struct ringtrace_filter *filter = &trace->filter;
    return filter->windowed || filter->phase ||
           (filter->region && strcmp(filter->region, "all") != 0);
}

bool rt_trace_uses_mpi(const struct rt_trace *trace)
{
    const struct ringtrace_process *process;
    for (size_t i = 0; (process = ringtrace_run_process(trace->run, i)); i++)
        if (ringtrace_process_property(process, "mpi"))
            return true;
    return false;
}

static bool is_among(const char *list, const char *word)
{
    return word && rt_text_place(list, word, strlen(word)) >= 0;
}

/* Any other question would get an empty answer, which looks like a zero. */
static bool check_imported(const struct rt_trace *trace)
{
    const struct rt_arguments *arguments = trace->arguments;
    const char *name = arguments->command->name;
    bool of_traffic =
        is_among("summary|matrix|histogram|comms|report|baseline|diff|placement", name) ||
        (is_among("plot", name) && is_among("matrix|histogram", arguments->operands[0])) ||
        is_among("prof|mat|mtx",
                 is_among("export", name) ? rt_arguments_value(arguments, "as") : NULL);
    if (!of_traffic)
        rt_error(
            "%s is from Open MPI's monitoring, which keeps only traffic: use matrix, histogram "
            "or comms, or record with 'ringtrace run'",
            trace->path);
    else if (rt_trace_is_cut(trace) ||
             (arguments->command->by && rt_arguments_by(arguments, "node")))
        rt_error("%s is from Open MPI's monitoring, which keeps no times, regions or nodes: leave "
                 "out --by node, --region, --phase, --from and --to",
                 trace->path);
    else
        return true;
    return false;
}

bool rt_trace_open(const struct rt_arguments *arguments, const char *path, struct rt_trace *trace)
{
    *trace = (struct rt_trace){.path = path, .arguments = arguments};
    struct ringtrace_open_options options = {.size = sizeof options,
                                             .run = rt_arguments_value(arguments, "run"),
                                             .progress = rt_progress_follow};
    struct ringtrace_error error;
    if (rt_parallel_open(path, &options, &trace->run, &error) != RINGTRACE_OK) {
        rt_error("%s", error.message);
        return false;
    }
    trace->info = ringtrace_run_info(trace->run);
    trace->imported = ringtrace_process_property(ringtrace_run_process(trace->run, 0), "imported");
    make_filter(trace);
    if (trace->imported && !check_imported(trace)) {
        rt_trace_close(trace);
        return false;
    }
    report(trace);

    bool usable = rt_ranks_check("ranks", &arguments->ranks, trace->info->ranks);
    if (usable && !trace->info->complete && rt_arguments_value(arguments, "strict")) {
        rt_error("%s is incomplete: leave out --strict for an answer from what it holds", path);
        usable = false;
    }
    usable = usable && rt_trace_align_window(trace);
    if (!usable)
        rt_trace_close(trace);
    return usable;
}

void rt_trace_close(struct rt_trace *trace)
{
    ringtrace_run_close(trace->run);
    *trace = (struct rt_trace){0};
}

struct totals_pass {
    rt_total_visitor *visit;
    void *argument;
};

static bool pass_total(const struct ringtrace_total *total, unsigned worker, void *argument)
{
    struct totals_pass *pass = argument;
    pass->visit(total, worker, pass->argument);
    return true;
}

bool rt_trace_totals(const struct rt_trace *trace, const struct ringtrace_filter *filter,
                     rt_total_visitor *visit, void *argument)
{
    struct totals_pass pass = {visit, argument};
    struct ringtrace_error error;
    bool read =
        ringtrace_totals_read(trace->run, filter, pass_total, &pass, &error) == RINGTRACE_OK;
    if (!read)
        rt_error("%s", error.message);
    return read;
}

static double progress_of(const struct rt_trace *trace, enum ringtrace_order order,
                          const struct ringtrace_event *event)
{
    double of_time = (double)event->start_ns / ((double)trace->info->duration_ns + 1);
    if (order == RINGTRACE_BY_PROCESS)
        return (event->subject->process->index + of_time) / trace->info->processes;
    return of_time;
}

bool rt_trace_events(const struct rt_trace *trace, enum ringtrace_order order,
                     bool (*visit)(const struct ringtrace_event *event, void *argument),
                     void *argument)
{
    struct ringtrace_error error;
    struct ringtrace_cursor *cursor;
    enum ringtrace_status status =
        ringtrace_cursor_open(trace->run, &trace->filter, order, &cursor, &error);
    if (status == RINGTRACE_OK) {
        const struct ringtrace_event *event;
        for (uint64_t count = 1;; count++) {
            status = ringtrace_cursor_next(cursor, &event, &error);
            if (status != RINGTRACE_OK || !event || !visit(event, argument))
                break;
            if (count % EVENTS_PER_PROGRESS == 0)
                rt_progress_show("Reading events", progress_of(trace, order, event));
        }
        ringtrace_cursor_close(cursor);
    }
    rt_progress_clear();
    if (status != RINGTRACE_OK)
        rt_error("%s", error.message);
    return status == RINGTRACE_OK;
}

const char *rt_trace_region_label(const struct rt_trace *trace,
                                  const struct ringtrace_subject *subject,
                                  struct rt_spelling *buffer)
{
    const char *name = subject->scope ? ringtrace_process_name(subject->process,
                                                               RINGTRACE_NAME_SCOPE, subject->scope)
                                      : NULL;
    for (size_t i = 0; !name && i < trace->arguments->region_name_count; i++)
        if (trace->arguments->region_names[i].region == subject->region)
            name = trace->arguments->region_names[i].name;
    if (name)
        return name;
    *buffer = rt_spell_integer(subject->region);
    return buffer->text;
}

const char *rt_call_label(uint16_t call, struct rt_spelling *buffer)
{
    const char *name = ringtrace_call_name(call);
    if (name)
        return name;
    snprintf(buffer->text, sizeof buffer->text, "MPI_#%u", call);
    return buffer->text;
}

const char *rt_comm_label(const struct ringtrace_comm *comm, struct rt_spelling *buffer)
{
    if (!comm || *comm->name)
        return comm ? comm->name : NULL;
    snprintf(buffer->text, sizeof buffer->text, "#%u", comm->index);
    return buffer->text;
}
