/* Makes, grows and removes this process's ring. */
#ifndef RT_RING_FILE_H
#define RT_RING_FILE_H

#include "formats/ring.h"

#include <stddef.h>

#define RT_REQUEST_SLOTS 4096

enum rt_lane_size {
    RT_LANE_LARGE,
    RT_LANE_SMALL,
    RT_LANE_LAST /* Reserved from the start, for the shared lane. */
};

/* Lays out a ring by the settings, and leaves its names and magic to the caller. Where ring_dir
 * has no room, it warns and uses private memory. NULL only if that fails too. */
struct rt_ring *rt_ring_file_create(uint64_t process);

/* Sets up the next lane, without publishing it. NULL when there is no room. Needs the lock. */
struct rt_lane *rt_ring_file_add_lane(enum rt_lane_size size);

/* Reserves a lane's records up to position `to`, and returns how far they can be written before the
 * next call. If there is no room, it lowers the lane's capacity instead. For the lane's producer,
 * without the lock. */
uint64_t rt_ring_file_hold_records(unsigned number, uint64_t to);

/* Raises `request_capacity` to so many slots, unless there are fewer. Readers look at no others. */
__attribute__((visibility("default"))) bool rt_ring_file_show_requests(size_t count);

/* Tries to make room for a tally of so many rows, and returns how many there is room for. Needs the
 * lock. */
uint32_t rt_ring_file_hold_tally(size_t rows);

/* Whether so many more bytes may be reserved in the ring's folder. */
bool rt_ring_file_can_spare(uint64_t bytes);

/* The mapping stays. */
void rt_ring_file_remove(void);

/* 0 if there is none. */
int rt_ring_file_descriptor(void);

#endif
