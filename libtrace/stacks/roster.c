#include "roster.h"

#include "common/descriptors.h"
#include "core/file_io.h"
#include "core/recorder.h"
#include "formats/stacks.h"
#include "sensors/threads.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_THREADS 1024
#define FRESH_NUMBERS 256 /* Later threads take the numbers of those that have ended. */
#define LIST_EVERY_NS UINT64_C(2000000000)

static struct rt_thread *_Atomic threads[MOST_THREADS];
static _Atomic unsigned generation;
static bool must_list = true;
static bool number_taken[MOST_THREADS + FRESH_NUMBERS];

/* Before and after MPI_Init. */
static struct {
    int32_t *_Atomic tids;
    size_t count;
} around_init[2];

void rt_roster_note_mpi(bool ready)
{
    int32_t *tids = around_init[ready].tids ? NULL : malloc(MOST_THREADS * sizeof *tids);
    if (tids) {
        around_init[ready].count = rt_threads_list(tids, MOST_THREADS);
        around_init[ready].tids = tids;
    }
}

static bool was_there(bool ready, int32_t tid)
{
    const int32_t *tids = around_init[ready].tids;
    for (size_t i = 0; tids && i < around_init[ready].count; i++)
        if (tids[i] == tid)
            return true;
    return !tids;
}

struct rt_thread *rt_roster_at(size_t index)
{
    return index < MOST_THREADS ? threads[index] : NULL;
}

static struct rt_thread *find(int32_t tid)
{
    struct rt_thread *thread;
    for (size_t i = 0; (thread = rt_roster_at(i)) && thread->tid != tid; i++)
        ;
    return thread;
}

struct rt_thread *rt_roster_own(void)
{
    static __thread struct {
        struct rt_thread *thread;
        unsigned generation;
        int32_t tid;
    } own __attribute__((tls_model("initial-exec")));
    if (!own.tid)
        own.tid = (int32_t)syscall(SYS_gettid);
    if (own.thread && own.thread->tid != own.tid)
        own.thread = NULL; /* It was that of an ended thread with the same id. */
    if (!own.thread && own.generation != generation) {
        own.generation = generation;
        own.thread = find(own.tid);
    }
    return own.thread;
}

static int32_t take_number(void)
{
    static int32_t fresh;
    int32_t number = fresh < FRESH_NUMBERS ? fresh++ : 1;
    while (number_taken[number])
        number++;
    number_taken[number] = true;
    return number;
}

static struct rt_thread *find_room(void)
{
    size_t index = 0;
    while (rt_roster_at(index) && (threads[index]->tid || index == 0))
        index++;
    if (index < MOST_THREADS && !threads[index])
        threads[index] = calloc(1, sizeof(struct rt_thread));
    return rt_roster_at(index);
}

static void add(int32_t tid, bool is_first, uint64_t since_ns, uint64_t now_ns)
{
    struct rt_thread_binding binding;
    uint64_t cpu_ns;
    /* Until it has run, one of the tracer's has no name to be told by. */
    bool is_known = rt_thread_cpu(tid, RT_CPU_EXACT, &cpu_ns) && cpu_ns;
    must_list |= !is_known;
    bool is_tracers = rt_file_io_knows_thread(tid);
    if (!is_known || !(is_tracers || rt_thread_binding_read(tid, &binding)))
        return;
    struct rt_thread *thread = find_room();
    if (!thread)
        return;
    thread->is_tracers = is_tracers || rt_thread_is_tracers(&binding);
    thread->is_mpis = !was_there(false, tid) && was_there(true, tid);
    thread->was_idle = false;
    thread->next_try_ns = 0;
    thread->trail.count = 0;
    thread->account = (struct rt_account){.last_ran_at_ns = now_ns};
    struct rt_account *account = &thread->account;
    account->began_ns = is_first || cpu_ns > now_ns ? since_ns : now_ns - cpu_ns;
    account->cpu_before_ns = is_first ? cpu_ns : 0;
    if (!thread->is_tracers) {
        uint64_t waited_ns = rt_thread_waited_ns(tid);
        if (is_first)
            account->waited_ns = waited_ns;
        else if (account->began_ns > since_ns + waited_ns)
            account->began_ns -= waited_ns;
        thread->number = take_number();
        struct {
            struct rt_thread_definition head;
            char name[sizeof binding.name];
        } definition = {{tid, thread->is_mpis ? RT_THREAD_OF_MPI : 0}, ""};
        memcpy(definition.name, binding.name, sizeof binding.name);
        size_t size = sizeof definition.head + strlen(binding.name);
        rt_define_if_spare(RT_DEFINE_THREAD, (uint64_t)thread->number,
                           (struct rt_bytes){&definition, size});
    }
    thread->tid = tid;
    generation++;
}

/* The links of the threads' folder rise and fall with their number. It stays open, since finding it
 * by its name would cost as much as two samples. */
static nlink_t count_links(void)
{
    static int descriptor = -1;
    static struct stat opened;
    struct stat now;
    if (fstat(descriptor, &now) == 0 && now.st_dev == opened.st_dev && now.st_ino == opened.st_ino)
        return now.st_nlink;
    descriptor = rt_direct_lift(rt_direct_open("/proc/self/task"));
    return fstat(descriptor, &opened) == 0 ? opened.st_nlink : 0;
}

void rt_roster_refresh(uint64_t since_ns, uint64_t now_ns)
{
    static nlink_t links;
    static uint64_t listed_ns;
    nlink_t now = count_links();
    if (!must_list && now == links && now_ns - listed_ns < LIST_EVERY_NS)
        return;
    bool is_first = !listed_ns;
    must_list = false;
    links = now;
    listed_ns = now_ns;
    int32_t tids[MOST_THREADS];
    size_t count = rt_threads_list(tids, MOST_THREADS);
    for (size_t i = 0; i < count; i++)
        if (!find(tids[i]))
            add(tids[i], is_first, since_ns, now_ns);
}

void rt_roster_remove(struct rt_thread *thread)
{
    /* A new thread with the same id may have taken the feed for its own. */
    rt_feed_close(&thread->feed, !rt_thread_cpu(thread->tid, RT_CPU_EXACT, &(uint64_t){0}));
    thread->trail.feed_head = NULL;
    /* The main thread's number, and those of MPI's threads, keep their meaning. */
    if (!thread->is_tracers && !thread->is_mpis && thread->number)
        number_taken[thread->number] = false;
    thread->tid = 0;
    must_list = true;
}
