#include "reader/support/meter.h"

#include <stdatomic.h>
#include <stddef.h>

#define MOST_REPORTS 1000

void rt_meter_open(struct rt_meter *meter, struct rt_listener listener, const char *task,
                   uint64_t total)
{
    *meter = (struct rt_meter){.listener = listener, .task = task, .total = total};
    if (listener.progress)
        listener.progress(task, 0, listener.argument);
}

void rt_meter_add(struct rt_meter *meter, uint64_t amount)
{
    if (!meter->listener.progress)
        return;
    uint64_t step = meter->total / MOST_REPORTS + 1;
    uint64_t before = atomic_fetch_add_explicit(&meter->done, amount, memory_order_relaxed);
    uint64_t done = before + amount;
    if (done / step != before / step && done < meter->total)
        meter->listener.progress(meter->task, (double)done / (double)meter->total,
                                 meter->listener.argument);
}

void rt_meter_reach(struct rt_meter *meter, uint64_t done)
{
    if (done > meter->done)
        rt_meter_add(meter, done - meter->done);
}

void rt_meter_close(struct rt_meter *meter)
{
    if (meter->listener.progress)
        meter->listener.progress(meter->task, 1, meter->listener.argument);
    meter->listener.progress = NULL;
}
