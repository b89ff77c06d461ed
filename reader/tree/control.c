/* Steers a running process. */
#include "common/ownership.h"
#include "reader/tree/ask.h"

#include <errno.h>
#include <fcntl.h>
#include <ringtrace/tree.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_absent(const struct ringtrace_process *process, struct ringtrace_error *error)
{
    return RT_FAIL(error, RINGTRACE_ERROR_NOT_FOUND,
                   "process %d of %s is not one of yours that is running on this node",
                   process->pid, process->host);
}

/* A write, unlike a store through a mapping, cannot fault on a ring that was cut short. */
static bool write_flag(const struct rt_process *process, int fd, uint16_t paused,
                       struct ringtrace_error *error)
{
    struct rt_ring header;
    if (rt_file_read(fd, 0, &header, sizeof header) != (ssize_t)sizeof header ||
        header.process != process->id || header.ended)
        return refuse_absent(&process->view, error);
    return pwrite(fd, &paused, sizeof paused, offsetof(struct rt_ring, paused)) > 0 ||
           RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "cannot write to %s: %s",
                   rt_rare(process)->ring_path, strerror(errno));
}

static bool set_paused(const struct rt_process *process, bool paused, struct ringtrace_error *error)
{
    if (!rt_process_is_here(process))
        return refuse_absent(&process->view, error);
    struct stat file;
    int fd = rt_file_open_own(rt_rare(process)->ring_path, O_RDWR, &file);
    if (fd < 0 && (errno == ENOENT || errno == EPERM))
        return refuse_absent(&process->view, error);
    if (fd < 0)
        return RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "cannot open %s: %s",
                       rt_rare(process)->ring_path, strerror(errno));
    bool done = write_flag(process, fd, paused, error);
    close(fd);
    return done;
}

enum ringtrace_status ringtrace_process_set_paused(const struct ringtrace_process *process,
                                                   bool paused, struct ringtrace_error *error)
{
    return set_paused(rt_process_of(process), paused, error) ? RINGTRACE_OK : error->status;
}

static bool set_log_level(const struct ringtrace_process *process, const char *level,
                          unsigned timeout_ms, struct ringtrace_error *error)
{
    if (!rt_process_is_here(rt_process_of(process)))
        return refuse_absent(process, error);
    const char *ucx = ringtrace_process_property(process, RT_KEY_UCX);
    if (!ucx || strcmp(ucx, RT_UCX_SERVED) != 0)
        return RT_FAIL(error, RINGTRACE_ERROR_NOT_FOUND, "process %d: %s", process->pid,
                       ucx ? ucx : "it does not use UCX, or ucx_tree is off");

    struct rt_tree_request request = {.ask = RT_ASK_LOG_LEVEL};
    int length = snprintf(request.level, sizeof request.level, "%s", level);
    int failure = (size_t)length < sizeof request.level
                      ? rt_ask(rt_process_of(process), request, timeout_ms, NULL)
                      : EINVAL;
    if (failure == EINVAL)
        return RT_FAIL(error, RINGTRACE_ERROR_ARGUMENT,
                       "UCX has no log level '%s': try error, warn, diag, info or debug", level);
    return !failure || RT_FAIL(error, RINGTRACE_ERROR_SYSTEM, "process %d: %s", process->pid,
                               rt_ask_explain(failure));
}

enum ringtrace_status ringtrace_process_set_ucx_log_level(const struct ringtrace_process *process,
                                                          const char *level, unsigned timeout_ms,
                                                          struct ringtrace_error *error)
{
    return set_log_level(process, level, timeout_ms, error) ? RINGTRACE_OK : error->status;
}
