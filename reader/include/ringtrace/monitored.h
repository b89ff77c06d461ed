/* Reads the sums that came from Open MPI's monitoring. They are in no event and no total.
 *
 * ringtrace_run_open also opens monitoring's own output: a .prof file of one or several ranks, a
 * folder of them, or the prefix of <prefix>.<rank>.prof. Such a run has ranks, communicators and
 * these sums; its processes have the property "imported", and its times are RINGTRACE_UNKNOWN. */
#ifndef RINGTRACE_MONITORED_H
#define RINGTRACE_MONITORED_H

#include <ringtrace/reader.h>
#include <ringtrace/sums.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Visits a process's sums. `comm` is NULL unless the sum is a communicator's; other peers are
 * within the world. RINGTRACE_ERROR_NOT_KEPT if the process has none; its property "sums" lists
 * the classes that they cover, as "p2p|internal". */
enum ringtrace_status
ringtrace_sums_read(const struct ringtrace_run *run, const struct ringtrace_process *process,
                    void (*visit)(const struct ringtrace_sum *sum,
                                  const struct ringtrace_comm *comm, void *argument),
                    void *argument, struct ringtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
