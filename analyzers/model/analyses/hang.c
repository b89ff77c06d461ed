/* Who waits for whom in a running or killed job: a row for each thread, unless it is abridged. The
 * part "verdict" says whether that is a hang, "description" tells it in a few lines, and "crash"
 * says which rank ended first. */
#include "model/core/sites.h"
#include "model/hang/crash.h"
#include "model/hang/description.h"
#include "model/hang/near_miss.h"
#include "model/hang/verdict.h"

#define MOST_LINES 12
#define MOST_RANGES 64
/* In a shorter wait, a message that is left over is most likely just the next. */
#define LONG_WAIT_NS INT64_C(1000000000)

static bool add_row(struct ringtrace_table *table, const struct rt_hang_waits *waits,
                    struct rt_sites *sites, size_t index)
{
    RT_SCOPE;
    const struct rt_trace *trace = waits->job->trace;
    const struct rt_location *location = &waits->job->locations[index];
    const struct ringtrace_process *process = location->present->process;
    const struct ringtrace_activity *call =
        rt_location_is_in_mpi(location) ? location->activity : NULL;
    const struct ringtrace_activity *cause = waits->of_location[index].cause;
    const struct ringtrace_subject *about = cause ? &cause->subject : call ? &call->subject : NULL;
    struct ringtrace_subject where = {.process = process,
                                      .region = location->present->region,
                                      .scope = location->thread ? location->thread->scope : 0};
    const struct ringtrace_site *site =
        call ? rt_presents_site(trace, &waits->job->presents, sites, call) : NULL;
    const struct rt_cell cells[] = {
        rt_cell_text(process->host),
        rt_cell_rank(location->rank),
        rt_cell_rank(location->thread ? (int32_t)location->thread->index : RINGTRACE_NONE),
        rt_cell_text(call ? rt_call_label(call->subject.call, RT_BUFFER) : NULL),
        rt_cell_rank(about ? about->peer : RINGTRACE_NONE),
        rt_cell_rank(about && about->kind != RINGTRACE_COLLECTIVE ? about->tag : RINGTRACE_NONE),
        rt_cell_text(about && about->comm ? rt_comm_label(about->comm->comm, RT_BUFFER) : NULL),
        rt_cell_text(location->present->known ? rt_trace_region_label(trace, &where, RT_BUFFER)
                                              : NULL),
        rt_cell_site(site),
        rt_cell_duration(location->still_ns),
        rt_cell_text(rt_keep(rt_hang_waits_spell(waits, index, MOST_RANGES))),
        rt_cell_text(rt_location_state(location)),
        rt_cell_site_file(site),
        rt_cell_site_line(site),
        rt_cell_text(location->frame ? location->frame->function->name : NULL),
    };
    return rt_answer_row(table, cells);
}

static void list_threads(const struct rt_hang_waits *waits, struct ringtrace_table *table)
{
    static const struct rt_column columns[] = {
        {"node", NULL, RT_CELL_TEXT},
        {"rank", NULL, RT_CELL_INTEGER},
        {"thread", NULL, RT_CELL_INTEGER},
        {"call", NULL, RT_CELL_TEXT},
        {"peer", NULL, RT_CELL_INTEGER},
        {"tag", NULL, RT_CELL_INTEGER},
        {"comm", NULL, RT_CELL_TEXT},
        {"region", NULL, RT_CELL_TEXT},
        {"site", NULL, RT_CELL_TEXT},
        {"seconds", "time", RT_CELL_DURATION},
        {"waits_for", "waits for", RT_CELL_TEXT},
        {"state", NULL, RT_CELL_TEXT},
        {"file", NULL, RT_CELL_TEXT | RT_COLUMN_DATA_ONLY},
        {"line", NULL, RT_CELL_INTEGER | RT_COLUMN_DATA_ONLY},
        {"function", NULL, RT_CELL_TEXT},
    };
    struct rt_sites *sites = rt_own(rt_sites_open(waits->job->trace), rt_sites_close);
    RT_ANSWER_COLUMNS(table, columns);
    for (size_t i = 0; i < waits->job->location_count && add_row(table, waits, sites, i); i++)
        ;
    rt_sites_report(sites, waits->job->trace);
}

static bool tabulate(struct rt_task *task, struct ringtrace_table *table)
{
    struct rt_job_state job;
    struct rt_hang_waits waits;
    if (!rt_job_state_open(&task->trace, &job) || !rt_hang_waits_open(&job, &waits))
        return false;
    struct rt_verdict verdict = rt_verdict_reach(&waits, task->trace.after_ns);
    struct ringtrace_table *part = rt_answer_add_part(table, "verdict");
    rt_answer_field(part, "hangs", RT_CELL_BOOLEAN, rt_cell_boolean(verdict.hangs));
    rt_answer_field(part, "text", RT_CELL_TEXT, rt_cell_text(verdict.text));
    rt_answer_field(part, "source_lines", RT_CELL_TEXT,
                    rt_cell_text(verdict.has_description ? rt_job_source_lines(&job) : NULL));
    struct rt_words misses =
        rt_near_misses_find(&waits, verdict.hangs ? 0 : LONG_WAIT_NS, verdict.proven || !job.live);
    if (verdict.has_description)
        rt_job_describe(&job, &waits, MOST_LINES, &misses,
                        rt_answer_add_part(table, "description"));
    rt_crash_tabulate(&job, table);
    if (!task->trace.abridged)
        list_threads(&waits, table);
    return true;
}

const struct rt_analysis rt_analysis_hang = {.name = "hang", .tabulate = tabulate};
