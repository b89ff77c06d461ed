/* Files of /proc and /sys that are read again and again stay open, since opening one costs more
 * than reading it. */
#ifndef RT_SENSORS_KEPT_H
#define RT_SENSORS_KEPT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Zero has nothing open. It serves one path, and one thread at a time. */
struct rt_kept_file {
    int descriptor;
    bool refused;
    bool is_minor; /* It stays open only while that leaves room for others. */
    dev_t device;
    ino_t inode;
};

/* Like read on a newly opened `path`. `kept` may be NULL. */
ssize_t rt_kept_read(struct rt_kept_file *kept, const char *path, void *bytes, size_t capacity);

/* All that the calling thread has read through that. */
extern __thread uint64_t rt_kept_bytes_read __attribute__((tls_model("initial-exec")));

void rt_kept_close(struct rt_kept_file *kept);

#endif
