/* Where each rank's time went. */
#include "views/report/report.h"

#include <math.h>

static void add_split(const struct rt_report *report, const struct ringtrace_table *table)
{
    uint32_t ranks = report->trace->info->ranks, unknown = 0, overlapping = 0;
    double *outside = rt_rank_values(report->trace, table, "rank", "seconds", NAN);
    double *inside = rt_rank_values(report->trace, table, "rank", "mpi_seconds", NAN);
    double *waiting = report->waiting ? rt_report_seconds(report, report->waits->waited_ns) : NULL;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        double mpi = inside[rank];
        unknown += isnan(mpi);
        overlapping += mpi > outside[rank];
        outside[rank] = mpi <= outside[rank] ? outside[rank] - mpi : NAN;
        if (waiting && isnan(mpi))
            waiting[rank] = NAN;
        else if (waiting)
            inside[rank] = fmax(mpi - waiting[rank], 0);
    }
    rt_page_rank_bars(report->page, &(struct rt_rank_bars){
                                        "Time of each rank, from MPI_Init to MPI_Finalize",
                                        "seconds",
                                        ranks,
                                        {{"outside MPI", "own", outside},
                                         {waiting ? "other time in MPI" : "in MPI", "mpi", inside},
                                         {"in MPI, waiting for another rank", "wait", waiting}}});
    const struct rt_time_sum *whole = &report->times->whole;
    if (whole->mpi_share > 0)
        rt_page_fact(report->page, "in MPI, from Init to Finalize",
                     rt_cell_share(whole->mpi_share));
    if (unknown)
        rt_page_note(report->page, "left out: %s that the trace lacks, or has only a part of",
                     rt_spell_plural(unknown, "rank").text);
    if (overlapping)
        rt_page_note(report->page,
                     "time outside MPI is unknown for %s whose calls add up to more than their "
                     "run, as those of threads can",
                     rt_spell_plural(overlapping, "rank").text);
    if (whole->open_ns)
        rt_page_note(
            report->page,
            "the time in MPI includes %s, summed over ranks, in calls that had not returned",
            rt_spell_duration(whole->open_ns).text);
}

bool rt_report_time(const struct rt_report *report)
{
    bool timed = report->trace->info->level != RINGTRACE_LEVEL_COUNTS;
    RT_SCOPE;
    struct ringtrace_table *ranks = rt_answer_new();
    rt_page_section(report->page, "time", "Ranks");
    rt_ranks_tabulate(report->times, ranks);
    if (timed)
        add_split(report, ranks);
    else
        rt_page_text(report->page, "The time in MPI is unknown: the level counts times no call.");
    return true;
}
