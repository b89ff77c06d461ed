#include "cli/align.h"

#include "base/message.h"

#include <ringtrace/clocks.h>

static bool align(const struct rt_trace *trace)
{
    const struct ringtrace_alignment *clocks;
    struct ringtrace_error error;
    if (ringtrace_clocks_align(trace->run, &clocks, &error) != RINGTRACE_OK) {
        rt_error("%s", error.message);
        return false;
    }
    if (trace->info->nodes < 2 || trace->info->level != RINGTRACE_LEVEL_TRACE)
        return true;
    if (clocks->error_ns == RINGTRACE_UNKNOWN)
        rt_note("times on different nodes may disagree by an unknown amount, for lack of traffic "
                "in both directions");
    else
        rt_note("times on different nodes may disagree by %s %s",
                clocks->pushed_ns ? "about" : "at most", rt_spell_duration(clocks->error_ns).text);
    return true;
}

bool rt_trace_align_window(const struct rt_trace *trace)
{
    return !trace->filter.windowed || align(trace);
}

bool rt_trace_align(const struct rt_trace *trace)
{
    return trace->filter.windowed || align(trace);
}
