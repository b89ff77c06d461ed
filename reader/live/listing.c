/* This user's rings on this node. */
#include "reader/store/catalog.h"
#include "reader/store/rings.h"

#include <ringtrace/live.h>

struct listing {
    bool (*visit)(const struct ringtrace_ring *ring, void *argument);
    void *argument;
};

static bool list_ring(const char *path, int fd, const struct rt_ring *header, void *argument,
                      struct ringtrace_error *error)
{
    const struct listing *listing = argument;
    const struct ringtrace_ring ring = {path, header->run, header->output, header->pid,
                                        rt_ring_is_locked(fd)};
    return listing->visit(&ring, listing->argument) || rt_fail_stopped(error);
}

enum ringtrace_status ringtrace_rings_list(const char *ring_dir,
                                           bool (*visit)(const struct ringtrace_ring *ring,
                                                         void *argument),
                                           void *argument, struct ringtrace_error *error)
{
    return rt_rings_visit(ring_dir ? ring_dir : rt_ring_dir_default(), list_ring,
                          &(struct listing){visit, argument}, error)
               ? RINGTRACE_OK
               : error->status;
}
