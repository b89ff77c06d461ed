#include "output.h"

#include "core/clock.h"
#include "formats/listing.h"
#include "gather.h"
#include "ring_file.h"
#include "shares.h"
#include "state.h"

#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MILLISECOND_NS UINT64_C(1000000)
/* How long a flush waits for those of the others, at most. */
#define LONGEST_DELAY_NS (60 * MILLISECOND_NS)
/* How long another member's turn may take: while nothing waits for this drain, and otherwise. */
#define LEASE_NS (1000 * MILLISECOND_NS)
#define HURRIED_LEASE_NS (100 * MILLISECOND_NS)
#define LOOK_NS (20 * MILLISECOND_NS)
#define STATE_COPIES 3

static const struct rt_membership *own;
static struct {
    uint64_t stamp; /* Of the parcel, which is open between calls. */
    uint64_t state_stamp;
    struct rt_listing listing;
    struct rt_buffer scratch;
    struct rt_arena arena; /* For a state that the outbox cannot serve. */
    uint64_t wasted_bytes; /* That this process has appended in vain. */
    uint64_t wasted_state_bytes;
    uint64_t largest_state; /* That was in the outbox. */
    bool failed;            /* The last write did. */
    bool may_delay;
    uint32_t seen;
} output;

int rt_output_open(void)
{
    int error = rt_node_files_open();
    if (!error && !(own = rt_outbox_join()))
        error = ENOMEM;
    rt_shares_count_rank();
    return error;
}

static uint32_t parcel_size(void)
{
    return rt_stamp_size(output.stamp);
}

static bool put(const struct rt_buffer *blocks)
{
    if (blocks->size > RT_PARCEL_BYTES - parcel_size() ||
        !rt_outbox_hold(0, parcel_size() + blocks->size))
        return false;
    if (blocks->size)
        memcpy(own->parcel + parcel_size(), blocks->data, blocks->size);
    /* Publishes the bytes; gatherers and readers load the mark before they copy. */
    own->slot->mark = RT_PARCEL_OPEN | (output.stamp += blocks->size);
    return true;
}

/* A block of the listing bears the newest pair, so that reading the others adds nothing to it. */
static struct rt_block_header listing_header(void)
{
    const struct rt_ring *ring = rt_state.ring;
    return (struct rt_block_header){.process = ring->process,
                                    .pair = ring->pairs[ring->pair_generation % 2]};
}

/* The bytes, which begin with the parcel, are in the file. */
static void note_landing(struct rt_bytes bytes, uint64_t offset)
{
    rt_listing_add(&output.listing, bytes, offset);
    output.stamp += RT_STAMP_NUMBER_UNIT - parcel_size();
    own->slot->mark = RT_PARCEL_OPEN | output.stamp;
    /* Keeps the new mark before new bytes, for whoever is still copying the old ones. */
    atomic_thread_fence(memory_order_release);
    output.scratch.size = 0;
    rt_listing_spill(&output.listing, listing_header(), &output.scratch);
    output.listing.incomplete |= !put(&output.scratch);
}

static int note_result(int error, uint64_t wasted)
{
    output.wasted_bytes += wasted;
    own->box->wasted_bytes += wasted;
    output.failed = error != 0;
    return error;
}

/* With the parcel in front, so that a process's blocks reach the file in order. */
static int append_directly(const struct rt_buffer *blocks)
{
    struct rt_buffer joined = {0};
    uint64_t offset, wasted = 0;
    bool made = !parcel_size() || (rt_buffer_append(&joined, own->parcel, parcel_size()) &&
                                   rt_buffer_append(&joined, blocks->data, blocks->size));
    blocks = parcel_size() ? &joined : blocks;
    int error = made ? rt_node_files_append(blocks, &offset, &wasted) : ENOMEM;
    if (!error)
        note_landing((struct rt_bytes){blocks->data, blocks->size}, offset);
    free(joined.data);
    return note_result(error, wasted);
}

int rt_output_append(const struct rt_buffer *blocks)
{
    /* Only a write can tell that a disk which failed or blocked has recovered. */
    bool may_wait = own->shared && !output.failed && !rt_state.stalled && !own->box->deleted;
    return (may_wait && put(blocks)) || !blocks->size ? 0 : append_directly(blocks);
}

void rt_output_allow_delay(uint32_t seen)
{
    output.may_delay = true;
    output.seen = seen;
}

static bool is_hurried(void)
{
    return !output.may_delay || rt_state.work.rings != output.seen;
}

/* All members flush at the same moments. At the start, more are likely to come. */
static void await_others(void)
{
    uint64_t delay_ns = rt_state.numbers[RT_SET_flush_interval] / 16;
    delay_ns = delay_ns < LONGEST_DELAY_NS ? delay_ns : LONGEST_DELAY_NS;
    bool is_first = rt_stamp_number(output.state_stamp) == 1;
    if (!is_hurried() && !rt_state.stalled && (own->box->members > 1 || is_first))
        rt_bell_wait(&rt_state.work, output.seen, own->box->members > 1 ? delay_ns : delay_ns / 3);
}

static bool state_is_saved(void)
{
    return !rt_stamp_size(output.state_stamp) || own->slot->saved >= output.state_stamp;
}

static bool is_delivered(void)
{
    return (!parcel_size() || (own->slot->mark & RT_PARCEL_STAGE) == RT_PARCEL_LANDED) &&
           state_is_saved();
}

/* True once this process has the lease, as *lease; false once another has done the work. The lease
 * only saves writes: nothing goes wrong if two believe that they have it. */
