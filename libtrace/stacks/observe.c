#include "observe.h"

#include "code.h"
#include "core/clock.h"
#include "events.h"
#include "sensors/threads.h"
#include "unwind/memory.h"

#include <sys/syscall.h>

/* After this long, a thread may well be at another line of Python. */
#define STALE_NS 2000000

static struct rt_walker *walker;
static struct rt_walk walk;
static uint16_t wanted_call;

bool rt_observe_open(void)
{
    return (walker = rt_walker_open(rt_code_find));
}

void rt_observe_refresh(uint64_t now_ns)
{
    if (rt_code_refresh())
        rt_walker_forget(walker);
    rt_where_refresh();
    rt_describe_refresh(now_ns);
}

static void clear_walk(void)
{
    walk.count = 0;
    walk.complete = walk.searched = false;
}

static void walk_from(struct rt_thread *thread, const struct rt_registers *registers,
                      const struct rt_stack *stack)
{
    rt_walk(walker, registers, stack, &walk);
    if (walk.complete && walk.top)
        thread->account.stack_top = walk.top;
}

/* Searches from the stack pointer on or, if that is 0, as much of the stack as is mapped below its
 * top. Returns as rt_walk_find does. */
static int find_in_stack(const struct rt_thread *thread, uint64_t pointer,
                         bool (*wanted)(uint64_t, uint64_t))
{
    uint64_t top = thread->account.stack_top;
    if (pointer && top - pointer <= RT_STACK_BYTES)
        return rt_walk_find(walker, &(struct rt_stack){.address = pointer, .size = top - pointer},
                            wanted, &walk);
    char byte;
    for (size_t size = RT_STACK_BYTES; top > size && size >= 4096; size /= 2)
        if (rt_memory_read(top - size, &byte, 1))
            return rt_walk_find(walker, &(struct rt_stack){.address = top - size, .size = size},
                                wanted, &walk);
    return -1;
}

static bool is_in_wrapper(uint64_t return_address, uint64_t callee)
{
    (void)callee;
    return rt_describe_has_wrappers(rt_code_find(return_address - 1)) &&
           rt_describe_call(rt_walker_function(walker, return_address - 1)) == wanted_call;
}

static bool has_wrapper(void)
{
    for (unsigned i = 0; i < walk.count; i++)
        if (rt_describe_call(walk.frames[i].function))
            return true;
    return false;
}

static bool is_still_in(const struct rt_thread *thread, const struct rt_record *call)
{
    return call->sig.kind &&
           rt_call_at(thread->tid, rt_clock_ticks()).start_ticks == call->start_ticks;
}

/* The frames outside a call hold still for as long as the thread is in it. */
static void find_call(const struct rt_thread *thread, uint64_t pointer,
                      const struct rt_record *call)
{
    clear_walk();
    wanted_call = call->sig.call;
    if (find_in_stack(thread, pointer, is_in_wrapper) < 0 || !is_still_in(thread, call))
        clear_walk();
}

/* A call's callers hold still and its inner frames are left out, so one walk serves a long call.
 * That spares the tables of all that MPI_Init goes through. */
static bool is_same_call(const struct rt_account *account, const struct rt_record *call)
{
    return call->sig.kind && call->start_ticks == account->in_call_since &&
           call->sig.call == account->in_call.call;
}

/* RT_SEEN_CALLS if none was seen from that place. */
static size_t find_seen(const struct rt_account *account, uint16_t call, uint64_t site)
{
    size_t at = 0;
    while (at < RT_SEEN_CALLS &&
           (account->seen_calls[at].sample.call != call || account->seen_calls[at].site != site))
        at++;
    return at;
}

static void note_seen(struct rt_account *account, struct rt_sample sample, uint64_t site)
{
    size_t at = find_seen(account, sample.call, site);
    memmove(account->seen_calls + 1, account->seen_calls,
            (at - (at == RT_SEEN_CALLS)) * sizeof *account->seen_calls);
    account->seen_calls[0] = (struct rt_seen_call){site, sample};
}

static void remember_call(struct rt_account *account, struct rt_sample sample,
                          const struct rt_record *call)
{
    bool is_whole = walk.complete && call->sig.kind != RINGTRACE_POLLS;
    account->in_call = sample;
    note_seen(account, sample, call->sig.site);
    account->in_call_since = is_whole ? call->start_ticks : 0;
}

