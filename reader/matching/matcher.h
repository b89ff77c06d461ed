/* One share's state in ringtrace_matches_read. Functions that return false have filled its error.
 *
 * A share reads its own processes. A side whose counterpart lies in another share is shown to that
 * share too, so both pair the route's sides alike. Steps are not given as they are read: they go
 * into each process's script, which is played once the times of all their counterparts are known.
 */
#ifndef RT_MATCHER_H
#define RT_MATCHER_H

#include "reader/decode/timeline.h"
#include "reader/gaps/resume.h"
#include "reader/matching/shares.h"

#define RT_INLINE static inline __attribute__((always_inline))
#define RT_RARELY(condition) __builtin_expect(!!(condition), 0)

enum rt_side {
    RT_SENDING,
    RT_RECEIVING
};

/* What messages share if they keep their order. */
struct rt_route {
    uint32_t comm; /* Its index; or, after a gap, the number of a resumption. */
    int32_t ranks[2];
    int32_t tag;
};

/* Messages and collectives are delivered when the last hold on them is released. */
struct rt_message {
    _Alignas(64) struct ringtrace_side sides[2]; /* Steps then touch one cache line of each. */
    struct rt_message *next;                     /* In its queue, or among the spares. */
    uint32_t holds;
    struct rt_message_flags {
        bool in_gap;
        bool hopeless;      /* Its send could not expect a receive. */
        bool needs_receive; /* Its send could not end before that began. */
        bool probed;        /* So several steps look at its send. */
        bool ready[2];      /* The side's post has been played, */
        bool noted[2];      /* and the visitor has seen it. */
    } is;
    uint32_t far_share;         /* 1 + the one that awaits more of this share's side, or 0. */
    uint32_t ticket;            /* By which that knows it. */
    int64_t ambiguous_ns;       /* From when on a race of threads shows; else INT64_MAX. */
    struct rt_endpoint *waiter; /* For a side to be ready. */
    int64_t worth[2];           /* What rt_matcher_post returned. */
    int64_t wanted_ns[2];       /* No step waits for the side, unless it starts later. */
    struct rt_route route;
    const struct ringtrace_comm *comm;
};

struct rt_collective_key {
    uint64_t comm;
    uint64_t number;
    uint64_t start;
};

/* With steps, some of its members may each stand for a bundle of another share's. */
struct rt_collective {
    struct rt_collective *next;    /* Among the spares. */
    struct rt_collective *sibling; /* Among all that were made. */
    struct rt_collective_key key;
    struct rt_comm_state *comm;
    struct rt_buffer members; /* struct ringtrace_member, as they came. */
    struct rt_buffer entries; /* struct rt_entry, likewise. */
    uint32_t holds;
    uint32_t count;     /* Of those two. */
    uint32_t present;   /* In all shares. */
    uint32_t expected;  /* How many members can still be hoped for, those present included. */
    uint32_t announced; /* The entries that other shares have been told of, or came from. */
    bool is_open;
    bool is_news; /* It is on the matcher's list. */

    /* The rest is for steps. An index among the members has 1 added, so that 0 is none. */
    struct rt_meeting {
        uint32_t needed;  /* How many of those present give data that others need. */
        uint32_t unready; /* Entries whose post has not been played. */
        uint32_t root;
        uint32_t last[2]; /* The last to enter, and the one before. */
        uint32_t settled; /* So many of `order` are ready, and have their peaks. */
        int64_t first_ns;
        int64_t least_end_ns; /* No step that looks at all members ends earlier. */
        int64_t peak;
        struct rt_endpoint *waiters; /* For all entries to be ready. */
    } meeting;
    struct rt_buffer order; /* The entries by time, if some step has needed that. */
    struct rt_table slots;  /* These two are only for a neighbour collective. */
    struct rt_buffer edges;
};

struct rt_entry {
    struct rt_partner *partner;
    int64_t worth;
    struct rt_endpoint *waiters;
    uint32_t weight; /* How many members it stands for, */
    uint32_t needed; /* and how many of those are. */
    uint32_t own_rank;
    uint8_t group; /* Which of an intercommunicator's. */
    bool ready;
    /* If it has been announced: 1 + the entry that leads its bundle. The leader has the rest. */
    uint32_t leader;
    uint32_t left; /* Not yet ready. */
    uint32_t ticket;
    int64_t bundle_worth;
};

