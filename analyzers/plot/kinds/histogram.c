#include "base/units.h"
#include "plot/plot.h"
#include "traffic/traffic.h"

#include <inttypes.h>

static bool read_ranks(const struct rt_trace *trace, const char *option, struct rt_ranks *ranks)
{
    return rt_arguments_ranks(trace->arguments, option + 2, ranks) &&
           rt_ranks_check(option, ranks, trace->info->ranks);
}

static bool fill(const struct rt_trace *trace, struct rt_plot *plot)
{
    struct rt_histogram_query query = {0};
    struct rt_histogram histogram;
    bool read = rt_plot_set_traffic(plot, trace, &query.classes) &&
                read_ranks(trace, "--src", &query.src) && read_ranks(trace, "--dst", &query.dst) &&
                rt_histogram_read(trace, &query, &histogram);
    rt_ranks_close(&query.src);
    rt_ranks_close(&query.dst);
    if (!read)
        return false;

    fputs("min_bytes,max_bytes,messages,bytes\n", plot->data);
    for (unsigned bin = 0; bin < RT_SIZE_BINS; bin++) {
        const struct rt_volume *volume = &histogram.bins[bin];
        if (volume->messages)
            fprintf(plot->data, "%" PRIu64 ",%" PRIu64 ",%s,%s\n", rt_bin_min_bytes(bin),
                    rt_bin_max_bytes(bin), rt_spell_integer(volume->messages).text,
                    rt_spell_integer(volume->bytes).text);
    }
    return true;
}

const struct rt_plot_kind rt_plot_kind_histogram = {"histogram", "class|value|src|dst", fill};
