/* The hook of MPI_Pcontrol. */
#ifndef RT_PCONTROL_H
#define RT_PCONTROL_H

#include "mpi/frame.h"

/* Runs before the real call. The level is recorded as the event's tag. */
RT_INLINE void rt_pcontrol(struct rt_frame *call, int level, const void *extra)
{
    (void)extra;
    call->tag = level < 0 ? RINGTRACE_NONE : level;
    rt_call_begin(call);
}

#endif