/* Only for the communicators of the share's processes. */
struct rt_comm_state {
    const struct ringtrace_comm *comm;
    uint32_t size;    /* Members in this world. */
    uint32_t found;   /* Those that the run has, */
    uint32_t whole;   /* that have no gap, */
    uint32_t reading; /* that have events left, */
    uint32_t own;     /* that this share has, */
    uint32_t leaving; /* and those of its own whose end the others have not been told. */
    int64_t first_end_ns;
    struct rt_buffer shares; /* uint32_t: the others that have members, in order. */
};

/* A request: its process's index, and the id of the event that began it. */
struct rt_request_key {
    uint64_t process;
    uint64_t id;
};

enum rt_link_kind {
    RT_LINK_MESSAGE,
    RT_LINK_PROBE, /* The receiving side, which need not be there. */
    RT_LINK_MEMBER
};

/* What a step does with a link. */
enum rt_link_use {
    RT_POSTS = 1,  /* Cleared once that has been played. */
    RT_USUAL = 2,  /* rt_usual_take made it, and left the side only its process and times. */
    RT_AWAITS = 4, /* It looks at the other side, or the other members. */
    RT_GAVE_UP = 8 /* On that. */
};

/* A hold on a side of a message, or else on a member of a collective. */
struct rt_link {
    union {
        struct rt_message *message;
        struct rt_collective *collective;
    };
    uint32_t index;
    uint16_t kind;
    uint16_t uses;
};

/* A script ends with the step of its process's last call, which is open until that thread's next
 * call begins. If anything else comes first, the step is set aside here meanwhile. */
struct rt_thread {
    struct rt_buffer aside; /* struct rt_step_act */
    int32_t target;         /* Of a one-sided call. */
};

/* What a process did last, in each way that one-sided calls may wait for. */
enum rt_signal_kind {
    RT_SIGNAL_POSTED,    /* It exposed a window. */
    RT_SIGNAL_ENTERED,   /* It came into MPI after a while. */
    RT_SIGNAL_COMPLETED, /* These two are calls of others: one ended its epoch on this process, */
    RT_SIGNAL_UNLOCKED,  /* or gave up a lock on it. */
    RT_SIGNAL_KINDS
};

struct rt_signal {
    struct ringtrace_call call;
    int64_t worth;
    int64_t outside_since_ns; /* When the call before it ended. */
};

/* Any process of the run. */
struct rt_partner {
    struct rt_endpoint *endpoint; /* NULL if it is another share's. */
    const struct ringtrace_process *process;
    int64_t gap_ns;
    int64_t closes_ns; /* When its gap begins, or it has ended. */
    uint32_t share;
    bool closed; /* All of its sides that can be matched have been seen. */
    bool finished;
    struct rt_buffer recent; /* struct rt_link: sides whose posting call may be running. */
};

/* One of the share's processes, as far as it has been read. */
struct rt_endpoint {
    struct ringtrace_event event; /* The next; its subject is NULL after the last. */
    struct rt_timeline *timeline;
    struct rt_partner *partner;
    struct ringtrace_call call; /* That the event belongs to. */
    int64_t latest_ns;
    int64_t gap_ns;
    uint32_t load; /* How many of its sides wait for others. */
    int32_t rank;
    bool selected;
    bool parked;
    bool closed;       /* It has no more sides that can be matched. */
    bool threaded;     /* Several of its threads post messages, */
    bool multi_caller; /* or make any calls. */
    bool cancels;
    bool partitions;
    bool has_outcomes;
    bool is_simple; /* It is open, and an event's row alone tells its route, with no race. */
    bool is_usual;  /* The short way of usual.c may be tried, */
    bool in_usual;  /* and it took the last call. */
    bool spares;    /* The visitor need not see usual posts, unless a step may wait for them. */
    uint32_t request_mask;
    struct rt_request *requests;   /* By the low bits of their ids. */
    struct rt_thread *steps;       /* By thread; NULL unless steps are wanted. */
    struct rt_collective *flowing; /* The neighbour collective that the call began last, or NULL. */

