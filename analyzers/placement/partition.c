/* The module that links Scotch. */
#include "placement/graph.h"

#include <stdio.h>
#include <stdlib.h>

#include <scotch.h>

/* Scotch sums weights in its own integers, which may have 32 bits. */
#define WEIGHT_BUDGET 5e8

__attribute__((visibility("default"))) rt_partition_function rt_partition_run;

struct arrays {
    SCOTCH_Num *first, *neighbours, *weights, *sizes, *parts;
};

static void convert(const struct rt_graph *graph, const struct arrays *arrays)
{
    size_t arcs = graph->first[graph->size];
    double total = 0;
    for (size_t i = 0; i < arcs; i++)
        total += (double)graph->arcs[i].bytes;
    for (size_t i = 0; i < arcs; i++) {
        arrays->neighbours[i] = (SCOTCH_Num)graph->arcs[i].to;
        arrays->weights[i] = 1 + (SCOTCH_Num)((double)graph->arcs[i].bytes / total * WEIGHT_BUDGET);
    }
    for (uint32_t vertex = 0; vertex <= graph->size; vertex++)
        arrays->first[vertex] = (SCOTCH_Num)graph->first[vertex];
}

static bool map(SCOTCH_Num vertices, const struct arrays *arrays, SCOTCH_Num parts,
                unsigned attempt)
{
    SCOTCH_Graph graph;
    SCOTCH_Arch target;
    SCOTCH_Strat strategy;
    SCOTCH_graphInit(&graph);
    SCOTCH_archInit(&target);
    SCOTCH_stratInit(&strategy);
    SCOTCH_randomSeed((SCOTCH_Num)attempt + 1);
    SCOTCH_randomReset();
    /* Plain recursive bisection finds the flat cuts of a grid more often than the default does. */
    SCOTCH_Num wishes =
        SCOTCH_STRATQUALITY | SCOTCH_STRATBALANCE | (attempt % 4 == 3 ? 0 : SCOTCH_STRATRECURSIVE);
    bool done = !SCOTCH_graphBuild(&graph, 0, vertices, arrays->first, NULL, NULL, NULL,
                                   arrays->first[vertices], arrays->neighbours, arrays->weights) &&
                !SCOTCH_archCmpltw(&target, parts, arrays->sizes) &&
                !SCOTCH_stratGraphMapBuild(&strategy, wishes, parts, 0.0) &&
                !SCOTCH_graphMap(&graph, &target, &strategy, arrays->parts);
    SCOTCH_stratExit(&strategy);
    SCOTCH_archExit(&target);
    SCOTCH_graphExit(&graph);
    return done;
}

bool rt_partition_run(const struct rt_graph *graph, const uint32_t *sizes, uint32_t part_count,
                      unsigned attempt, uint32_t *part_of)
{
    /* With threads, its answer would differ from run to run. */
    setenv("SCOTCH_PTHREAD_NUMBER", "1", 1);
    size_t arcs = graph->first[graph->size];
    SCOTCH_Num *memory = calloc(2 * (graph->size + arcs) + 1 + part_count, sizeof *memory);
    if (!memory)
        return false;
    struct arrays arrays = {.first = memory, .neighbours = memory + graph->size + 1};
    arrays.weights = arrays.neighbours + arcs;
    arrays.sizes = arrays.weights + arcs;
    arrays.parts = arrays.sizes + part_count;
    convert(graph, &arrays);
    for (uint32_t part = 0; part < part_count; part++)
        arrays.sizes[part] = (SCOTCH_Num)sizes[part];

    bool done = map((SCOTCH_Num)graph->size, &arrays, (SCOTCH_Num)part_count, attempt);
    for (uint32_t vertex = 0; done && vertex < graph->size; vertex++) {
        part_of[vertex] = (uint32_t)arrays.parts[vertex];
        done = part_of[vertex] < part_count;
    }
    free(memory);
    return done;
}
