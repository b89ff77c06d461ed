#include "placement/split.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define HOMELESS UINT32_MAX

rt_sum rt_split_cut(const struct rt_graph *graph, const uint32_t *part_of)
{
    rt_sum twice = 0;
    for (uint32_t vertex = 0; vertex < graph->size; vertex++)
        RT_EACH_ARC(arc, graph, vertex)
    twice += part_of[vertex] != part_of[arc->to] ? arc->bytes : 0;
    return twice / 2;
}

struct tenant {
    uint32_t vertex;
    double ties; /* Its bytes within its part. */
};

static int compare_tenants(const void *a, const void *b)
{
    const struct tenant *left = a, *right = b;
    int order = RT_COMPARE(right->ties, left->ties);
    return order ? order : RT_COMPARE(left->vertex, right->vertex);
}

/* Of the parts with room, the one that the vertex has most to do with; HOMELESS if none at all.
 * `pull` is zero before and after. */
static uint32_t best_home(const struct rt_graph *graph, uint32_t vertex, const uint32_t *part_of,
                          const uint32_t *room, double *pull)
{
    uint32_t best = HOMELESS;
    RT_EACH_ARC(arc, graph, vertex)
    {
        uint32_t part = part_of[arc->to];
        if (part == HOMELESS || !room[part])
            continue;
        pull[part] += (double)arc->bytes;
        if (best == HOMELESS || pull[part] > pull[best])
            best = part;
    }
    RT_EACH_ARC(arc, graph, vertex)
    if (part_of[arc->to] != HOMELESS)
        pull[part_of[arc->to]] = 0;
    return best;
}

/* Scotch only aims at the sizes. An overfull part keeps the vertices most tied to it. */
static void enforce_sizes(const struct rt_graph *graph, const uint32_t *sizes, uint32_t part_count,
                          uint32_t *part_of)
{
    struct tenant *tenants = rt_allocate(graph->size, sizeof *tenants);
    for (uint32_t vertex = 0; vertex < graph->size; vertex++) {
        tenants[vertex].vertex = vertex;
        RT_EACH_ARC(arc, graph, vertex)
        tenants[vertex].ties += part_of[vertex] == part_of[arc->to] ? (double)arc->bytes : 0;
    }
    qsort(tenants, graph->size, sizeof *tenants, compare_tenants);
    uint32_t *room =
        memcpy(rt_allocate(part_count, sizeof *room), sizes, part_count * sizeof *room);
    for (uint32_t i = 0; i < graph->size; i++) {
        uint32_t *part = &part_of[tenants[i].vertex];
        if (room[*part])
            room[*part]--;
        else
            *part = HOMELESS;
    }

    double *pull = rt_allocate(part_count, sizeof *pull);
    for (uint32_t vertex = 0, first_with_room = 0; vertex < graph->size; vertex++) {
        if (part_of[vertex] != HOMELESS)
            continue;
        while (!room[first_with_room])
            first_with_room++;
        uint32_t home = best_home(graph, vertex, part_of, room, pull);
        part_of[vertex] = home == HOMELESS ? first_with_room : home;
        room[part_of[vertex]]--;
    }
    free(pull);
    free(room);
    free(tenants);
}

bool rt_split_improve(rt_partition_function *partition, const struct rt_graph *graph,
                      uint32_t part_count, unsigned attempts, uint32_t *part_of)
{
    uint32_t *sizes = rt_allocate(part_count, sizeof *sizes);
    uint32_t *candidate = rt_allocate(graph->size, sizeof *candidate);
    for (uint32_t vertex = 0; vertex < graph->size; vertex++)
        sizes[part_of[vertex]]++;

    bool done = true;
    rt_sum least = part_count < graph->size ? rt_split_cut(graph, part_of) : 0;
    for (unsigned attempt = 0; least && attempt < attempts; attempt++) {
        done = partition(graph, sizes, part_count, attempt, candidate);
        if (!done)
            break;
        enforce_sizes(graph, sizes, part_count, candidate);
        rt_sum cut = rt_split_cut(graph, candidate);
        if (cut < least) {
            least = cut;
            memcpy(part_of, candidate, graph->size * sizeof *part_of);
        }
    }
    free(candidate);
    free(sizes);
    return done;
}