    struct rt_buffer script;
    size_t open_size; /* Of the open step, or 0. */
    size_t played;
    uint32_t posted; /* So many links of the next act are done with, in these two ways. */
    uint32_t considered;
    void *argument; /* For its steps and posts. */
    int64_t note;
    struct rt_endpoint *next_waiter;
    struct rt_endpoint **waits_in; /* The list that it is on, unless its script can go on. */

    const struct rt_process *process;
    struct rt_resumptions resumptions;
    struct rt_selection selection;
    struct rt_thread *due;     /* Its step is to be given as soon as its call ends, */
    int64_t due_ns;            /* which is then. */
    struct rt_signal *signals; /* By kind; NULL unless the matcher has `epochs`. */
    struct rt_table targets;   /* Of its one-sided calls, since it last synchronized. */
};

/* How a reading differs from that of ringtrace_matches_read. */
struct rt_manner {
    const char *task; /* For the run's listener. */
    bool by_time;     /* It delivers nearly in order of time, which is slower. */
    bool with_details;
    bool between_nodes; /* Without steps, samples or order: it may leave out messages within a node.
                         */
};

struct rt_matcher {
    struct rt_decoding decoding; /* First, so that its hook can find the rest. */
    const struct ringtrace_run *run;
    struct ringtrace_matching visitor;
    struct rt_manner manner;
    const struct rt_selection *selection; /* Of steps. */
    struct ringtrace_error *error;
    bool failed;   /* Nothing more is delivered. */
    bool delivers; /* More than steps is wanted of sides, so they are filled in whole. */
    bool in_order; /* Events are read in order of time, and scripts are played at once. */
    bool narrowed; /* The selection does not have every subject and time. */
    struct rt_progress progress;
    struct rt_resumptions resumptions;
    struct rt_endpoint *endpoints;
    uint32_t endpoint_count;
    struct rt_partner *partners; /* By index. */
    struct rt_partner **by_rank; /* NULL for a missing rank. */
    struct ringtrace_process *stand_ins;

    struct rt_share *share;
    struct rt_buffer *outboxes; /* These three are by share. */
    struct rt_buffer *tickets; /* struct rt_link: its sides and bundles, of which more will come. */
    struct ringtrace_parcel *parcels;
    bool has_sent; /* Since the last trade. */
    uint32_t ticket_count;
    struct rt_buffer spare_tickets;
    struct rt_table texts;

    struct rt_turn *turns; /* A heap of the endpoints that are neither parked nor finished. */
    size_t turn_count;
    int64_t position; /* Of the present turn, unless turns go by time. */
    size_t load_limit;

    int64_t horizon_ns;        /* All shares have read what starts before it. */
    struct rt_endpoint *woken; /* A list of those whose scripts can go on. */
    uint64_t blocked;          /* How many cannot. */

    struct rt_table outcomes;
    struct rt_table requests; /* Those that found no room with their endpoints. */
    struct rt_table queues;
    size_t busy_queues;
    bool queues_moved;
    struct rt_table ambiguities;
    struct rt_table partitioned;
    struct rt_message *spare_messages;
    struct rt_buffer slabs; /* Of messages. */

    struct rt_table collectives;
    struct rt_table starts;
    struct rt_table gatherings;
    struct rt_comm_state **comms; /* By index. */
    struct rt_buffer news;       /* struct rt_collective *, held: those with members to announce. */
    struct rt_buffer left_comms; /* struct rt_comm_state *: those with members `leaving`. */
    struct rt_collective *last_joined;
    struct rt_collective *all_collectives;
    struct rt_collective *spare_collectives[33]; /* By the bits of their size. */

    bool epochs; /* Steps are wanted, and windows are synchronized by more than fences. */
    const struct rt_signal *last_post;
};

/* Shows the visitor a call that others may depend on, until rt_matcher_forget. */
static inline int64_t rt_matcher_post(const struct rt_matcher *matcher,
                                      const struct rt_endpoint *endpoint,
                                      struct ringtrace_call *call)
{
    const struct ringtrace_matching *visitor = &matcher->visitor;
    return visitor->post ? visitor->post(call, endpoint->argument) : INT64_MIN;
}

