#include "thinning.h"

#include "budget.h"
#include "core/clock.h"
#include "state.h"
#include "tally.h"

/* Thinning begins when this much of the room is left, and ends if it grows to that much again. */
#define BEGINS_AT_PERCENT 30
#define ENDS_AT_PERCENT 45

/* A run's age is at least this many periods, where there is room for so many slices. */
#define MOST_PERIODS 16
#define SHORTEST_PERIOD_NS (UINT64_C(1) << 20)
/* While the age doubles, the periods take between one and two such parts of what is left. */
#define PARTS 6
/* A period's bytes are at least those of so many slices, while fewer periods can make them so. */
#define LEAST_SLICES 3
#define FIRST_SLICE_BYTES 2048

#define END_PARTS 4 /* The end of the run may take one such part of what is left at first. */
#define MOST_HELD 8192
#define FIRST_EVENT_BYTES 8
#define LEAST_EVENTS 64 /* Fewer are not worth a block. */

static struct {
    bool on;
    uint64_t end_bytes; /* Kept back for the end of the run. */
    uint64_t slice_bytes;
    uint64_t share; /* Of the room, for the present stretch. */
    /* It ends once it has spent its allowance. That is less than its share, since the other lanes
     * then catch up with the one that ended it. */
    uint64_t allowance;
    uint64_t spent;
    uint64_t spent_by_program;
    uint64_t stretch_end_ticks; /* UINT64_MAX while it lasts. */
    uint64_t period_end_ns;     /* On the wall clock. */
    uint64_t period_end_ticks;
    uint64_t refused_id; /* Where the last block ended that was too large. */
    struct cost {
        uint64_t events;
        uint64_t bytes;
    } written[RT_MAX_LANES];
} thinning = {.slice_bytes = FIRST_SLICE_BYTES};

