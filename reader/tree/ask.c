#include "reader/tree/ask.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_tree(int file, struct rt_buffer *tree)
{
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > RT_TREE_MAX_BYTES)
        return EPROTO;
    size_t size = (size_t)facts.st_size;
    if (!rt_buffer_reserve(tree, size))
        return ENOMEM;
    if (rt_file_read(file, 0, tree->data, size) != (ssize_t)size)
        return EPROTO;
    tree->size = size;
    return 0;
}

static int receive(int link, struct rt_buffer *tree)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
    struct rt_tree_answer answer;
    struct msghdr message = {.msg_iov = &(struct iovec){&answer, sizeof answer},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t size = recvmsg(link, &message, MSG_CMSG_CLOEXEC);
    if (size < 0)
        return errno;

    int file = -1;
    struct ucred sender = {.uid = (uid_t)-1};
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS)
            memcpy(&sender, CMSG_DATA(part), sizeof sender);
        else if (part->cmsg_type == SCM_RIGHTS)
            memcpy(&file, CMSG_DATA(part), sizeof file);
    }
    /* Anyone may take an abstract name that is free. */
    int error = sender.uid != geteuid()          ? EACCES
                : size != (ssize_t)sizeof answer ? EPROTO
                                                 : answer.error;
    if (!error && tree)
        error = read_tree(file, tree);
    if (file >= 0)
        close(file);
    return error;
}

static int converse(int link, uint64_t process, struct rt_tree_request request, unsigned timeout_ms,
                    struct rt_buffer *tree)
{
    struct sockaddr_un address;
    socklen_t length = rt_tree_address(process, &address);
    /* With SO_PASSCRED the kernel gives this end a name, for the answer. */
    if (setsockopt(link, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0 ||
        connect(link, (struct sockaddr *)&address, length) != 0 ||
        send(link, &request, sizeof request, MSG_NOSIGNAL) < 0)
        return errno == EAGAIN ? ETIMEDOUT : errno;
    int ready = poll(&(struct pollfd){.fd = link, .events = POLLIN}, 1,
                     (int)RT_MIN(timeout_ms, (unsigned)INT_MAX));
    return ready > 0 ? receive(link, tree) : ready ? errno : ETIMEDOUT;
}

int rt_ask(const struct rt_process *process, struct rt_tree_request request, unsigned timeout_ms,
           struct rt_buffer *tree)
{
    int link = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (link < 0)
        return errno;
    int error = converse(link, process->id, request, timeout_ms, tree);
    close(link);
    return error;
}

const char *rt_ask_explain(int error)
{
    switch (error) {
    case ETIMEDOUT:
        return "it does not answer: it is stopped, or UCX holds a lock";
    case ECONNREFUSED:
        return "it cannot be reached: it has just ended, or is in another network namespace";
    case ESHUTDOWN:
        return "it is closing UCX, or has closed it";
    case ENOTSUP:
        return "its UCX is too old for that";
    default:
        return strerror(error);
    }
}