static inline void rt_matcher_forget(const struct rt_matcher *matcher,
                                     const struct ringtrace_call *call)
{
    if (matcher->visitor.post && call->process)
        matcher->visitor.release(call->note, matcher->visitor.argument);
}

static inline bool rt_matcher_fail_memory(struct rt_matcher *matcher)
{
    matcher->failed = true;
    return rt_fail_memory(matcher->error);
}

/* Passes on a callback's result. */
static inline bool rt_matcher_heed(struct rt_matcher *matcher, bool go_on)
{
    matcher->failed |= !go_on;
    return go_on || rt_fail_stopped(matcher->error);
}

/* Adds so many bytes to the end, and returns them. NULL without memory. */
static inline void *rt_matcher_extend(struct rt_matcher *matcher, struct rt_buffer *buffer,
                                      size_t size)
{
    if (__builtin_expect(buffer->capacity - buffer->size < size, 0) &&
        !rt_buffer_reserve(buffer, size)) {
        rt_matcher_fail_memory(matcher);
        return NULL;
    }
    uint8_t *room = buffer->data + buffer->size;
    buffer->size += size;
    return room;
}

static inline bool rt_matcher_is_alone(const struct rt_matcher *matcher)
{
    return matcher->share->view.count == 1;
}

/* By their starts, and then by their processes. */
static inline bool rt_call_follows(const struct ringtrace_call *call,
                                   const struct ringtrace_call *other)
{
    return call->start_ns != other->start_ns ? call->start_ns > other->start_ns
                                             : call->process->index > other->process->index;
}

/* matcher.c */

/* rt_events_require must have passed. Steps need aligned clocks, and the filter's selection. */
bool rt_matches_read(const struct ringtrace_run *run, const struct ringtrace_matching *matching,
                     const struct rt_selection *selection, struct rt_manner manner,
                     struct ringtrace_error *error);

/* The endpoint has no more sides that can be matched; or has no more events, if `finished`. */
void rt_endpoint_close(struct rt_matcher *matcher, struct rt_endpoint *endpoint, bool finished);

/* events.c */

/* Reads at most `most` events that start before `until_ns`, and the rest of the last call. It stops
 * early once over `most_load` sides wait. Returns how many; the matcher may have failed. */
size_t rt_events_take(struct rt_matcher *matcher, struct rt_endpoint *endpoint, int64_t until_ns,
                      size_t most, size_t most_load);

/* Closes the thread's step, if it has one, so that it can be played. */
void rt_step_close(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                   struct rt_thread *thread, int64_t seen_ns);

/* usual.c */

/* What a row's events are to it. */
enum rt_way {
    RT_WAY_UNKNOWN,
    RT_WAY_CAREFUL, /* It leaves them to rt_events_take. */
    RT_WAY_PAST,    /* They are nothing to the matcher. */
    RT_WAY_CALL,
    RT_WAY_SEND,
    RT_WAY_RECEIVE,
    RT_WAY_BEGIN_SEND, /* These three are of requests. */
    RT_WAY_BEGIN_RECEIVE,
    RT_WAY_END
};

/* Reads on while the events are of the usual kinds, within the same limits, but may stop within a
 * call. Returns how many. */
size_t rt_usual_take(struct rt_matcher *matcher, struct rt_endpoint *endpoint, int64_t until_ns,
                     size_t most);

/* The same without steps, while the events are nothing to a reading `between_nodes`. */
size_t rt_usual_pass(struct rt_matcher *matcher, struct rt_endpoint *endpoint, int64_t until_ns,
                     size_t most);

/* turns.c and rounds.c: the two ways through a run. */