static uint64_t less(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* What is left beyond that share of all its room. */
static uint64_t surplus(unsigned percent)
{
    uint64_t left = rt_budget_left();
    return less(left, (left + rt_budget_used()) / 100 * percent);
}

static uint64_t events_in(unsigned lane, uint64_t bytes)
{
    double each = (double)(thinning.written[lane].bytes + FIRST_EVENT_BYTES) /
                  (double)(thinning.written[lane].events + 1);
    return (uint64_t)((double)least(bytes, UINT32_MAX) / each);
}

static uint64_t wall_clock_ns(void)
{
    return rt_clock_ns(CLOCK_REALTIME) + rt_state.numbers[RT_SET_clock_offset];
}

/* Plans the period that begins at that moment. Its end follows from it and not from the present, so
 * it does not matter how late the drain is. */
static void plan_period(uint64_t from_ns)
{
    struct rt_clock_pair first = rt_state.ring->first_pair, now = rt_clock_pair_now();
    uint64_t now_ns = wall_clock_ns(), age_ns = now.monotonic_ns - first.monotonic_ns + 1;
    /* Somebody has set the clock. */
    if (from_ns > now_ns + age_ns || from_ns + age_ns < now_ns)
        from_ns = now_ns;
    uint64_t room = less(rt_budget_left(), thinning.end_bytes), periods = MOST_PERIODS;
    while (periods > 1 && room / PARTS / periods < LEAST_SLICES * thinning.slice_bytes)
        periods /= 2;
    uint64_t length_ns = SHORTEST_PERIOD_NS;
    while (2 * length_ns <= less(age_ns + from_ns, now_ns) / periods)
        length_ns *= 2;
    double part = thinning.spent_by_program > thinning.allowance && thinning.allowance
                      ? (double)thinning.allowance / (double)thinning.spent_by_program
                      : 1;
    thinning.share = less(room / PARTS / periods, thinning.slice_bytes);
    thinning.allowance = (uint64_t)((double)thinning.share * part);
    thinning.spent = thinning.spent_by_program = 0;
    thinning.stretch_end_ticks = UINT64_MAX;
    thinning.period_end_ns = from_ns - from_ns % length_ns + length_ns;
    double ticks_per_ns = (double)(now.ticks - first.ticks) / (double)age_ns;
    thinning.period_end_ticks =
        now.ticks +
        (uint64_t)(int64_t)((double)(int64_t)(thinning.period_end_ns - now_ns) * ticks_per_ns);
}

static bool is_stretch_over(void)
{
    return thinning.on && thinning.stretch_end_ticks != UINT64_MAX;
}

/* Ends it before the lane's next event. */
static void end_stretch(unsigned number)
{
    const struct rt_lane *lane = rt_ring_lane(rt_state.ring, number);
    uint64_t ticks = rt_lane_event(rt_state.ring, lane, lane->summed).end_ticks;
    if (!thinning.on) {
        thinning.on = true;
        thinning.end_bytes =
            least(rt_budget_left() / END_PARTS, 2 * (uint64_t)MOST_HELD * FIRST_EVENT_BYTES);
        /* That event may be older than the present period. */
        struct rt_clock_pair first = rt_state.ring->first_pair, now = rt_clock_pair_now();
        double ago = (double)less(now.ticks, ticks) / (double)(now.ticks - first.ticks + 1);
        plan_period(wall_clock_ns() - (uint64_t)((ago < 1 ? ago : 1) *
                                                 (double)(now.monotonic_ns - first.monotonic_ns)));
    }
    thinning.stretch_end_ticks = least(thinning.stretch_end_ticks, ticks);
}

/* The first of the lane's positions below `to` whose event ended at or after that moment. */
static uint64_t position_at(unsigned number, uint64_t to, uint64_t ticks)
{
    const struct rt_lane *lane = rt_ring_lane(rt_state.ring, number);
    uint64_t low = lane->summed;
    while (low < to) {
        uint64_t middle = low + (to - low) / 2;
        if (rt_lane_event(rt_state.ring, lane, middle).end_ticks < ticks)
            low = middle + 1;
        else
            to = middle;
    }
    return low;
}

bool rt_thinning_is_on(void)
{
    return thinning.on;
}

uint64_t rt_thinning_period_end(unsigned lane, uint64_t to)
{
    return thinning.on ? position_at(lane, to, thinning.period_end_ticks) : to;
}

uint64_t rt_thinning_stretch_end(unsigned number, uint64_t to)
{
    const struct rt_lane *lane = rt_ring_lane(rt_state.ring, number);
    uint64_t from = lane->summed;
    uint64_t count = events_in(number, thinning.on ? less(thinning.allowance, thinning.spent)
                                                   : surplus(BEGINS_AT_PERCENT));
    if (!is_stretch_over() && count < least(to - from, LEAST_EVENTS))
        end_stretch(number);
    /* Other lanes go on to the same moment, if they can. */
    if (is_stretch_over()) {
        count =
            events_in(number, least(thinning.share, less(rt_budget_left(), thinning.end_bytes)));
        to = rt_tally_has(number) ? from : position_at(number, to, thinning.stretch_end_ticks);
        return to - from <= count ? to : from;
    }
    if (thinning.on && rt_tally_has(number))
        return from;
    uint64_t end = least(to, from + count);
    while (end < to && rt_lane_event(rt_state.ring, lane, end).sig.flags & RINGTRACE_PART)
        end++;
    return end;
}

bool rt_thinning_affords(size_t bytes)
{
    return bytes <= less(rt_budget_left(), thinning.on ? thinning.end_bytes : 0);
}

bool rt_thinning_take_events(unsigned lane, struct rt_span positions, size_t bytes)
{
    uint64_t count = positions.to - positions.from;
    struct cost *cost = &thinning.written[lane];
    if (!rt_thinning_affords(bytes)) {
        /* One call may have any number of parts. */
        if (thinning.on || thinning.refused_id == rt_event_id(lane, positions.to))
            end_stretch(lane);
        thinning.refused_id = rt_event_id(lane, positions.to);
        *cost = (struct cost){count, 2 * bytes};
        return false;
    }
    /* The newest blocks count most. */
    *cost = (struct cost){cost->events / 2 + count, cost->bytes / 2 + bytes};
    thinning.spent += bytes;
    thinning.spent_by_program += rt_state.is_tracers_lane[lane] ? 0 : bytes;
    return true;
}

bool rt_thinning_is_due(uint64_t ticks)
{
    return thinning.on && ticks >= thinning.period_end_ticks;
}

void rt_thinning_advance(size_t slice_bytes)
{
    thinning.slice_bytes = slice_bytes ? slice_bytes : thinning.slice_bytes;
    thinning.on = !surplus(ENDS_AT_PERCENT);
    plan_period(thinning.period_end_ns);
    /* What it writes until it thins again is no stretch's. */
    thinning.allowance = thinning.on ? thinning.allowance : 0;
}

uint64_t rt_thinning_held(unsigned lane)
{
    uint64_t most = least(rt_ring_lane(rt_state.ring, lane)->capacity / 4, MOST_HELD);
    return thinning.on ? least(most, events_in(lane, thinning.end_bytes)) : 0;
}
