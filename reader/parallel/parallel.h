/* A parallel run, from the inside.
 *
 * The leader deals out the files and rings. Each reader opens its own by the ordinary steps, as a
 * partial run, and sends the leader a record of each process. The leader finishes an ordinary run
 * of those, and tells each reader where its processes stand in it. All else that is known of a
 * process stays with its holder until the leader needs it. */
#ifndef RT_PARALLEL_H
#define RT_PARALLEL_H

#include "reader/open/open.h"

#include <ringtrace/parallel.h>

/* A message, being written or read. Both ends are one release, so structures go as they are, and
 * one function serves both ways. Without memory it fails: reading then gives zeros. */
struct rt_wire {
    struct rt_buffer bytes;
    struct rt_pool *pool; /* For the texts that are read; NULL while it is written. */
    size_t at;
    bool failed;
};

void rt_carry(struct rt_wire *wire, void *value, size_t size);
#define RT_CARRY(wire, value) rt_carry(wire, &(value), sizeof(value))
#define RT_SEND(wire, type, value) rt_carry(wire, &(type){value}, sizeof(type))

/* Reading overwrites the buffer with a new one. */
void rt_carry_buffer(struct rt_wire *wire, struct rt_buffer *buffer);

/* The text may be NULL. */
void rt_carry_text(struct rt_wire *wire, const char **text);
void rt_carry_group(struct rt_wire *wire, const struct ringtrace_group **group); /* Likewise. */
void rt_carry_error(struct rt_wire *wire, struct ringtrace_error *error);
void rt_carry_source(struct rt_wire *wire, struct rt_source *source);

static inline bool rt_wire_goes_on(const struct rt_wire *wire)
{
    return wire->at < wire->bytes.size && !wire->failed;
}

/* One reader's part of a run. */
struct rt_part {
    const struct ringtrace_readers *readers;
    struct ringtrace_run *run;
    struct rt_buffer all; /* Its processes, once run->processes has only those that count. */
    struct rt_loader loader;
    struct ringtrace_parcel *farewells; /* Room to leave in, even without memory. */
};

/* A request to a reader. It reads one wire and writes the other. */
typedef bool rt_service(struct rt_part *part, struct rt_wire *request, struct rt_wire *reply,
                        struct ringtrace_error *error);
rt_service rt_serve_catalog, rt_serve_offer, rt_serve_take, rt_serve_keep, rt_serve_resolve,
    rt_serve_seat, rt_serve_indexes, rt_serve_place, rt_serve_details, rt_serve_answer,
    rt_serve_seek_region, rt_serve_list, rt_serve_fetch, rt_serve_together, rt_serve_close;

/* What the leader keeps for each reader, itself included. */
struct rt_reader {
    struct rt_wire wire;   /* Its request, and then its reply. */
    bool owes_reply;       /* It has been sent that request. */
    struct rt_wire early;  /* The reply, if it had to make way for a single request. */
    uint32_t first_source; /* Where its sources begin among the run's. */
    /* For dealing: */
    uint64_t host;
    uint32_t lister; /* The first reader that sees the same files; RT_NOBODY if it sees none. */
    uint32_t next;   /* Of those, in a circle. */
    uint32_t turn;   /* For a lister: whose turn it is among them. */
    uint64_t load;
};

#define RT_NOBODY UINT32_MAX

struct rt_leader {
    struct rt_remote remote; /* First, so that a pointer to it leads back here. */
    struct ringtrace_readers link;
    struct ringtrace_run *run;
    struct rt_part own;
    /* The processes that have no holder. The leader serves for them from the whole run, as if it
     * were one more reader. */
    struct rt_part rest;
    struct rt_buffer unheld; /* Those of them that its request is about. */
    bool is_exchanging;      /* Only single requests can then be made. */
    pthread_mutex_t lock;    /* For those, which several threads may make. */
    /* For fetching details: where it last began, and how far it looked. */
    pthread_mutex_t details_lock;
    uint32_t details_from, details_span;
    int placed;           /* Which of the run's timelines the readers have; 0 for none. */
    int32_t known_region; /* The last that was found. */
    uint32_t twin_step;   /* Unless it is 0, readers that are this far apart have the same files. */
    struct rt_reader readers[];
};

/* exchange.c */

/* Begins a request in place of a reply, or goes on with it. */
struct rt_wire *rt_request_in(struct rt_leader *leader, struct rt_wire *wire, rt_service *service);
#define rt_request(leader, reader, service) \
    rt_request_in(leader, &(leader)->readers[reader].wire, service)

static inline bool rt_is_request(const struct rt_wire *wire)
{
    return !wire->pool && wire->bytes.size;
}

/* Has all readers that have a request work on it at once. Each wire then holds the answer, or
 * nothing. The error is that of the lowest that failed. */
bool rt_exchange(struct rt_leader *leader, struct ringtrace_error *error);

/* The same, but `take_answer` gets each answer as it comes, which is then dropped, and it is not
 * called after a failure. It may make single requests only. */
typedef bool rt_answer_taker(struct rt_leader *leader, uint32_t reader, void *argument,
                             struct ringtrace_error *error);
bool rt_exchange_each(struct rt_leader *leader, rt_answer_taker *take_answer, void *argument,
                      struct ringtrace_error *error);

/* The same with one reader, from any thread. */
bool rt_exchange_one(struct rt_leader *leader, uint32_t reader, struct rt_wire *wire,
                     struct ringtrace_error *error);

/* Leaves the wire empty. False if it had failed. */
bool rt_wire_close(struct rt_wire *wire);

/* deal.c: chooses the run, and has each of its sources and rings taken by one reader. The replies
 * then hold the ids of their processes. */
bool rt_leader_deal(struct rt_leader *leader, const char *path, struct ringtrace_error *error);

/* twins.c: has each process that twins have taken dropped by all but one, with the same replies. */
bool rt_twins_divide(struct rt_leader *leader, struct ringtrace_error *error);

/* Once a reader's sources are the run's last: sees that their sizes and damage count once. Returns
 * where those that count begin. */
uint32_t rt_twins_settle(struct rt_leader *leader, uint32_t reader);

/* processes.c: from there, fills the run with the readers' sources and processes. */
bool rt_leader_gather(struct rt_leader *leader, struct ringtrace_error *error);

/* places.c: tells the readers their processes' indexes, ranks and nodes. The replies then hold
 * their communicators. */
bool rt_leader_seat(struct rt_leader *leader, struct ringtrace_error *error);

/* Tells the readers the finished run's info and clocks, unless they know. It comes before every
 * question to several, and so refuses those that are put within an exchange. */
bool rt_leader_place(struct rt_leader *leader, struct ringtrace_error *error);

/* comms.c: the `unite` of struct rt_remote. */
bool rt_leader_unite(struct rt_remote *remote, struct ringtrace_error *error);

/* Unites those of the run's processes, and writes them for that. */
bool rt_comms_send(struct ringtrace_run *run, struct rt_wire *wire);

/* details.c: the `complete` of struct rt_remote. */
bool rt_leader_complete(struct rt_remote *remote, const struct rt_process *process);

/* together.c: the `survey` of struct rt_remote. */
bool rt_leader_survey(struct rt_remote *remote, const void *question, size_t size,
                      rt_answer_visitor *visit, void *argument, struct ringtrace_error *error);

#endif