bool rt_turns_run(struct rt_matcher *matcher);
bool rt_rounds_run(struct rt_matcher *matcher);
void rt_turns_add(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* One of the endpoint's sides no longer waits. It may be NULL. */
static inline void rt_endpoint_unload(struct rt_matcher *matcher, struct rt_endpoint *endpoint)
{
    if (endpoint && (--endpoint->load, endpoint->parked) &&
        endpoint->load <= matcher->load_limit / 2)
        rt_turns_add(matcher, endpoint);
}

/* crossing.c: the records that go from share to share. A failure shows in the matcher. */

#define RT_CROSSINGS(X)     \
    X(PROCESS, process)     \
    X(COMM, comm)           \
    X(CLOSED, closed)       \
    X(TEXT, text)           \
    X(DOUBT, doubt)         \
    X(SIDE, side)           \
    X(SIDE_END, side_end)   \
    X(LEAST_END, least_end) \
    X(BUNDLE, bundle)       \
    X(EDGE, edge)           \
    X(LEFT, left)           \
    X(MEMBER, member)       \
    X(PLAYED, played)       \
    X(TOLD, told)

#define RT_CROSSING(NAME, name) RT_CROSSING_##NAME,
enum rt_crossing {
    RT_CROSSINGS(RT_CROSSING)
};
#undef RT_CROSSING

/* The file that writes a record has the function that hears it. */
typedef void rt_hearer(struct rt_matcher *matcher, uint32_t from, const void *record);
#define RT_CROSSING(NAME, name) rt_hearer rt_hear_##name;
RT_CROSSINGS(RT_CROSSING)
#undef RT_CROSSING

void rt_cross(struct rt_matcher *matcher, uint32_t share, enum rt_crossing kind, const void *record,
              size_t size);
void rt_cross_to_others(struct rt_matcher *matcher, enum rt_crossing kind, const void *record,
                        size_t size);
void rt_cross_to_members(struct rt_matcher *matcher, const struct rt_comm_state *comm,
                         enum rt_crossing kind, const void *record, size_t size);

/* What the shares agree on in a trade. */
struct rt_accord {
    int64_t least;
    uint64_t least_tie; /* Goes with it, and decides between equals. */
    uint64_t sum;
    uint32_t any; /* Bits. */
    uint32_t has_sent;
};

/* All shares call it together. Each hears what was sent to it, and gets the accord of all. */
bool rt_trade(struct rt_matcher *matcher, struct rt_accord *accord);

/* A record may name a ticket, by which a later one finds the link that was made of it. */
uint32_t rt_ticket_take(struct rt_matcher *matcher);
void rt_ticket_return(struct rt_matcher *matcher, uint32_t ticket);
void rt_ticket_file(struct rt_matcher *matcher, uint32_t from, uint32_t ticket,
                    struct rt_link link);

static inline struct rt_link rt_ticket_link(const struct rt_matcher *matcher, uint32_t from,
                                            uint32_t ticket)
{
    return RT_ITEMS(matcher->tickets[from], struct rt_link)[ticket];
}

/* A text is sent before the first record that points to it. It may be NULL. */
void rt_text_cross(struct rt_matcher *matcher, uint32_t share, const char *text);
const char *rt_text_find(const struct rt_matcher *matcher, uint32_t from, const char *theirs);

bool rt_crossing_open(struct rt_matcher *matcher);
void rt_crossing_close(struct rt_matcher *matcher);

/* requests.c */

void rt_requests_open(struct rt_matcher *matcher);

/* Lets go of those that never ended. */
void rt_requests_end(struct rt_matcher *matcher);

/* Keeps the link until the request that the endpoint's event begins has ended. */
bool rt_request_begin(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                      struct rt_link link);

/* For an event that ends a request. False if its beginning was never seen. */
bool rt_request_end(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* outcomes.c: what becomes of a request decides where it stands in the order, so it is looked up in
 * advance. */

enum rt_outcome_kind {
    RT_OUTCOME_AS_POSTED, /* For a wildcard, that is unknown. */
    RT_OUTCOME_RESOLVED,  /* A wildcard got a message of `peer` and `tag`. */
    RT_OUTCOME_CANCELLED,
    RT_OUTCOME_UNCERTAIN /* It may or may not have moved a message. */
};

struct rt_request_outcome {
    enum rt_outcome_kind kind;
    int32_t peer;
    int32_t tag;
};

/* Such a receive has used up its message, though it failed. */
bool rt_subject_is_truncated(const struct ringtrace_subject *subject);

void rt_outcomes_open(struct rt_matcher *matcher);

/* Sets the endpoint's traits, before any of its events is read. */
bool rt_outcomes_scan(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* Of the request that the endpoint's event begins, if it `has_outcomes`. */
struct rt_request_outcome rt_outcomes_take(struct rt_matcher *matcher,
                                           const struct rt_endpoint *endpoint);

/* messages.c */

void rt_messages_open(struct rt_matcher *matcher);
void rt_messages_close(struct rt_matcher *matcher);

/* These post the side that the endpoint's event is. */
void rt_message_send(struct rt_matcher *matcher, struct rt_endpoint *endpoint);
void rt_message_receive(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* Leaves in the row's memo the queue of its sides, if they all have one, and a process of this
 * share at its other end. */
bool rt_message_plan(struct rt_matcher *matcher, const struct rt_endpoint *endpoint,
                     struct rt_row *row, enum rt_side side);

/* Has the thread's step look at the message that the next receive on the route would get, or puts
 * it in doubt. */
bool rt_message_probe(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* Tells the receiver's share how a send has ended. */
void rt_message_cross_end(struct rt_matcher *matcher, struct rt_message *message);

/* Releases the partner's recent sides whose posting call ended by `now_ns`. */
void rt_messages_age(struct rt_matcher *matcher, struct rt_partner *partner, int64_t now_ns);

void rt_message_deliver(struct rt_matcher *matcher, const struct rt_message *message);

/* ambiguity.c: routes whose order is unknown from some time on. */

void rt_ambiguity_open(struct rt_matcher *matcher);

/* The route may have wildcards. */
bool rt_ambiguity_add(struct rt_matcher *matcher, struct rt_route route, enum rt_side side,
                      int64_t since_ns);

/* Takes, in advance, each total of an endpoint that makes partitioned sends. */
bool rt_ambiguity_notice(struct rt_matcher *matcher, const struct rt_endpoint *endpoint,
                         const struct rt_total *total);

/* By what had begun at `seen_ns`. */
bool rt_message_is_ambiguous(const struct rt_matcher *matcher, const struct rt_message *message,
                             int64_t seen_ns);

/* collectives.c */

bool rt_collectives_open(struct rt_matcher *matcher);
bool rt_collective_join(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* The endpoint will join no more. */
void rt_collectives_leave(struct rt_matcher *matcher, const struct rt_endpoint *endpoint);

/* Finds it or else, if `opens`, makes it. NULL without memory, too. */
struct rt_collective *rt_collective_find(struct rt_matcher *matcher,
                                         const struct rt_collective_key *key, bool opens);

/* Adds a member and its entry, which are to be filled. Returns a link to nothing without memory. */
struct rt_link rt_collective_grow(struct rt_matcher *matcher, struct rt_collective *collective);

/* Closes it, if all have come that can. */
void rt_collective_review(struct rt_matcher *matcher, struct rt_collective *collective);

/* For the last hold. */
void rt_collective_finish(struct rt_matcher *matcher, struct rt_collective *collective);

/* Closes those that are still open. */
void rt_collectives_end(struct rt_matcher *matcher);
void rt_collectives_close(struct rt_matcher *matcher);

/* True if the member's entry must come before every other member's end, or the root's. */
bool rt_member_is_needed(const struct ringtrace_member *member);

static inline struct ringtrace_member *rt_member_at(const struct rt_collective *collective,
                                                    size_t index)
{
    return &RT_ITEMS(collective->members, struct ringtrace_member)[index];
}

static inline struct rt_entry *rt_entry_at(const struct rt_collective *collective, size_t index)
{
    return &RT_ITEMS(collective->entries, struct rt_entry)[index];
}

/* gatherings.c: delivers a collective, in one of the shares that have its members. */

void rt_gatherings_open(struct rt_matcher *matcher);
void rt_gathering_add(struct rt_matcher *matcher, const struct rt_collective *collective);
void rt_gatherings_close(struct rt_matcher *matcher);

/* bundles.c: tells the other shares who has joined a collective. */

/* There is something to tell of it. */
void rt_bundles_note(struct rt_matcher *matcher, struct rt_collective *collective);

/* For steps, this comes one trade before the next. */
void rt_bundles_prepare(struct rt_matcher *matcher);
void rt_bundles_announce(struct rt_matcher *matcher);

/* One of this share's members has been played. */
void rt_bundle_play(struct rt_matcher *matcher, struct rt_collective *collective, uint32_t index);

/* meetings.c: which members of a collective a step waited for. */

bool rt_call_is_among_neighbours(uint16_t call);
void rt_meeting_open(struct rt_collective *collective);

/* For a member that has been filled in. */
void rt_meeting_enter(struct rt_matcher *matcher, struct rt_collective *collective, uint32_t index);

/* True if the member's step may look at any of the others. */
bool rt_member_looks_around(const struct ringtrace_member *member);

/* Notes that the endpoint sends to a rank in a neighbour collective. */
void rt_meeting_connect(struct rt_matcher *matcher, struct rt_collective *collective,
                        const struct rt_endpoint *endpoint, int32_t destination);
void rt_meeting_play(struct rt_matcher *matcher, struct rt_collective *collective, uint32_t index,
                     int64_t worth);

/* Looks at the members that entered by `limit_ns`. Returns NULL, or the list to wait in. */
struct rt_endpoint **rt_meeting_consider(struct rt_matcher *matcher, struct ringtrace_step *step,
                                         struct rt_link link, int64_t limit_ns);

/* windows.c: one-sided synchronization other than fences. */

/* Opens the endpoint's signals, if the matcher has `epochs`. */
bool rt_windows_open(struct rt_matcher *matcher, struct rt_endpoint *endpoint);
void rt_windows_close(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* For the event that begins a call. The endpoint was last in MPI at `previous_ns`. */
bool rt_windows_observe(struct rt_matcher *matcher, struct rt_endpoint *endpoint,
                        int64_t previous_ns);

/* Finds what the endpoint's due step waited for, once that is the open one. */
void rt_windows_consider(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* steps.c: the scripts. */

/* The step may have waited for this call. It needs it, unless `worth` is INT64_MIN. */
void rt_step_consider(struct ringtrace_step *step, const struct ringtrace_call *posted,
                      int64_t worth, enum ringtrace_role role);

/* What a script holds. A step is followed by its links. */
enum rt_act_kind {
    RT_ACT_STEP,
    RT_ACT_POSTS, /* What is left of a step that was set aside. */
    RT_ACT_SAMPLE,
    /* These are steps too, of a shape that rt_usual_take has vouched for: no polls, and with no
     * link or with one to a message. Each kind for a send is followed by that for a receive. */
    RT_ACT_ALONE,
    RT_ACT_SEND,
    RT_ACT_RECEIVE,
    RT_ACT_BEGIN_SEND,
    RT_ACT_BEGIN_RECEIVE,
    RT_ACT_END_SEND,
    RT_ACT_END_RECEIVE
};

struct rt_step_act {
    uint32_t kind;
    uint32_t link_count;
    int64_t seen_ns; /* Calls that begin later play no part in it. INT64_MAX while it is open. */
    struct ringtrace_step view;
    struct rt_link links[];
};

static inline struct rt_step_act *rt_open_step(const struct rt_endpoint *endpoint)
{
    return (void *)(endpoint->script.data + endpoint->script.size - endpoint->open_size);
}

/* The endpoint must have no open step. */
void rt_script_add_sample(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* Plays it as far as it can go, and then those that this has woken. `endpoint` may be NULL. */
void rt_scripts_play(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* Empties a list of endpoints. */
void rt_scripts_wake(struct rt_matcher *matcher, struct rt_endpoint **list);

/* For an endpoint that waits: up to when its step looks; and to have it give up on one link. */
int64_t rt_script_limit(const struct rt_endpoint *endpoint);
void rt_script_force(struct rt_matcher *matcher, struct rt_endpoint *endpoint);

/* Sends a played call's worth and note to the share; or if `comm` is set, to its members'. */
void rt_cross_played(struct rt_matcher *matcher, uint32_t share, const struct rt_comm_state *comm,
                     uint32_t ticket, const struct ringtrace_call *call, int64_t worth);

#endif