struct rt_sample rt_observe_sample(struct rt_thread *thread, const struct rt_feed_sample *taken,
                                   uint64_t now_ns)
{
    struct rt_account *account = &thread->account;
    uint64_t ticks = rt_events_ticks(taken->monotonic_ns);
    struct rt_sighting sighting = {.tid = thread->tid,
                                   .walk = &walk,
                                   .state = RINGTRACE_STATE_RUNNING,
                                   .in_kernel = taken->in_kernel,
                                   .is_stale = now_ns - taken->monotonic_ns > STALE_NS,
                                   .call = rt_call_at(thread->tid, ticks)};
    struct rt_where where = rt_where_sampled(thread->tid, ticks, &thread->trail, taken->position);
    bool is_known = is_same_call(account, &sighting.call);
    if (!is_known || account->in_call.guessed) {
        walk_from(thread, &taken->registers, &taken->stack);
        is_known &= !walk.complete;
    }
    if (is_known) {
        account->in_call.where = where;
        return account->in_call;
    }
    /* MPI may have unloaded the component that the sample fell in. */
    if (!walk.complete && !has_wrapper() && is_still_in(thread, &sighting.call))
        find_call(thread, taken->stack.address, &sighting.call);
    struct rt_sample sample = rt_describe(&sighting);
    sample.where = where;
    if (sample.call)
        remember_call(account, sample, &sighting.call);
    else if (sample.state != RINGTRACE_STATE_IO)
        account->in_work = sample;
    return sample;
}

static uint8_t state_in(long system_call)
{
    static const long io[] = {
        -1, /* No call, so a page fault. */
        SYS_read,
        SYS_write,
        SYS_pread64,
        SYS_pwrite64,
        SYS_readv,
        SYS_writev,
        SYS_preadv,
        SYS_pwritev,
        SYS_preadv2,
        SYS_pwritev2,
        SYS_fsync,
        SYS_fdatasync,
        SYS_sync,
        SYS_syncfs,
        SYS_sync_file_range,
        SYS_msync,
        SYS_openat,
        SYS_close,
        SYS_fstat,
        SYS_newfstatat,
        SYS_lseek,
        SYS_ftruncate,
        SYS_fallocate,
        SYS_sendfile,
        SYS_copy_file_range,
        SYS_io_getevents,
        SYS_io_submit,
        SYS_getdents64,
        SYS_unlinkat,
        SYS_renameat2,
        SYS_mkdirat,
        SYS_flock,
        SYS_fcntl,
        SYS_statx,
        SYS_renameat,
#if defined(__x86_64__)
        SYS_open,
        SYS_stat,
        SYS_lstat,
        SYS_unlink,
        SYS_rename,
        SYS_mkdir,
        SYS_creat,
        SYS_access,
#endif
    };
    for (size_t i = 0; i < sizeof io / sizeof *io; i++)
        if (io[i] == system_call)
            return RINGTRACE_STATE_IO;
    return system_call == SYS_futex ? RINGTRACE_STATE_THREAD_WAIT : RINGTRACE_STATE_ASLEEP;
}

struct rt_sample rt_observe_blocked(struct rt_thread *thread, uint64_t now_ns)
{
    struct rt_thread_block block;
    uint64_t cpu_ns, cpu_after_ns;
    if (!rt_thread_cpu(thread->tid, RT_CPU_EXACT, &cpu_ns) || !rt_thread_block(thread->tid, &block))
        return (struct rt_sample){0};
    if (block.has_ended) {
        thread->account.has_ended = true;
        return (struct rt_sample){0};
    }
    struct rt_sighting sighting = {.tid = thread->tid,
                                   .walk = &walk,
                                   .state = block.pc      ? state_in(block.system_call)
                                            : block.in_io ? RINGTRACE_STATE_IO
                                                          : RINGTRACE_STATE_ASLEEP,
                                   .call = rt_call_at(thread->tid, rt_clock_ticks())};
    bool is_known = is_same_call(&thread->account, &sighting.call);
    struct rt_registers registers = {.pc = block.pc};
    rt_register_set(&registers, RT_REG_STACK, block.stack);
    clear_walk();
    /* Where MPI's own threads sleep is not worth reading the tables of its libraries for. */
    if (block.pc && !is_known && !thread->is_mpis)
        walk_from(thread, &registers, &(struct rt_stack){.address = block.stack, .size = SIZE_MAX});
    if (sighting.call.sig.kind && !walk.complete && !is_known)
        find_call(thread, block.pc ? block.stack : 0, &sighting.call);
    if (!rt_thread_cpu(thread->tid, RT_CPU_EXACT, &cpu_after_ns) || cpu_after_ns != cpu_ns)
        return (struct rt_sample){0};
    struct rt_sample sample = is_known ? thread->account.in_call : rt_describe(&sighting);
    sample.where = rt_where_at(thread->tid, rt_events_ticks(now_ns));
    if (sample.call && !is_known)
        remember_call(&thread->account, sample, &sighting.call);
    return sample;
}

