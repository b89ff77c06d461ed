#include "guest.h"

#include "core/recorder.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A file position that no program would happen upon. Checking it costs a parallel file system
 * nothing, unlike fstat. */
#define MARK 0x52494e47

__thread volatile unsigned rt_busy __attribute__((tls_model("initial-exec")));

size_t rt_read_small_file(const char *path, char *text, size_t capacity)
{
    size_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        ssize_t got = read(descriptor, text, capacity - 1);
        length = got > 0 ? (size_t)got : 0;
        close(descriptor);
    }
    text[length] = '\0';
    return length;
}

int rt_descriptor_open(const char *path, int flags, unsigned mode)
{
    int descriptor = rt_descriptor_lift(open(path, flags | O_CLOEXEC | O_NOFOLLOW, mode));
    if (descriptor >= 0)
        lseek(descriptor, MARK, SEEK_SET);
    return descriptor;
}

bool rt_descriptor_is_ours(int descriptor)
{
    return descriptor >= 0 && lseek(descriptor, 0, SEEK_CUR) == MARK;
}

static _Atomic long tracer_threads;

struct thread_start {
    char name[16];
    void *(*run)(void *);
    void *argument;
};

static void *run_thread(void *argument)
{
    struct thread_start start = *(struct thread_start *)argument;
    free(argument);
    prctl(PR_SET_NAME, start.name);
    tracer_threads++;
    void *result = start.run(start.argument);
    tracer_threads--;
    return result;
}

int rt_thread_spawn(const char *name, void *(*run)(void *), void *argument, pthread_t *thread)
{
    RT_KEEP_ERRNO;
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    *start = (struct thread_start){.run = run, .argument = argument};
    snprintf(start->name, sizeof start->name, "%s", name);

    /* The new thread inherits the mask, so there is no moment at which it could take a signal. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run_thread, start);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        free(start);
    else /* Until it has run, it would pass for one of the program's threads. */
        pthread_setname_np(*thread, name);
    return error;
}

bool rt_only_tracer_threads_remain(void)
{
    char stat[1024];
    rt_read_small_file("/proc/self/stat", stat, sizeof stat);
    const char *field = strrchr(stat, ')');
    if (!field || strncmp(field, ") Z ", 4) != 0)
        return false;
    /* Field 20 of proc(5) counts the threads, the ended main one included. */
    for (int number = 2; field && number < 20; number++)
        field = strchr(field + 1, ' ');
    return field && strtol(field, NULL, 10) == tracer_threads + 1;
}

/* A futex, because its timeout is monotonic, and waiting on it is no cancellation point. */
void rt_bell_ring(struct rt_bell *bell)
{
    RT_KEEP_ERRNO;
    bell->rings++;
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void rt_bell_wait(struct rt_bell *bell, uint32_t seen, uint64_t timeout_ns)
{
    RT_KEEP_ERRNO;
    struct timespec timeout = {(time_t)(timeout_ns / 1000000000), (long)(timeout_ns % 1000000000)};
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, seen, &timeout, NULL, 0);
}
