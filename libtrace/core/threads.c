#include "threads.h"

#include "address_space.h"
#include "common/descriptors.h"
#include "core/recorder.h"
#include "file_io.h"
#include "guest.h"
#include "ring_file.h"

#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The default is `ulimit -s`, which some sites set to gigabytes. Most of this is for UCX and the
 * vendors' libraries. */
#define STACK_BYTES ((size_t)1 << 20)
#define JOIN_SECONDS 1
#define MOST_KEPT 8

enum fate {
    UNUSED,
    RUNNING,
    DETACHED, /* It ended before the process did. */
    CLAIMED   /* It will be joined. */
};

/* A thread that its starter left to the recorder. */
struct kept {
    _Atomic enum fate fate;
    pthread_t thread;
};

struct start {
    char name[16];
    void *(*run)(void *);
    void *argument;
    struct kept *kept;
};

static struct kept kept_threads[MOST_KEPT];
static _Atomic long tracer_threads;

static bool change_fate(struct kept *kept, enum fate from, enum fate to)
{
    return atomic_compare_exchange_strong(&kept->fate, &from, to);
}

static void *run_thread(void *argument)
{
    rt_tsan_hide();
    rt_address_space_refuse_arena(); /* Before `free`, which would make one. */
    struct start start = *(struct start *)argument;
    free(argument);
    prctl(PR_SET_NAME, start.name);
    tracer_threads++;
    rt_file_io_thread_begins();
    void *result = start.run(start.argument);
    rt_file_io_thread_ends();
    tracer_threads--;
    if (start.kept && change_fate(start.kept, RUNNING, DETACHED))
        pthread_detach(pthread_self());
    rt_tsan_show();
    return result;
}

static int add_thread_locals(struct dl_phdr_info *info, size_t size, void *bytes)
{
    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)bytes += info->dlpi_phdr[i].p_memsz + info->dlpi_phdr[i].p_align;
    return 0;
}

static int create(struct start *start, pthread_t *thread)
{
    /* The C library takes the program's thread-local variables out of every thread's stack, and
     * OpenMP's threadprivate arrays can be large. Their room is fixed when the process starts. */
    static _Atomic size_t known_bytes;
    size_t stack_bytes = known_bytes;
    if (!stack_bytes) {
        stack_bytes = STACK_BYTES;
        dl_iterate_phdr(add_thread_locals, &stack_bytes);
        known_bytes = stack_bytes;
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);

    /* The new thread inherits the mask, so there is no moment at which it could take a signal. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, &attributes, run_thread, start);
    /* A tunable can add to the thread-local space, unseen. */
    if (error == EINVAL)
        error = pthread_create(thread, NULL, run_thread, start);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

static struct kept *find_unused(void)
{
    for (struct kept *kept = kept_threads; kept < kept_threads + MOST_KEPT; kept++)
        if (change_fate(kept, UNUSED, RUNNING))
            return kept;
    return NULL;
}

int rt_thread_spawn(const char *name, void *(*run)(void *), void *argument, pthread_t *thread)
{
    RT_KEEP_ERRNO;
    struct kept *kept = thread ? NULL : find_unused();
    if (!thread && !kept)
        return EAGAIN;
    int error = ENOMEM;
    struct start *start = malloc(sizeof *start);
    if (start) {
        *start = (struct start){.run = run, .argument = argument, .kept = kept};
        snprintf(start->name, sizeof start->name, "%s", name);
        thread = kept ? &kept->thread : thread;
        error = create(start, thread);
    }
    if (!error) /* Until it has run, it would pass for one of the program's threads. */
        pthread_setname_np(*thread, name);
    else
        free(start);
    if (error && kept)
        kept->fate = UNUSED;
    return error;
}

void rt_thread_leave_descriptors(void)
{
    const unsigned unshare = 2; /* CLOSE_RANGE_UNSHARE */
    unsigned ring = (unsigned)rt_ring_file_descriptor();
    if (syscall(RT_SYS_CLOSE_RANGE, ring ? ring + 1 : 0, ~0U, unshare) == 0 && ring)
        syscall(RT_SYS_CLOSE_RANGE, 0, ring - 1, unshare);
}

void rt_threads_claim(void)
{
    for (struct kept *kept = kept_threads; kept < kept_threads + MOST_KEPT; kept++)
        change_fate(kept, RUNNING, CLAIMED);
}

void rt_threads_join(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += JOIN_SECONDS;
    for (struct kept *kept = kept_threads; kept < kept_threads + MOST_KEPT; kept++)
        if (kept->fate == CLAIMED && pthread_timedjoin_np(kept->thread, NULL, &deadline) != 0)
            pthread_detach(kept->thread);
}

bool rt_only_tracer_threads_remain(void)
{
    /* The link is there while the main thread is, and reading it takes no descriptor. */
    char stat[1024];
    if (readlink("/proc/self/root", stat, sizeof stat) >= 0)
        return false;
    rt_read_small_file("/proc/self/stat", stat, sizeof stat);
    const char *field = strrchr(stat, ')');
    if (!field || strncmp(field, ") Z ", 4) != 0)
        return false;
    /* Field 20 of proc(5) counts the threads, the ended main one included. */
    for (int number = 2; field && number < 20; number++)
        field = strchr(field + 1, ' ');
    return field && strtol(field, NULL, 10) == tracer_threads + 1;
}
