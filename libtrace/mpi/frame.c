#include "mpi/frame.h"

void rt_call_leave_cold(struct rt_frame *call)
{
    rt_call_leave(call);
}
