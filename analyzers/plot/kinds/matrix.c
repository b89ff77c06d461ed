#include "base/units.h"
#include "plot/plot.h"
#include "traffic/traffic.h"

/* As in matrix.gp: a cell gets at least three pixels, and past 32 nodes names do not fit. */
#define MAX_SIDE 256
#define MAX_NAMES 32

struct writer {
    FILE *data;
    uint32_t bin;
};

static bool write_cell(const struct rt_matrix_cell *cell, void *argument)
{
    const struct writer *writer = argument;
    fprintf(writer->data, "%u,%u,%s,%s\n", cell->src * writer->bin, cell->dst * writer->bin,
            rt_spell_integer(cell->volume.messages).text,
            rt_spell_integer(cell->volume.bytes).text);
    return true;
}

static void name_nodes(const struct rt_trace *trace, uint32_t nodes, struct rt_plot *plot)
{
    fprintf(plot->variables, "array names[%u]\n", nodes);
    for (uint32_t i = 0; i < nodes; i++) {
        char element[32];
        snprintf(element, sizeof element, "names[%u]", i + 1);
        const char *name = ringtrace_run_node(trace->run, i);
        rt_plot_set_text(plot, element, name ? name : "(unknown)");
    }
}

static bool fill(const struct rt_trace *trace, struct rt_plot *plot)
{
    struct rt_matrix_query query = {.by_node = rt_arguments_by(trace->arguments, "node"),
                                    .max_side = MAX_SIDE};
    if (!rt_plot_set_traffic(plot, trace, &query.classes))
        return false;
    struct rt_matrix *matrix = rt_matrix_read(trace, &query);
    if (!matrix)
        return false;

    struct rt_matrix_shape shape = rt_matrix_shape(matrix);
    rt_plot_set_number(plot, "ranks", shape.items);
    rt_plot_set_number(plot, "bin", shape.bin);
    rt_plot_set_text(plot, "member", query.by_node ? "node" : "rank");
    if (query.by_node && shape.items <= MAX_NAMES)
        name_nodes(trace, shape.items, plot);
    fputs("src,dst,messages,bytes\n", plot->data);
    rt_matrix_walk(matrix, write_cell, &(struct writer){plot->data, shape.bin});
    rt_matrix_close(matrix);
    return true;
}

const struct rt_plot_kind rt_plot_kind_matrix = {"matrix", "class|value|by", fill};
