/* The hook of MPI_Pcontrol. */
#ifndef RT_PCONTROL_H
#define RT_PCONTROL_H

#include "core/regions.h"
#include "mpi/frame.h"

/* Runs before the real call, which thus belongs to the region that it opens. The level is recorded
 * as the event's tag. */
RT_INLINE void rt_pcontrol(struct rt_frame *call, int level, const void *extra)
{
    rt_regions_pcontrol(level, extra);
    call->tag = level < 0 ? RINGTRACE_NONE : level;
    rt_call_begin(call);
}

#endif
