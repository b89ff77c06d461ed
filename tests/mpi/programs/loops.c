/* loops SEED LOOPS [multiple|fill]: random loops of messages to itself, on one rank. Every kind of
 * message comes from the same few sites, and now and then something changes under a loop. `fill`
 * first fills the rings' folder, and dies at the end with a receive pending. */
#define _GNU_SOURCE
#include "scenario.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#define SITE static __attribute__((noinline))
#define CHOICES 3
#define MOST_STEPS 6
#define ROOM 8

enum kind {
    SEND,
    RECEIVE,
    TWINS,
    EXCHANGE,
    POLL,
    LATER, /* It ends the receive that the last of its kind has left. */
    ALL,
    PERSISTENT,
    CANCEL,
    TRUNCATE,
    FREE,
    GENERALIZED,
    MATCH,
    PEEK,
    NOBODY,
    INVALID,
    KINDS
};

struct step {
    enum kind kind;
    int comm, type, count, tag, any_source, any_tag;
};

static MPI_Comm comms[CHOICES], aside;
static MPI_Datatype types[CHOICES];
static MPI_Request left = MPI_REQUEST_NULL;
static struct step steps[MOST_STEPS];
static int step_count, depth;
static unsigned seed;

static int pick(int choices)
{
    return rand_r(&seed) / 256 % choices;
}

static void ask(const char *function, const char *name)
{
    void (*call)(const char *);
    *(void **)&call = dlsym(RTLD_DEFAULT, function);
    call(name);
}

SITE int send_now(struct step s, int count, int to)
{
    return !MPI_Send(out, count, types[s.type], to, s.tag, comms[s.comm]);
}

SITE int receive_now(struct step s, int count)
{
    return !MPI_Recv(in, count, types[s.type], s.any_source ? MPI_ANY_SOURCE : 0,
                     s.any_tag ? MPI_ANY_TAG : s.tag, comms[s.comm], IGNORE);
}

SITE void start_send(struct step s, int count, MPI_Request *request)
{
    CHECK(!MPI_Isend(out, count, types[s.type], 0, s.tag, comms[s.comm], request));
}

SITE void post(struct step s, int count, MPI_Request *request)
{
    CHECK(!MPI_Irecv(in, count, types[s.type], s.any_source ? MPI_ANY_SOURCE : 0,
                     s.any_tag ? MPI_ANY_TAG : s.tag, comms[s.comm], request));
}

SITE int await(MPI_Request *request)
{
    return !MPI_Wait(request, IGNORE);
}

SITE int is_done(MPI_Request *request)
{
    int done;
    MPI_Test(request, &done, IGNORE);
    return done;
}

