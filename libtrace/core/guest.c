#include "guest.h"

#include "common/descriptors.h"
#include "core/clock.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A file position that no program would happen upon. Checking it costs a parallel file system
 * nothing, unlike fstat. Each file has its own, since one that is opened again may get the number
 * that another had. */
#define FIRST_MARK 0x52494e47

__thread volatile unsigned rt_busy __attribute__((tls_model("initial-exec")));

size_t rt_read_small_file(const char *path, char *text, size_t capacity)
{
    size_t length = 0;
    int descriptor = rt_direct_open(path);
    if (descriptor >= 0) {
        ssize_t got = syscall(SYS_read, descriptor, text, capacity - 1);
        length = got > 0 ? (size_t)got : 0;
        rt_direct_close(descriptor);
    }
    text[length] = '\0';
    return length;
}

/* Linux keeps this flag with the open file, and programs seldom give it. */
static bool is_as_opened(int number)
{
    int flags = fcntl(number, F_GETFL);
    return flags >= 0 && flags & O_NOFOLLOW;
}

int rt_descriptor_open(struct rt_descriptor *descriptor, const char *path, int flags, unsigned mode)
{
    static _Atomic uint32_t opened;
    *descriptor = (struct rt_descriptor){0};
    /* The program may take the number before it is marked, and the mark must not go on its file. */
    for (int attempt = 0; attempt < 3; attempt++, flags &= ~O_EXCL) {
        int low = open(path, flags | O_CLOEXEC | O_NOFOLLOW, mode);
        if (low < 0)
            return errno;
        if (!is_as_opened(low))
            continue;
        int high = rt_descriptor_lift(low);
        if (high < 0)
            return errno;
        if (is_as_opened(high)) {
            *descriptor = (struct rt_descriptor){.number = high, .mark = FIRST_MARK + opened++};
            lseek(high, descriptor->mark, SEEK_SET);
            return 0;
        }
        close(high);
    }
    return EBADF;
}

bool rt_descriptor_is_ours(struct rt_descriptor descriptor)
{
    return descriptor.number && lseek(descriptor.number, 0, SEEK_CUR) == descriptor.mark;
}

/* A futex, because its timeout is monotonic, and waiting on it is no cancellation point. */
void rt_bell_ring(struct rt_bell *bell)
{
    RT_KEEP_ERRNO;
    bell->rings++;
    /* A waiter that is counted after this has the kernel find the new number of rings. */
    if (bell->waiters)
        syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void rt_bell_wait(struct rt_bell *bell, uint32_t seen, uint64_t timeout_ns)
{
    RT_KEEP_ERRNO;
    struct timespec timeout = {(time_t)(timeout_ns / 1000000000), (long)(timeout_ns % 1000000000)};
    bell->waiters++;
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, seen, &timeout, NULL, 0);
    bell->waiters--;
}

void rt_bell_await(struct rt_bell *bell, const _Atomic bool *done, uint64_t timeout_ns)
{
    uint64_t until_ns = rt_clock_ns(CLOCK_MONOTONIC) + timeout_ns;
    for (;;) {
        uint32_t seen = bell->rings;
        uint64_t now_ns = rt_clock_ns(CLOCK_MONOTONIC);
        if (*done || now_ns >= until_ns)
            return;
        rt_bell_wait(bell, seen, until_ns - now_ns);
    }
}
