/* Starts a recording, and is killed in its first write. */
#include "core/recorder.h"

#include <signal.h>
#include <unistd.h>

__attribute__((visibility("default"))) ssize_t pwrite(int fd, const void *buf, size_t n,
                                                      off_t offset)
{
    (void)fd, (void)buf, (void)n, (void)offset;
    return kill(getpid(), SIGKILL);
}

int main(void)
{
    rt_recorder_start();
    return pause();
}