static int query(void *state, MPI_Status *status)
{
    (void)state;
    MPI_Status_set_elements(status, MPI_BYTE, 0);
    return MPI_Status_set_cancelled(status, 0) ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static int release(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    (void)complete;
    return release(state);
}

static void take(struct step s)
{
    MPI_Request r[3];
    MPI_Message message;
    int flag;
    switch (s.kind) {
    case SEND:
    case PEEK:
        post(s, ROOM, r);
        CHECK(send_now(s, s.count, 0));
        if (s.kind == PEEK)
            MPI_Request_get_status(*r, &flag, IGNORE);
        CHECK(await(r));
        break;
    case RECEIVE:
    case FREE:
        start_send(s, s.count, r);
        CHECK(receive_now(s, ROOM));
        CHECK(s.kind == FREE ? !MPI_Request_free(r) : await(r));
        break;
    case TWINS:
        for (int i = 0; i < 3; i++)
            start_send(s, s.count + i, &r[i]);
        for (int i = 0; i < 3; i++)
            CHECK(receive_now(s, ROOM));
        for (int i = 0; i < 3; i++)
            CHECK(await(&r[(i + s.tag) % 3]));
        break;
    case EXCHANGE:
        MPI_Sendrecv(out, s.count, types[s.type], 0, s.tag, in, ROOM, types[s.type], 0, s.tag,
                     comms[s.comm], IGNORE);
        break;
    case POLL:
        post(s, ROOM, r);
        CHECK(!is_done(r));
        CHECK(send_now(s, s.count, 0));
        while (!is_done(r))
            continue;
        break;
    case LATER:
        if (left != MPI_REQUEST_NULL)
            MPI_Send(out, s.count, MPI_INT, 0, s.tag, aside);
        CHECK(await(&left));
        MPI_Irecv(in + 500, ROOM, MPI_INT, 0, MPI_ANY_TAG, aside, &left);
        break;
    case ALL:
        post(s, ROOM, &r[0]);
        start_send(s, s.count, &r[1]);
        MPI_Waitall(2, r, IGNORE_ALL);
        break;
    case PERSISTENT:
        MPI_Recv_init(in, ROOM, types[s.type], 0, s.tag, comms[s.comm], r);
        MPI_Start(r);
        CHECK(send_now(s, s.count, 0) && await(r) && await(r));
        MPI_Request_free(r);
        break;
    case CANCEL:
        post(s, ROOM, r);
        MPI_Cancel(r);
        CHECK(await(r));
        break;
    case TRUNCATE:
        start_send(s, ROOM + 1, &r[0]);
        if (s.count % 2) {
            post(s, ROOM, &r[1]);
            await(&r[1]);
        } else {
            receive_now(s, ROOM);
        }
        await(&r[0]);
        break;
    case GENERALIZED:
        MPI_Grequest_start(query, release, cancel, NULL, r);
        MPI_Grequest_complete(*r);
        CHECK(await(r));
        break;
    case MATCH:
        start_send(s, s.count, &r[0]);
        MPI_Mprobe(0, s.tag, comms[s.comm], &message, IGNORE);
        MPI_Imrecv(in, ROOM, types[s.type], &message, &r[1]);
        CHECK(await(&r[1]) && await(&r[0]));
        break;
    default:
        CHECK(send_now(s, s.count, s.kind == NOBODY ? MPI_PROC_NULL : 1) == (s.kind == NOBODY));
    }
}

static struct step any_step(void)
{
    struct step s = {.kind = (enum kind)pick(pick(2) ? KINDS : ALL)};
    s.comm = pick(CHOICES);
    s.type = pick(CHOICES);
    s.count = pick(4);
    s.tag = pick(3);
    s.any_source = !pick(3);
    s.any_tag = pick(2);
    return s;
}

static void make_type(MPI_Datatype *type)
{
    int count = 1 + pick(4);
    MPI_Type_contiguous(count, pick(2) ? MPI_INT : MPI_FLOAT, type);
    MPI_Type_commit(type);
}

static void change(void)
{
    static const char *const names[] = {"north", "south", "west"};
    struct step *step = &steps[pick(step_count)];
    const int which = 1 + pick(CHOICES - 1), what = pick(10);
    if (what == 0) {
        MPI_Type_free(&types[which]);
        make_type(&types[which]);
    } else if (what == 1) {
        MPI_Comm_free(&comms[which]);
        MPI_Comm_dup(WORLD, &comms[which]);
    } else if (what == 2) {
        MPI_Comm_set_name(comms[which], names[pick(3)]);
    } else if (what == 3) {
        MPI_Pcontrol(pick(4) != 0);
    } else if (what == 4 && depth < 3 && pick(2)) {
        ask("ringtrace_region_begin", names[pick(3)]);
        depth++;
    } else if (what == 4 && depth) {
        ask("ringtrace_region_end", NULL);
        depth--;
    } else if (what == 5 && !pick(8)) {
        ask("ringtrace_monitor_flush", names[pick(3)]);
    } else if (what == 6) {
        step->count = pick(4);
    } else if (what == 7) {
        step->tag = pick(3);
    } else {
        step->kind = any_step().kind;
    }
}

static void *loop(void *unused)
{
    step_count = 1 + pick(MOST_STEPS);
    for (int i = 0; i < step_count; i++)
        steps[i] = any_step();
    for (int rounds = pick(80); rounds; rounds--) {
        for (int i = 0; i < step_count; i++)
            take(steps[i]);
        if (!pick(6))
            change();
    }
    for (; depth; depth--)
        ask("ringtrace_region_end", NULL);
    return unused;
}

/* Its calls are nested in the one that failed. */
static void on_error(MPI_Comm *comm, int *error, ...)
{
    (void)comm;
    (void)error;
    CHECK(send_now(steps[0], 1, MPI_PROC_NULL));
}

static void fill(const char *folder)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/filler", folder);
    FILE *file = fopen(path, "w");
    CHECK(file && !setvbuf(file, NULL, _IONBF, 0));
    while (fwrite(out, sizeof out, 1, file))
        continue;
    fclose(file);
}

int main(int argc, char **argv)
{
    const char *how = argc > 3 ? argv[3] : "";
    int provided;
    MPI_Errhandler handler;
    MPI_Init_thread(&argc, &argv,
                    strcmp(how, "multiple") ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE,
                    &provided);
    if (!strcmp(how, "fill"))
        fill(getenv("RINGTRACE_RING_DIR"));
    seed = (unsigned)atoi(argv[1]);
    MPI_Comm_create_errhandler(on_error, &handler);
    /* MPICH allows no call from a handler once it takes locks. */
    MPI_Comm_set_errhandler(WORLD, provided == MPI_THREAD_MULTIPLE ? MPI_ERRORS_RETURN : handler);
    MPI_Comm_dup(WORLD, &aside);
    comms[0] = WORLD;
    types[0] = MPI_INT;
    for (int i = 1; i < CHOICES; i++) {
        MPI_Comm_dup(WORLD, &comms[i]);
        make_type(&types[i]);
    }
    for (int loops = atoi(argv[2]); loops; loops--) {
        pthread_t thread;
        if (pick(4))
            loop(NULL);
        else
            CHECK(!pthread_create(&thread, NULL, loop, NULL) && !pthread_join(thread, NULL));
    }
    MPI_Pcontrol(1);
    if (left != MPI_REQUEST_NULL)
        MPI_Send(out, 0, MPI_INT, 0, 0, aside);
    await(&left);
    for (int i = 1; i < CHOICES; i++)
        MPI_Type_free(&types[i]);
    if (!strcmp(how, "fill")) {
        MPI_Irecv(in, 1, MPI_INT, 0, 77, WORLD, &left);
        raise(SIGKILL);
    }
    return MPI_Finalize();
}
