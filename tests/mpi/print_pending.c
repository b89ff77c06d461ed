/* Prints the calls in progress and the pending requests that a ring file shows. */
#include "formats/calls/calls.h"
#include "formats/ring.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void print(const char *what, const struct rt_record *record)
{
    if (record->sig.kind)
        printf("%s %s %d %d\n", what, rt_call_name(record->sig.call), record->sig.peer,
               record->sig.tag);
}

int main(int argc, char **argv)
{
    int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
    if (file < 0)
        return 1;
    const struct rt_ring *ring =
        mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ, MAP_SHARED, file, 0);
    if (ring == MAP_FAILED)
        return 1;
    for (unsigned lane = 0; lane < ring->lanes_used; lane++)
        print("in", &rt_ring_lane(ring, lane)->current);
    const struct rt_record *slots = rt_ring_at(ring, ring->requests_offset);
    for (unsigned i = 0; i < ring->request_capacity; i++)
        print(slots[i].end_ticks ? "awaited" : "pending", &slots[i]);
    return 0;
}
