/* The bytes that have gone through the process's read and write calls, less those of the tracer's
 * threads. */
#ifndef RT_FILE_IO_H
#define RT_FILE_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rt_file_io {
    uint64_t read_bytes;
    uint64_t written_bytes;
};

/* The kernel's counts for a thread, or with 0 for the process, of calls that have returned. Returns
 * the bytes that it read for that: 0 if they are unknown. */
size_t rt_file_io_read(int32_t tid, struct rt_file_io *io, uint64_t *calls);

/* Each of the tracer's threads calls these, first and last. */
void rt_file_io_thread_begins(void);
void rt_file_io_thread_ends(void);

/* Whether a thread is between those two. That is cheaper to ask than its name. */
bool rt_file_io_knows_thread(int32_t tid);

/* False if the kernel does not say, or the tracer's threads would not hold still. May change errno.
 */
bool rt_file_io_of_program(struct rt_file_io *io);

#endif
