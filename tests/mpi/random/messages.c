/* Point-to-point and one-sided steps. */
#include "model.h"

#define MAX_MESSAGES 6
#define MOST_INTS (MAX_UNITS * UNIT)

struct message {
    int src, dst;     /* World ranks. */
    int source, dest; /* As the other end names them. */
    int ints;
    struct type send_type, receive_type;
    int send_way, receive_way;
};

static int new_tag(void)
{
    static int last;
    return last = last % 30000 + 1;
}

static struct message draw_message(const struct comm *comm)
{
    int side = is_inter(comm) && draw(2);
    struct message message;
    message.source = draw(comm->groups[side].size);
    message.dest = draw(peers_of(comm, side)->size);
    message.src = comm->groups[side].members[message.source];
    message.dst = peers_of(comm, side)->members[message.dest];
    message.ints = UNIT * draw(MAX_UNITS + 1);
    message.send_type = draw_type();
    message.receive_type = draw_type();
    message.send_way = draw(840);
    message.receive_way = draw(840);
    return message;
}

#define SEND_ARGUMENTS(m) \
    outgoing, (m)->ints / (m)->send_type.ints, (m)->send_type.handle, (m)->dest
#define ROOM(m) scratch(SLOT), MOST_INTS / (m)->receive_type.ints, (m)->receive_type.handle

static void send(const struct message *message, int tag, MPI_Comm comm, bool may_block)
{
    MPI_Request *request = pending();
    *request = MPI_REQUEST_NULL;
    int way = message->send_way % (may_block ? 8 : 6);
    if (way <= 1)
        C(MPI_Isend)(SEND_ARGUMENTS(message), tag, comm, request);
    else if (way == 2)
        C(MPI_Issend)(SEND_ARGUMENTS(message), tag, comm, request);
    else if (way == 3)
        C(MPI_Ibsend)(SEND_ARGUMENTS(message), tag, comm, request);
    else if (way == 4)
        C(MPI_Bsend)(SEND_ARGUMENTS(message), tag, comm);
    else if (way == 5)
        C(MPI_Ssend_init)(SEND_ARGUMENTS(message), tag, comm, request);
    else if (way == 6)
        C(MPI_Send)(SEND_ARGUMENTS(message), tag, comm);
    else
        C(MPI_Ssend)(SEND_ARGUMENTS(message), tag, comm);
    if (way == 1)
        MPI_Request_free(request);
    if (way == 5)
        MPI_Start(request);
}

static void receive(const struct message *message, int source, int tag, MPI_Comm comm,
                    bool may_block)
{
    MPI_Status status;
    MPI_Message matched;
    int way = message->receive_way % (may_block ? 7 : 2);
    if (way == 0) {
        C(MPI_Irecv)(ROOM(message), source, tag, comm, pending());
    } else if (way == 1) {
        MPI_Request *request = pending();
        C(MPI_Recv_init)(ROOM(message), source, tag, comm, request);
        MPI_Startall(1, request);
    } else if (way == 2) {
        C(MPI_Recv)(ROOM(message), source, tag, comm, MPI_STATUS_IGNORE);
    } else if (way <= 4) {
        for (int found = 0; way == 3 && !found;)
            MPI_Iprobe(source, tag, comm, &found, MPI_STATUS_IGNORE);
        MPI_Probe(source, tag, comm, &status);
        C(MPI_Recv)(ROOM(message), status.MPI_SOURCE, status.MPI_TAG, comm, &status);
    } else if (way == 5) {
        MPI_Mprobe(source, tag, comm, &matched, MPI_STATUS_IGNORE);
        C(MPI_Mrecv)(ROOM(message), &matched, MPI_STATUS_IGNORE);
    } else {
        for (int found = 0; !found;)
            MPI_Improbe(source, tag, comm, &found, &matched, &status);
        C(MPI_Imrecv)(ROOM(message), &matched, pending());
    }
}

/* All of one end first, without blocking, then all of the other. The messages share a tag of their
 * own, and one kind of wildcard, so that no receive can take what another one needs. */
void step_messages(void)
{
    const struct comm *comm = draw_comm(true);
    struct message messages[MAX_MESSAGES];
    int count = 1 + draw(MAX_MESSAGES);
    int tag = new_tag();
    int wildcard = draw(3);
    bool sends_first = draw(2);
    for (int i = 0; i < count; i++) {
        messages[i] = draw_message(comm);
#ifndef OPEN_MPI
        /* MPICH 4.0 can hang on the other ways, in a communicator of one. */
        if (!is_inter(comm) && comm->groups[0].size == 1)
            messages[i].send_way = messages[i].receive_way = 0;
#endif
        expect(P2P, messages[i].src, messages[i].dst, messages[i].ints * sizeof(int));
    }
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < count; i++) {
            const struct message *each = &messages[i];
            if (half != sends_first && each->src == me)
                send(each, tag, comm->handle, half);
            if (half == sends_first && each->dst == me)
                receive(each, wildcard == 1 ? MPI_ANY_SOURCE : each->source,
                        wildcard == 2 ? MPI_ANY_TAG : tag, comm->handle, half);
        }
    }
}

