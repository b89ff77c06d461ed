/* The socket on which this process takes its owner's requests. Nothing here waits for a watcher. */
#ifndef RT_INSPECT_SOCKET_H
#define RT_INSPECT_SOCKET_H

#include "formats/block.h"
#include "formats/tree.h"

struct rt_asker {
    struct sockaddr_un address;
    socklen_t length;
};

/* Returns an error number, or 0. */
int rt_socket_open(uint64_t process);

/* In a forked child, which would otherwise keep the name taken. */
void rt_socket_close(void);

/* Sleeps until a request comes, another thread calls rt_socket_wake, or the time is up (never, if
 * negative). `ask` is 0 unless the owner asked. False if the program has closed the socket. */
bool rt_socket_receive(int timeout_ms, struct rt_tree_request *request, struct rt_asker *asker);

/* `tree` may be empty. */
void rt_socket_answer(struct rt_asker *asker, int error, const struct rt_buffer *tree);

bool rt_socket_wake(void);

#endif
