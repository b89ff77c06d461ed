/* The report of each node's memory, from what the members of a communicator gather. */
#include "api/core/report.h"
#include "common/table.h"
#include "core/guest.h"
#include "core/producer.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* One member's share, and then a node's sum. */
struct share {
    char key[HOST_NAME_MAX + 8]; /* The host's name. */
    uint32_t members;
    bool has_use;
    bool has_system;
    struct rt_memory_use use;
    struct rt_node_memory system;
};

/* While its producer is a paused stand-in, this thread's MPI calls leave no trace, and other
 * threads go on recording. */
static int gather_unseen(int (*gather)(void *, void *, int, void *), void *comm, struct share *own,
                         struct share *all)
{
    static struct rt_ring paused = {.paused = true};
    struct rt_lane lane = {0};
    struct rt_producer stand_in = {.lane = &lane, .ring = &paused};
    struct rt_producer *producer = rt_this_producer;
    rt_this_producer = &stand_in;
    int failed = gather(comm, own, sizeof *own, all);
    rt_this_producer = producer;
    return failed;
}

static void add_share(struct share *node, const struct share *share)
{
    if (!node->members) {
        *node = *share;
        return;
    }
    node->members++;
    node->has_use &= share->has_use;
    node->use.now.virtual_bytes += share->use.now.virtual_bytes;
    node->use.now.peak_virtual_bytes += share->use.now.peak_virtual_bytes;
    node->use.now.resident_bytes += share->use.now.resident_bytes;
    node->use.now.peak_resident_bytes += share->use.now.peak_resident_bytes;
    node->use.virtual_change += share->use.virtual_change;
    node->use.resident_change += share->use.resident_change;
}

static bool write_nodes(FILE *out, int what, const struct share *all, int members)
{
    struct rt_table nodes = RT_TABLE_OF(struct share);
    bool done = true;
    for (int i = 0; done && i < members; i++) {
        struct share *node = rt_table_insert(&nodes, all[i].key);
        if ((done = node != NULL))
            add_share(node, &all[i]);
    }
    for (size_t i = 0; done && i < nodes.count; i++) {
        const struct share *node = rt_table_at(&nodes, i);
        if (what & RINGTRACE_REPORT_MEMORY) {
            fprintf(out, "node %s, memory summed over %u rank%s: ", node->key, node->members,
                    node->members == 1 ? "" : "s");
            rt_report_memory_use(out, node->has_use ? &node->use : NULL);
        }
        if (what & RINGTRACE_REPORT_SYSTEM_MEMORY) {
            fprintf(out, "node %s, system memory: ", node->key);
            rt_report_node_memory(out, node->has_system ? &node->system : NULL);
        }
    }
    rt_table_close(&nodes);
    return done;
}

const char *rt_report_nodes(FILE *stream, int what, int member, int members,
                            int (*gather)(void *comm, void *own, int size, void *all), void *comm,
                            const char *function, const char *file, int line)
{
    static _Atomic uint64_t before[2];
    RT_KEEP_ERRNO;
    static const struct share zero; /* Its padding is sent too. */
    struct share own = zero;
    own.members = 1;
    gethostname(own.key, sizeof own.key - 1);
    own.has_use = what & RINGTRACE_REPORT_MEMORY && rt_memory_use_read(before, &own.use);
    own.has_system = rt_node_memory_read(NULL, &own.system);

    struct share *all = member == 0 && members > 0 ? calloc((size_t)members, sizeof *all) : NULL;
    bool gathered = !gather_unseen(gather, comm, &own, all) && all;
    struct rt_report report;
    bool reports = member == 0 && rt_report_open(&report);
    if (reports && !(gathered && write_nodes(report.out, what, all, members)))
        fputs("nodes: unavailable: their figures could not be gathered\n", report.out);
    free(all);
    return reports ? rt_report_deliver(&report, stream, (struct rt_site){function, file, line})
                   : "";
}
