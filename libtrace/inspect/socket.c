#include "inspect/socket.h"

#include "common/descriptors.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int descriptor = -1;
static struct stat identity;
static struct rt_asker self;

/* Some programs close every descriptor that they did not open, and the number is then theirs. */
static bool is_ours(void)
{
    struct stat now;
    return fstat(descriptor, &now) == 0 && now.st_dev == identity.st_dev &&
           now.st_ino == identity.st_ino;
}

int rt_socket_open(uint64_t process)
{
    int high = rt_descriptor_lift(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (high < 0)
        return errno;
    self.length = rt_tree_address(process, &self.address);
    bool bound = fstat(high, &identity) == 0 &&
                 setsockopt(high, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0 &&
                 bind(high, (struct sockaddr *)&self.address, self.length) == 0;
    int error = bound ? 0 : errno;
    if (bound)
        descriptor = high;
    else
        close(high);
    return error;
}

void rt_socket_close(void)
{
    if (is_ours())
        close(descriptor);
    descriptor = -1;
}

bool rt_socket_receive(int timeout_ms, struct rt_tree_request *request, struct rt_asker *asker)
{
    request->ask = 0;
    poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, timeout_ms);
    if (!is_ours())
        return false;

    /* With room for the credentials alone, the kernel discards any descriptors that were sent. */
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    struct rt_tree_request given;
    struct msghdr message = {.msg_name = &asker->address,
                             .msg_namelen = sizeof asker->address,
                             .msg_iov = &(struct iovec){&given, sizeof given},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(descriptor, &message, MSG_DONTWAIT) != (ssize_t)sizeof given)
        return true;
    const struct cmsghdr *part = CMSG_FIRSTHDR(&message);
    if (!part || part->cmsg_type != SCM_CREDENTIALS)
        return true;
    struct ucred sender;
    memcpy(&sender, CMSG_DATA(part), sizeof sender);
    if (sender.uid == geteuid()) {
        asker->length = message.msg_namelen;
        *request = given;
        request->level[sizeof request->level - 1] = '\0';
    }
    return true;
}

/* -1 with errno set. */
static int file_of(const struct rt_buffer *tree)
{
    int file = memfd_create("ringtrace-tree", MFD_CLOEXEC);
    if (file >= 0 && write(file, tree->data, tree->size) != (ssize_t)tree->size) {
        close(file);
        errno = ENOMEM;
        return -1;
    }
    return file;
}

void rt_socket_answer(struct rt_asker *asker, int error, const struct rt_buffer *tree)
{
    struct rt_tree_answer answer = {error};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct msghdr message = {.msg_name = &asker->address,
                             .msg_namelen = asker->length,
                             .msg_iov = &(struct iovec){&answer, sizeof answer},
                             .msg_iovlen = 1};
    int file = -1;
    if (!error && tree->size && (file = file_of(tree)) < 0)
        answer.error = errno;
    if (file >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *part = (struct cmsghdr *)control;
        part->cmsg_level = SOL_SOCKET;
        part->cmsg_type = SCM_RIGHTS;
        part->cmsg_len = CMSG_LEN(sizeof file);
        memcpy(CMSG_DATA(part), &file, sizeof file);
    }
    if (is_ours())
        sendmsg(descriptor, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (file >= 0)
        close(file);
}

/* From a socket of its own, since answers that no watcher reads can fill the other's buffer. A full
 * queue will wake the thread just as well. */
bool rt_socket_wake(void)
{
    int sender = is_ours() ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (sender < 0)
        return false;
    bool sent =
        sendto(sender, "", 1, MSG_NOSIGNAL, (struct sockaddr *)&self.address, self.length) == 1 ||
        errno == EAGAIN;
    close(sender);
    return sent;
}
