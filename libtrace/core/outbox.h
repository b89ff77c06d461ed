/* This process's place in its node's outbox. Only the drain calls these, unless it says so. */
#ifndef RT_CORE_OUTBOX_H
#define RT_CORE_OUTBOX_H

#include "formats/block.h"
#include "formats/outbox.h"

struct rt_membership {
    struct rt_outbox *box;
    struct rt_outbox_slot *slot;
    uint8_t *parcel; /* Its two states follow. */
    bool shared;     /* Else the outbox is in private memory, and no reader can see it. */
};

/* Joins the outbox of the ring's stem or, failing that, makes a private one. NULL without memory.
 */
const struct rt_membership *rt_outbox_join(void);

/* For any thread. NULL before the join, and in a forked child, which has no mapping of it. */
struct rt_outbox *rt_outbox_get(void);

uint32_t rt_outbox_slot_count(const struct rt_outbox *box);

/* Reserves the first `size` bytes of this process's parcel or of one of its states, which is at
 * `offset` in the slot. Without that, writing them could raise SIGBUS. */
bool rt_outbox_hold(uint32_t offset, size_t size);

/* Appends `size` bytes from `offset` in a slot's parcel and states. */
bool rt_outbox_fetch(uint32_t slot, uint32_t offset, uint32_t size, struct rt_buffer *out);

/* Says that this process's ring is gone. With the last one, the outbox loses its name. */
void rt_outbox_release(void);

/* Gives back the memory of this process's slot, which must be empty. True for the last member. */
bool rt_outbox_leave(void);

#endif
