/* Moves events out of the lanes' keeping, and totals those that are not written one by one.
 * Everything here needs the recorder's lock. */
#ifndef RT_TALLY_H
#define RT_TALLY_H

#include "formats/codec.h"

/* False without memory. */
bool rt_tally_open(void);

/* Fills `encoder` with a block's worth of the lane's positions from..to, and says how many. */
uint64_t rt_lane_encode(const struct rt_lane *lane, struct rt_span span,
                        struct rt_encoder *encoder);

/* Advances `summed` over the `count` events in `encoder`, which are now safe elsewhere, and the
 * tail to `held` behind it. */
void rt_lane_release(struct rt_lane *lane, uint64_t count, uint64_t held,
                     struct rt_encoder *encoder);

/* Tallies the lane's events from its `summed` to `to`. False if the tally filled up on the way. */
bool rt_tally_take(unsigned lane, uint64_t to);

/* The same, for a tally that cannot be written out: it gives up detail until they fit. */
bool rt_tally_squeeze_in(unsigned lane, uint64_t to);

/* Gives up some detail that matrices do not need. False if that would save no row. */
bool rt_tally_shrink(void);

/* 0 while the tally is empty; otherwise a number that changes whenever the tally does. */
uint64_t rt_tally_version(void);

/* True if it holds any of the lane's events. */
bool rt_tally_has(unsigned lane);

/* One past the lane's last position that this or an earlier tally holds. */
uint64_t rt_tally_end(unsigned lane);

/* Appends the tally as a block. */
bool rt_tally_save(struct rt_block_header header, struct rt_buffer *out);

/* Begins the next epoch, once this version is in the trace file. */
void rt_tally_reset(void);

#endif
