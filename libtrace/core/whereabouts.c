/* Lets watchers see which named region a thread is in while it makes no MPI call. */
#include "core/producer.h"
#include "core/recorder.h"

static void publish_scope(enum rt_moment moment)
{
    struct rt_producer *producer = rt_this_producer;
    if (moment == RT_REGION_CHANGED && producer && !producer->lane->current.sig.kind)
        producer->lane->current.sig.scope = producer->scope;
}

__attribute__((constructor)) static void attach(void)
{
    static struct rt_extension extension = {.notice = publish_scope};
    rt_recorder_extend(&extension);
}
