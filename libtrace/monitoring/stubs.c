#include "front/core.h"
#include "table.h"

#include <pthread.h>

static const struct rt_monitor_table *table;

static void find_table(void)
{
    table = rt_front_core_symbol(RT_MONITOR_SYMBOL);
}

static bool has_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_table);
    return table != NULL;
}

int ringtrace_monitor_peers(enum ringtrace_traffic traffic, uint64_t *messages, uint64_t *bytes,
                            size_t capacity)
{
    return has_table() ? table->peers(traffic, messages, bytes, capacity) : RINGTRACE_MONITOR_OFF;
}

int ringtrace_monitor_comms(struct ringtrace_comm_totals *comms, size_t capacity)
{
    return has_table() ? table->comms(comms, capacity) : RINGTRACE_MONITOR_OFF;
}

void ringtrace_monitor_pause(void)
{
    if (has_table())
        table->pause(true);
}

void ringtrace_monitor_resume(void)
{
    if (has_table())
        table->pause(false);
}

int ringtrace_monitor_reset(void)
{
    return has_table() ? table->end_phase(NULL) : RINGTRACE_MONITOR_OFF;
}

int ringtrace_monitor_flush(const char *phase)
{
    if (!phase || !*phase)
        return RINGTRACE_MONITOR_ARGUMENT;
    return has_table() ? table->end_phase(phase) : RINGTRACE_MONITOR_OFF;
}
