#include "waits/alignment.h"

#include "base/memory.h"

#include <stdlib.h>

char *rt_alignment_spell(const struct rt_trace *trace, const struct ringtrace_alignment *clocks)
{
    if (trace->info->nodes < 2)
        return rt_sprintf("none, since all ranks share one clock");
    bool known = clocks->error_ns != RINGTRACE_UNKNOWN;
    const char *qualifier = clocks->pushed_ns ? "about " : "at most ";
    return rt_sprintf("%s%s between nodes, %s%s", known ? qualifier : "unknown",
                      known ? rt_spell_duration(clocks->error_ns).text : "",
                      clocks->violations ? "after correcting " : "with no correction",
                      clocks->violations ? rt_spell_duration(clocks->moved_ns).text : "");
}

bool rt_alignment_note(const struct rt_trace *trace)
{
    const struct ringtrace_alignment *clocks;
    struct ringtrace_error error;
    if (ringtrace_clocks_align(trace->run, &clocks, &error) != RINGTRACE_OK) {
        rt_error("%s", error.message);
        return false;
    }
    char *text = rt_alignment_spell(trace, clocks);
    if (trace->info->nodes > 1)
        rt_note("clock error: %s", text);
    free(text);
    return true;
}