struct rt_sample rt_observe_unsampled(struct rt_thread *thread, uint64_t now_ns)
{
    struct rt_sighting sighting = {.tid = thread->tid,
                                   .walk = &walk,
                                   .state = RINGTRACE_STATE_RUNNING,
                                   .call = rt_call_at(thread->tid, rt_events_ticks(now_ns))};
    clear_walk();
    if (sighting.call.sig.kind)
        find_call(thread, 0, &sighting.call);
    struct rt_sample sample = rt_describe(&sighting);
    sample.where = rt_where_at(thread->tid, rt_events_ticks(now_ns));
    return sample;
}

/* An earlier sample in a call has its callers, if that was from the same place. */
static struct rt_sample describe_call(const struct rt_account *account,
                                      const struct rt_sighting *sighting)
{
    size_t at = find_seen(account, sighting->call.sig.call, sighting->call.sig.site);
    return at < RT_SEEN_CALLS ? account->seen_calls[at].sample : rt_describe(sighting);
}

struct rt_sample rt_observe_in_call(struct rt_thread *thread, const struct rt_record *call,
                                    uint64_t at_ns)
{
    struct rt_sighting sighting = {
        .tid = thread->tid, .walk = &walk, .is_stale = true, .call = *call};
    struct rt_record present = rt_call_at(thread->tid, rt_clock_ticks());
    clear_walk();
    /* A call in which the thread hardly runs may never get a sample. */
    if (present.sig.call == call->sig.call && present.sig.site == call->sig.site &&
        find_seen(&thread->account, call->sig.call, call->sig.site) == RT_SEEN_CALLS)
        find_call(thread, 0, &present);
    struct rt_sample sample = describe_call(&thread->account, &sighting);
    if (walk.count)
        note_seen(&thread->account, sample, call->sig.site);
    sample.guessed = true;
    sample.where = rt_where_at(thread->tid, rt_events_ticks(at_ns));
    return sample;
}

struct rt_sample rt_observe_call(struct rt_thread *thread, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t from = rt_events_ticks(from_ns), to = rt_events_ticks(to_ns);
    uint64_t middle_ns = from_ns / 2 + to_ns / 2;
    struct rt_record call = rt_call_at(thread->tid, rt_events_ticks(middle_ns));
    uint64_t end = call.end_ticks > call.start_ticks ? call.end_ticks : to;
    if (!call.sig.kind || end - call.start_ticks < (to - from) / 2)
        return (struct rt_sample){0};
    return rt_observe_in_call(thread, &call, middle_ns);
}

static bool calls_io(uint64_t return_address, uint64_t callee)
{
    (void)return_address;
    return rt_describe_is_io(callee);
}

/* A thread in a system call leaves its stack alone, with the call to `write` or the like on it.
 * True if the stack looks just as if it were in one now. */
static bool find_io(struct rt_thread *thread, const struct rt_sighting *sighting)
{
    struct rt_account *account = &thread->account;
    int doubts = find_in_stack(thread, 0, calls_io);
    if (doubts >= 0 && (!account->in_io.state || doubts <= account->in_io_doubts)) {
        account->in_io = rt_describe(sighting);
        account->in_io_doubts = doubts;
    }
    clear_walk();
    return doubts == 0;
}

struct rt_sample rt_observe_kernel(struct rt_thread *thread, uint64_t at_ns,
                                   struct rt_kernel_clues clues)
{
    struct rt_account *account = &thread->account;
    struct rt_sighting sighting = {.tid = thread->tid,
                                   .walk = &walk,
                                   .state = RINGTRACE_STATE_IO,
                                   .in_kernel = true,
                                   .is_stale = true,
                                   .call = rt_call_at(thread->tid, rt_events_ticks(at_ns))};
    struct rt_sample sample = account->running;
    struct rt_where where = rt_where_at(thread->tid, rt_events_ticks(at_ns));
    bool in_call = sighting.call.sig.kind, in_io = clues.did_io;
    clear_walk();
    if (!clues.may_search)
        in_io |= sample.state == RINGTRACE_STATE_IO;
    else if (!in_call && (clues.did_io || clues.did_nothing_else))
        in_io |= find_io(thread, &sighting);

    if (in_call || in_io) {
        sample = in_call                ? describe_call(account, &sighting)
                 : account->in_io.state ? account->in_io
                                        : rt_describe(&sighting);
        sample.where = where;
    } else {
        /* Page faults and the like come with the work that was last seen. */
        sample = account->in_work;
        if (!sample.state)
            sample = (struct rt_sample){.state = RINGTRACE_STATE_RUNNING, .where = where};
        sample.stack = rt_describe_kernel_under(sample.stack);
    }
    sample.guessed = true;
    return sample;
}
