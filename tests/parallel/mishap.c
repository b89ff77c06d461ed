/* Preloaded into one rank. Its reads of trace files go wrong from the MISHAP_AT-th on, as MISHAP
 * says: kill, exit, or memory (they fail with ENOMEM). With once, only that one fails so. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_trace_file(int fd)
{
    char link[32];
    char path[4096];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, sizeof path);
    return length > 3 && memcmp(path + length - 3, ".rt", 3) == 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread(int fd, void *out, size_t size, off_t offset)
{
    static _Atomic long reads;
    const char *mishap = getenv("MISHAP");
    const char *at = getenv("MISHAP_AT");
    long past = mishap && at && is_trace_file(fd) ? ++reads - strtol(at, NULL, 10) : -1;
    if (past < 0 || (past && strcmp(mishap, "once") == 0))
        return syscall(SYS_pread64, fd, out, size, offset);
    if (strcmp(mishap, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(mishap, "exit") == 0)
        exit(2);
    errno = ENOMEM;
    return -1;
}
