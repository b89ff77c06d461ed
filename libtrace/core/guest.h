/* Ways of using the process's resources that its owner, the traced program, cannot notice. */
#ifndef RT_GUEST_H
#define RT_GUEST_H

#include "tsan.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline void rt_restore_errno(const int *saved)
{
    errno = *saved;
}

/* Puts errno back when the enclosing block ends. */
#define RT_KEEP_ERRNO \
    const int kept_errno __attribute__((cleanup(rt_restore_errno), unused)) = errno

/* Programs call exit, MPI_Abort and MPI_Finalize from signal handlers. While this is not 0, the
 * thread that the signal interrupted may hold a lock of the tracer's, which it will never give up.
 * So a way in from the program that finds it set records nothing, and takes no lock. */
extern __thread volatile unsigned rt_busy
    __attribute__((tls_model("initial-exec"), visibility("default")));

static inline unsigned rt_become_busy(void)
{
    rt_tsan_hide();
    return rt_busy++;
}

static inline void rt_restore_busy(const unsigned *before)
{
    rt_busy = *before;
    rt_tsan_show();
}

/* For a block in which a thread of the program takes a lock. */
#define RT_BUSY \
    const unsigned busy_before __attribute__((cleanup(rt_restore_busy), unused)) = rt_become_busy()

/* Reads the start of a file and terminates it. Returns its length: 0 if it cannot be read. */
size_t rt_read_small_file(const char *path, char *text, size_t capacity);

/* Zero has nothing open. Use only positioned I/O on it. */
struct rt_descriptor {
    int number;
    uint32_t mark;
};

/* Opens a file, close-on-exec, away from the low numbers that programs assume are theirs, and
 * marks it so that rt_descriptor_is_ours knows it. Returns an error number, or 0. */
int rt_descriptor_open(struct rt_descriptor *descriptor, const char *path, int flags,
                       unsigned mode);

/* False if the program has closed it, in which case the number may now be the program's. */
bool rt_descriptor_is_ours(struct rt_descriptor descriptor);

/* A doorbell. Read `rings` before testing for what you wait for, and pass that to the wait. */
struct rt_bell {
    _Atomic uint32_t rings;
    _Atomic uint32_t waiters;
};

void rt_bell_ring(struct rt_bell *bell);
void rt_bell_wait(struct rt_bell *bell, uint32_t seen, uint64_t timeout_ns);

/* Waits until `done` is set, which the bell announces, or for that long. */
void rt_bell_await(struct rt_bell *bell, const _Atomic bool *done, uint64_t timeout_ns);

#endif