static bool take_turn(uint32_t *lease)
{
    _Atomic uint32_t *word = &own->box->lease;
    uint64_t timeout_ns = rt_state.numbers[RT_SET_stall_timeout] / 4;
    uint64_t since_ns = rt_clock_ns(CLOCK_MONOTONIC);
    bool resealed = false;
    for (uint32_t before = *word; !is_delivered();) {
        uint32_t now = *word;
        uint64_t now_ns = rt_clock_ns(CLOCK_MONOTONIC);
        since_ns = now == before ? since_ns : now_ns;
        before = now;
        uint64_t held_ns = now_ns - since_ns;
        bool lapsed =
            held_ns >= timeout_ns || held_ns >= (is_hurried() ? HURRIED_LEASE_NS : LEASE_NS);
        if (now % 2 && !lapsed) {
            syscall(SYS_futex, word, FUTEX_WAIT, now, &(struct timespec){0, LOOK_NS}, NULL, 0);
            continue;
        }
        /* Only once, or on a slow disk every member would write every parcel. */
        uint64_t claimed = RT_PARCEL_CLAIMED | output.stamp;
        resealed = resealed || atomic_compare_exchange_strong(&own->slot->mark, &claimed,
                                                              RT_PARCEL_SEALED | output.stamp);
        *lease = now + 1 + now % 2;
        if (atomic_compare_exchange_strong(word, &now, *lease))
            return true;
    }
    return false;
}

/* Has the sealed parcel and the published state written, by whoever comes first. */
static int deliver(void)
{
    uint32_t lease;
    uint64_t wasted = 0;
    int error = own->box->deleted ? ENOENT : 0;
    if (!error && take_turn(&lease)) {
        error = rt_gather(own, &wasted);
        if (atomic_compare_exchange_strong(&own->box->lease, &lease, lease + 1) &&
            own->box->members > 1)
            syscall(SYS_futex, &own->box->lease, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
    }
    output.may_delay = false;
    uint64_t mark = atomic_exchange(&own->slot->mark, RT_PARCEL_OPEN | output.stamp);
    if ((mark & RT_PARCEL_STAGE) == RT_PARCEL_LANDED)
        note_landing((struct rt_bytes){own->parcel, parcel_size()}, mark & ~RT_PARCEL_STAGE);
    bool left_behind = !error && (mark & RT_PARCEL_STAGE) != RT_PARCEL_LANDED && parcel_size();
    note_result(error, wasted);
    return left_behind ? append_directly(&(struct rt_buffer){0}) : error;
}

static void seal(void)
{
    if (parcel_size())
        own->slot->mark = RT_PARCEL_SEALED | output.stamp;
}

static uint32_t next_state_offset(void)
{
    return RT_PARCEL_BYTES + (rt_stamp_number(output.state_stamp) + 1) % 2 * RT_SLOT_STATE_BYTES;
}

static void publish_state(const struct rt_buffer *blocks)
{
    uint64_t number = rt_stamp_number(output.state_stamp) + 1;
    /* Keeps the last stamp before these bytes, for whoever is copying the state before it. */
    atomic_thread_fence(memory_order_release);
    if (blocks->size)
        memcpy(own->parcel + next_state_offset(), blocks->data, blocks->size);
    own->slot->state = output.state_stamp = number * RT_STAMP_NUMBER_UNIT + blocks->size;
    if (blocks->size > output.largest_state)
        output.largest_state = blocks->size;
}

int rt_output_save_state(const struct rt_buffer *blocks)
{
    bool fits =
        blocks->size <= RT_SLOT_STATE_BYTES && rt_outbox_hold(next_state_offset(), blocks->size);
    seal();
    if (fits)
        publish_state(blocks);
    await_others();
    int error = deliver();
    if (fits && (error || state_is_saved()))
        return error;
    int state_error = rt_node_files_save_state(&output.arena, blocks, &output.wasted_state_bytes);
    if (!state_error && !fits)
        publish_state(&(struct rt_buffer){0});
    return error ? error : state_error;
}

int rt_output_close(void)
{
    struct rt_block_header header = listing_header();
    header.max_ticks = output.wasted_bytes;
    output.scratch.size = 0;
    rt_listing_finish(&output.listing, header, parcel_size(), &output.scratch);
    /* Nothing may follow it. */
    output.listing.incomplete = true;
    output.listing.blocks.bytes.size = 0;
    int error = put(&output.scratch) ? 0 : append_directly(&output.scratch);
    seal();
    /* Its state is as good as replaced, and need not be waited for. */
    output.state_stamp -= rt_stamp_size(output.state_stamp);
    if (error || (error = deliver()) || (error = rt_node_files_close_trace())) {
        rt_state.ring->write_errno = error;
        return error;
    }

    publish_state(&(struct rt_buffer){0});
    rt_node_files_erase_state(&output.arena);
    bool is_last = rt_outbox_leave();
    if (is_last)
        rt_gather_erase_states(own->box);
    rt_node_files_close_state(is_last);
    return 0;
}

uint64_t rt_output_size(void)
{
    /* Its listing is still to be written, and all members bear what was wasted. */
    return sizeof(struct rt_file_header) + output.listing.bytes + parcel_size() +
           sizeof(struct rt_block_header) + output.listing.blocks.bytes.size +
           output.listing.parts.bytes.size + output.wasted_state_bytes +
           own->box->wasted_bytes / rt_outbox_slot_count(own->box);
}

uint64_t rt_output_state_size(void)
{
    return output.arena.size +
           STATE_COPIES * (output.largest_state + sizeof(struct rt_block_header));
}

enum rt_output_place rt_output_find(void)
{
    enum rt_output_place place = rt_node_files_find();
    if (place == RT_OUTPUT_DELETED)
        own->box->deleted = true;
    return place;
}

void rt_output_remove_ring(void)
{
    rt_ring_file_remove();
    rt_outbox_release();
}
