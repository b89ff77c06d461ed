#include "inspect/gate.h"

#include "core/clock.h"
#include "core/guest.h"

#include <stdlib.h>
#include <string.h>

#define NAP_NS 50000

/* Each side writes its own variable and then reads the other's, in one total order, so at least one
 * of them sees the other. */
static struct rt_bell step; /* Odd while the reader is inside UCX. Nobody rings it. */
static _Atomic uintptr_t subject;
static _Atomic unsigned holds;
static atomic_bool shut;

/* UCX names workers, endpoints, listeners and interfaces by address. 0 for other objects. */
static uintptr_t innermost_address(const char *path)
{
    const char *last = NULL;
    for (const char *each = path; (each = strstr(each, "/0x")); each++)
        last = each;
    return last ? (uintptr_t)strtoull(last + 1, NULL, 16) : 0;
}

bool rt_gate_enter(const char *path)
{
    subject = innermost_address(path);
    for (;;) {
        step.rings++;
        if (!holds && !shut)
            return true;
        step.rings++;
        if (shut)
            return false;
        rt_bell_wait(&step, step.rings, 20 * (uint64_t)NAP_NS);
    }
}

void rt_gate_leave(void)
{
    step.rings++;
}

static void await_step(uint32_t seen)
{
    if (seen % 2 == 0)
        return;
    uint64_t start_ns = rt_clock_ns(CLOCK_MONOTONIC);
    while (step.rings == seen && rt_clock_ns(CLOCK_MONOTONIC) - start_ns < RT_PATIENCE_NS)
        rt_bell_wait(&step, seen, NAP_NS);
}

void rt_gate_hold(void)
{
    holds++;
    await_step(step.rings);
}

void rt_gate_release(void)
{
    holds--;
}

void rt_gate_leave_behind(void)
{
    step.rings = 0;
}

void rt_gate_shut(void)
{
    shut = true;
    await_step(step.rings);
}

void rt_gate_open(void)
{
    shut = false;
}

/* Waiting for a read of anything else could deadlock: an endpoint ends under its worker's lock,
 * which a read of that worker takes. */
void rt_gate_await(const void *object)
{
    uint32_t seen = step.rings;
    uintptr_t reading = subject;
    if (!reading || reading == (uintptr_t)object)
        await_step(seen);
}
