/* A trace names a folder of rings, sockets and programs, but no input may reach outside the
 * fuzzer's own folder. The linker's --wrap puts these in the place of the reader's functions. */
#include "confine.h"

#include "reader/open/open.h"
#include "reader/sites/binary.h"
#include "reader/store/rings.h"
#include "reader/store/scan.h"
#include "reader/tree/ask.h"
#include "recipe.h"

#include <errno.h>
#include <string.h>

struct rt_fuzz_reached rt_fuzz_reached;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(rt_rings_visit) __real_rt_rings_visit, __wrap_rt_rings_visit;
__typeof__(rt_ask) __wrap_rt_ask;
__typeof__(rt_binary_open) __wrap_rt_binary_open;
__typeof__(rt_heartbeat_goes_on) __real_rt_heartbeat_goes_on, __wrap_rt_heartbeat_goes_on;
__typeof__(rt_listings_read) __real_rt_listings_read, __wrap_rt_listings_read;
__typeof__(rt_outbox_copy) __real_rt_outbox_copy, __wrap_rt_outbox_copy;
unsigned __wrap_rt_workers_count(unsigned wanted);

bool __wrap_rt_rings_visit(const char *folder, rt_ring_visitor *visit, void *argument,
                           struct ringtrace_error *error)
{
    return strcmp(folder, RT_RECIPE_RINGS) != 0 ||
           __real_rt_rings_visit(folder, visit, argument, error);
}

int __wrap_rt_ask(const struct rt_process *process, struct rt_tree_request request,
                  unsigned timeout_ms, struct rt_buffer *tree)
{
    (void)process, (void)request, (void)timeout_ms, (void)tree;
    return ECONNREFUSED;
}

struct rt_binary *__wrap_rt_binary_open(const struct rt_binary_name *name, bool may_download,
                                        const char **why)
{
    (void)name, (void)may_download;
    *why = "is not read by a fuzzer";
    return NULL;
}

/* No further heartbeat can come, and a command would wait seconds for it. */
bool __wrap_rt_heartbeat_goes_on(const struct rt_moment *now, const struct rt_process *process,
                                 const char *state_path, uint64_t last_unix_ns,
                                 uint64_t interval_ns)
{
    (void)state_path;
    return __real_rt_heartbeat_goes_on(now, process, NULL, last_unix_ns, interval_ns);
}

/* This and the next only watch. */
bool __wrap_rt_listings_read(struct rt_source *source, rt_block_visitor *visit, void *argument)
{
    bool done = __real_rt_listings_read(source, visit, argument);
    rt_fuzz_reached.index |= done;
    return done;
}

bool __wrap_rt_outbox_copy(const struct rt_ring_file *ring, struct rt_buffer *blocks)
{
    bool done = __real_rt_outbox_copy(ring, blocks);
    rt_fuzz_reached.ring = true;
    rt_fuzz_reached.outbox |= blocks->size > 0;
    return done;
}

/* Threads would make the coverage of one input vary. */
unsigned __wrap_rt_workers_count(unsigned wanted)
{
    (void)wanted;
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