/* A shift along the ranks, whose ends are joined or talk to MPI_PROC_NULL. */
void step_exchange(void)
{
    const struct comm *comm = draw_comm(false);
    const struct group *group = comm->groups;
    struct message message = draw_message(comm);
    bool joined = draw(2);
    int tag = new_tag();
    for (int i = 0; i < group->size - !joined; i++)
        expect(P2P, group->members[i], group->members[(i + 1) % group->size],
               message.ints * sizeof(int));
    int rank = rank_in(group, me);
    if (rank < 0)
        return;
    message.dest = rank + 1 < group->size ? rank + 1 : joined ? 0 : MPI_PROC_NULL;
    int source = rank > 0 ? rank - 1 : joined ? group->size - 1 : MPI_PROC_NULL;
    if (message.send_way % 2)
        C(MPI_Sendrecv)
    (SEND_ARGUMENTS(&message), tag, ROOM(&message), source, MPI_ANY_TAG, comm->handle,
     MPI_STATUS_IGNORE);
    else C(MPI_Sendrecv_replace)(scratch(SLOT), message.ints, MPI_INT, message.dest, tag, source,
                                 tag, comm->handle, MPI_STATUS_IGNORE);
}

void step_persistent_pair(void)
{
    const struct comm *comm = draw_comm(true);
    struct message message = draw_message(comm);
    int starts = draw(4);
    int tag = new_tag();
    MPI_Request pair[2];
    int own = 0;
    if (message.dst == me)
        C(MPI_Recv_init)(ROOM(&message), MPI_ANY_SOURCE, tag, comm->handle, &pair[own++]);
    if (message.src == me)
        C(MPI_Send_init)(SEND_ARGUMENTS(&message), tag, comm->handle, &pair[own++]);
    for (int i = 0; i < starts; i++) {
        expect(P2P, message.src, message.dst, message.ints * sizeof(int));
        MPI_Startall(own, pair);
        MPI_Waitall(own, pair, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(own, pair, MPI_STATUSES_IGNORE);
    while (own--)
        MPI_Request_free(&pair[own]);
}

/* Requests that move no data. */
void step_nothing(void)
{
    const struct comm *comm = draw_comm(true);
    struct message message = draw_message(comm);
    int tag = new_tag();
    if (comm->handle == MPI_COMM_NULL)
        return;
    message.dest = MPI_PROC_NULL;
    C(MPI_Isend)(SEND_ARGUMENTS(&message), tag, comm->handle, pending());
    C(MPI_Irecv)(ROOM(&message), MPI_PROC_NULL, tag, comm->handle, pending());
    MPI_Request *request = pending();
    C(MPI_Irecv)(ROOM(&message), MPI_ANY_SOURCE, tag, comm->handle, request);
    MPI_Cancel(request);
}

static void access(const struct message *message, MPI_Aint place, MPI_Win window)
{
    int count = message->ints / message->send_type.ints;
    MPI_Datatype type = message->send_type.handle;
    int ints = message->ints;
    int dest = message->dest;
    int way = message->send_way % 6;
    if (way == 0)
        C(MPI_Put)(outgoing, count, type, dest, place, ints, MPI_INT, window);
    else if (way == 1)
        C(MPI_Accumulate)(outgoing, count, type, dest, place, ints, MPI_INT, MPI_SUM, window);
    else if (way == 2)
        C(MPI_Get)(scratch(SLOT), count, type, dest, place, ints, MPI_INT, window);
    else if (way == 3)
        C(MPI_Get_accumulate)
    (outgoing, ints, MPI_INT, scratch(SLOT), ints, MPI_INT, dest, place, ints, MPI_INT, MPI_SUM,
     window);
    else if (way == 4)
        MPI_Fetch_and_op(outgoing, scratch(SLOT), MPI_INT, dest, place, MPI_SUM, window);
    else MPI_Compare_and_swap(outgoing, outgoing + SLOT, scratch(SLOT), MPI_INT, dest, place,
                              window);
}

void step_one_sided(void)
{
    const struct comm *comm = draw_comm(false);
    bool member = comm->handle != MPI_COMM_NULL;
    MPI_Win window = MPI_WIN_NULL;
    void *memory;
    if (member) {
        C(MPI_Win_allocate)(MAX_MESSAGES * SLOT, 1, MPI_INFO_NULL, comm->handle, &memory, &window);
        MPI_Win_fence(0, window);
    }
    for (int i = draw(MAX_MESSAGES); i >= 0; i--) {
        struct message message = draw_message(comm);
        int way = message.send_way % 6;
        size_t bytes = (way >= 4 ? 1 : message.ints) * sizeof(int);
        if (way != 2)
            expect(RMA, message.src, message.dst, bytes);
        if (way >= 2)
            expect(RMA, message.dst, message.src, bytes);
        if (message.src == me)
            access(&message, i * SLOT, window);
    }
    if (member) {
        MPI_Win_fence(0, window);
        MPI_Win_free(&window);
    }
}
