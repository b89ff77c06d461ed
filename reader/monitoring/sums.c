#include "formats/monitoring.h"
#include "reader/decode/numbering.h"
#include "reader/store/blocks.h"

#include <ringtrace/monitored.h>

enum ringtrace_status
ringtrace_sums_read(const struct ringtrace_run *run, const struct ringtrace_process *process,
                    void (*visit)(const struct ringtrace_sum *sum,
                                  const struct ringtrace_comm *comm, void *argument),
                    void *argument, struct ringtrace_error *error)
{
    const struct rt_process *whole = rt_process_of(process);
    if (!rt_process_snapshot(whole, RT_SNAPSHOT_MONITORING))
        return rt_error_set(error, RINGTRACE_ERROR_NOT_KEPT,
                            "rank %d has nothing from Open MPI's monitoring", process->rank);
    struct rt_buffer sums = {0};
    bool loaded = rt_snapshot_load(run, whole, RT_SNAPSHOT_MONITORING, &sums, error);
    RT_EACH (struct ringtrace_sum, sum, sums) {
        if (sum->kind >= RINGTRACE_SUM_ONE_TO_ALL) {
            const struct ringtrace_membership *member = rt_process_comm(whole, (uint32_t)sum->peer);
            if (member)
                visit(sum, member->comm, argument);
            continue;
        }
        sum->peer = rt_numbering_rank(rt_rare(whole)->numbering, sum->peer);
        if (sum->kind && (uint32_t)sum->peer < run->info.ranks && sum->size_bin < RT_PROF_BINS)
            visit(sum, NULL, argument);
    }
    rt_buffer_close(&sums);
    return loaded ? RINGTRACE_OK : error->status;
}
