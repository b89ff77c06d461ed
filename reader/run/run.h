/* An open run. open/ builds it from what store/ reads; query/ and the rest answer from it. */
#ifndef RT_RUN_H
#define RT_RUN_H

#include "formats/definitions.h"
#include "formats/merged.h"
#include "reader/run/clock.h"
#include "reader/support/pool.h"
#include "reader/support/progress.h"
#include "reader/support/support.h"

/* A run that a path holds. Here and below, strings lie in the run's pool. */
struct rt_catalog_entry {
    const char *path; /* Its folder, which may not exist, or its one file. Absolute. */
    const char *id;
    const char *nonce;
    const char *ring_dir; /* Where it kept its rings, or "". */
    int64_t started_unix_ns;
    bool described; /* By a process of its own, and not merely by its folder. */
};

/* A trace or state file, or its copy in a merged file. */
struct rt_source {
    const char *path;          /* Of the original. */
    const char *container;     /* The merged file that holds it, or NULL. */
    struct rt_piece_note note; /* Its kind and, once it is scanned, all that is wrong with it. */
    struct rt_buffer held;     /* A state file's valid blocks: the file itself may be rewritten. */
    uint64_t own_bytes;        /* Of its valid blocks, without those that merging adds. */
    uint32_t version;          /* As its header claims; 0 without a header. */
    bool header_valid;
    bool merged; /* It has turned out to be a merged file, whose pieces are further sources. */
    bool twin;   /* Another reader's copy stands for it, so its note is empty. */
};

static inline bool rt_source_is_state(const struct rt_source *source)
{
    return source->note.flags & RT_PIECE_STATE;
}

/* The file that its bytes are in. */
static inline const char *rt_source_file(const struct rt_source *source)
{
    return source->container ? source->container : source->path;
}

/* In place of an index into run->sources: the block lies in its process's `salvaged` bytes. */
#define RT_SOURCE_SALVAGED UINT32_MAX

/* Where a block is, and enough of its header to decide whether to load it. */
struct rt_block {
    uint64_t offset;
    uint64_t first;
    uint64_t min_ticks;
    uint64_t max_ticks;
    uint32_t source;
    uint32_t count;
    uint32_t stored_sizes[2];
    uint32_t skip; /* Of an EVENTS block: how many of its first positions an earlier one holds. */
    uint16_t lane;
    uint8_t kind;
    uint8_t shift;
};

/* A process has a list of blocks for each kind that this release knows, and these. */
enum {
    RT_LIST_COALESCED = 0, /* See store/coalesce.h for both. */
    RT_LIST_OUTLINE = RT_BLOCK_SNAPSHOT + 1,
    RT_LISTS
};

struct rt_property {
    const char *key;
    const char *value; /* "" if it is each process's own. */
    uint32_t own;      /* Then what rt_property_adopt returned; else 0. */
    uint32_t initial;  /* The key's first byte. */
};

struct rt_name {
    uint64_t key; /* The name space << 32 | the number. */
    const char *text;
};

/* The parts of their definitions that processes tend to have in common. */
enum {
    RT_FACTS,    /* struct rt_property, by key: all but the next. */
    RT_SETTINGS, /* Likewise. */
    RT_NAMES,    /* struct rt_name, by key. */
    RT_SENSORS,  /* The definitions of series and GPUs, as a stream. */
    RT_SHARED_PARTS
};

/* One object for all processes that agree in these. It lies in the pool, as all of it does. */
struct rt_shared {
    struct rt_buffer streams[RT_SHARED_PARTS]; /* The definitions that the lists were read from. */
    struct rt_buffer lists[RT_SHARED_PARTS];
    struct rt_pool *pool;
};

/* Its key lies in the padding of the membership, which must so never be assigned as a whole. */
struct rt_local_comm {
    union {
        struct ringtrace_membership membership;
        struct {
            uint64_t id; /* In place of membership.comm, until the communicators are united. */
            char taken[offsetof(struct ringtrace_membership, own_rank) + sizeof(uint32_t) -
                       sizeof(uint64_t)];
            uint32_t key; /* The process's number for it. */
        };
    };
};

_Static_assert(sizeof(struct ringtrace_membership) <= offsetof(struct rt_local_comm, key) + 4,
               "a member after own_rank would need `taken` to grow");

#define RT_LOCAL_WORLD 1
#define RT_LOCAL_SELF 2

struct rt_ring_copy;

/* What few processes have. Zero is none of it. */
struct rt_rare {
    /* Whole blocks made from its ring and its open folds, fit to be appended to its trace file. */
    struct rt_buffer salvaged;
    struct rt_ring_copy *ring; /* Only while the run is being opened. */
    const char *ring_path;     /* NULL unless a ring was found; empty if it was merged. */
    /* NULL unless it spawned or was spawned. In the pool; see decode/numbering.h. */
    const struct rt_numbering *numbering;
};

/* There may be millions, and the leader of a parallel run has one for each. A new member that
 * points somewhere must be dealt with in parallel/processes.c too. */
struct rt_process {
    struct ringtrace_process view; /* First, so that a pointer to it leads back here. */
    uint64_t id;
    struct rt_process *next_on_node; /* By rank; NULL after the last. */

    /* RT_LISTS arrays of struct rt_block; or NULL, if they are packed or there are none: see
     * rt_lists_borrow. Once the run is open they hold only those that count: DEFINITIONS in stream
     * order, EVENTS by lane and position, the best TALLY of each epoch, the newest STATUS, the
     * newest of each SNAPSHOT. EVENTS may be listed only after rt_events_require. */
    struct rt_buffer *blocks;
    uint8_t *packed;      /* See rt_process_fetch too. */
    struct rt_rare *rare; /* NULL if it has none of that. To read it, see rt_rare. */
    uint32_t file;        /* 1 + the source that it appends to, or 0. */
    uint32_t holder;      /* In a parallel run, 1 + the reader that has all of it; else 0. */
    uint16_t borrowers;
    bool ring_locked : 1;
    bool has_last_word : 1; /* Only with a holder: see rt_process_has_last_word. */
    enum ringtrace_level level : 2;
    uint8_t shift;       /* Of its newest EVENTS block. */
    uint32_t world_size; /* 0 unless MPI told it. */

    /* The properties that differ from process to process, for properties.c alone. */
    struct {
        uint32_t rank, task;
        uint64_t start_unix_ns, ready_ticks, finalizing_ticks;
    } own;
    const struct rt_shared *shared; /* NULL until its definitions are read. */
    struct rt_buffer comms;         /* struct rt_local_comm, by key. */
    uint32_t definitions_size;      /* Up to the first byte that is missing. */
    uint32_t finalized_at;          /* The end of the `finalized` property in that stream, or 0. */

    struct rt_buffer *tallied; /* One allocation with its data, or NULL. */
    uint64_t tallied_events;   /* How many of those ids no EVENTS block holds. */
    uint64_t kept_events;      /* Positions in events or tallies. */
    /* No MPI call that began earlier is missing from its events: 0 if any may be, and UINT64_MAX if
     * none is. */
    uint64_t missing_ticks;
    uint64_t dropped;
    uint64_t stall_ticks;
    uint32_t gap_causes;
    int32_t write_errno;
    const char *flaw; /* What is wrong with blocks whose checksums are right, or NULL. */

    struct rt_clock_pair first_pair;
    struct rt_clock_pair last_pair;
    uint64_t last_ticks;              /* The last that is known of it. */
    const struct rt_clock_map *clock; /* Its node's; until the clocks are fitted, rt_no_clock. */
};

static inline const struct rt_rare *rt_rare(const struct rt_process *process)
{
    static const struct rt_rare nothing;
    return process->rare ? process->rare : &nothing;
}

/* Before a change to `rare`. False without memory. */
static inline bool rt_rare_make(struct rt_process *process)
{
    return process->rare || (process->rare = calloc(1, sizeof *process->rare));
}

/* The event ids that its tallies sum up; see spans.h. */
static inline struct rt_buffer rt_process_tallied(const struct rt_process *process)
{
    return process->tallied ? *process->tallied : (struct rt_buffer){0};
}

/* Keeps a copy of those. False without memory. */
bool rt_process_set_tallied(struct rt_process *process, const struct rt_buffer *spans);

typedef bool rt_answer_visitor(void *answer, size_t size, void *argument);

/* How a run gets at the files that other readers have; parallel/ fills it in. */
struct rt_remote {
    /* Replaces `out` with the first `size` bytes of a block. Any thread may call these two. */
    bool (*fetch)(struct rt_remote *remote, const struct rt_block *block, size_t size,
                  struct rt_buffer *out, struct ringtrace_error *error);
    /* Replaces `out` with the EVENTS blocks of a process that has a holder. */
    bool (*list)(struct rt_remote *remote, const struct rt_process *process, struct rt_buffer *out,
                 struct ringtrace_error *error);
    /* As rt_region_seek. */
    enum ringtrace_status (*seek_region)(struct rt_remote *remote, int32_t region,
                                         struct ringtrace_error *error);
    /* In place of rt_comms_unite. */
    bool (*unite)(struct rt_remote *remote, struct ringtrace_error *error);
    /* For rt_process_fetch, from any thread. */
    bool (*complete)(struct rt_remote *remote, const struct rt_process *process);
    void (*close)(struct rt_remote *remote);
    /* As ringtrace_parallel_ask_all, but rt_clocks_serve answers. The parts first get the clocks as
     * they are now. */
    bool (*survey)(struct rt_remote *remote, const void *question, size_t size,
                   rt_answer_visitor *visit, void *argument, struct ringtrace_error *error);
};

/* Each process has a communicator of itself alone, which a leader makes only when it fetches that
 * process. Until then the slot has the process's address plus 1. */
union rt_comm_slot {
    struct ringtrace_comm *_Atomic comm;
    char *_Atomic owner;
};

/* NULL once the communicator is there. */
static inline const struct rt_process *rt_slot_owner(const union rt_comm_slot *slot)
{
    const char *owner = slot->owner;
    return (uintptr_t)owner & 1 ? (const void *)(owner - 1) : NULL;
}

struct ringtrace_run {
    struct ringtrace_run_info info;
    struct ringtrace_open_options options;
    struct rt_listener listener;
    struct rt_pool pool;           /* Owns every string and group. */
    struct rt_buffer catalog;      /* struct rt_catalog_entry, oldest first. */
    struct rt_catalog_entry entry; /* The one that was chosen. */
    struct rt_buffer sources;      /* struct rt_source */
    struct rt_buffer processes;    /* struct rt_process *, by rank. */
    struct rt_table by_id;         /* The same, until the roster is drawn. */
    struct rt_buffer nodes;        /* struct rt_process *: the first of each. */
    struct rt_buffer comms;        /* union rt_comm_slot */
    struct rt_buffer problems;     /* struct ringtrace_problem */
    struct rt_buffer clocks; /* struct rt_clock_map, in no order. A part has its own in the pool. */
    struct rt_aligned aligned;
    const struct rt_resumption *resumptions; /* In the pool, once found: see matching/resume.h. */
    size_t resumption_count;
    _Atomic bool listed;      /* Every process's EVENTS blocks are. */
    struct rt_remote *remote; /* NULL unless it leads a parallel run. */
    struct rt_peers *peers;   /* NULL unless it is a part, and all readers are answering. */
    bool packs;               /* Its processes' lists of blocks may be packed. */
    bool partial; /* It has only some of the run's processes, so it cannot tell what all lack. */
};

static inline struct rt_source *rt_run_source(const struct ringtrace_run *run, size_t index)
{
    return &RT_ITEMS(run->sources, struct rt_source)[index];
}

/* Of the trace file that the process appends to, or NULL. */
static inline const char *rt_process_path(const struct ringtrace_run *run,
                                          const struct rt_process *process)
{
    return process->file ? rt_run_source(run, process->file - 1)->path : NULL;
}

static inline const struct rt_process *rt_process_of(const struct ringtrace_process *view)
{
    return (const struct rt_process *)view;
}

/* Appends the processes that have no holder. False without memory. */
static inline bool rt_run_list_unheld(const struct ringtrace_run *run, struct rt_buffer *out)
{
    RT_EACH (struct rt_process *, process, run->processes)
        if (!(*process)->holder && !RT_PUSH(*out, *process))
            return false;
    return true;
}

/* lists.c. Any thread may call these, and those that are bool are false without memory. */

/* A leader leaves a process's lists, `salvaged`, `tallied` and `comms` with its holder until this
 * is called for it, as borrowing and finding do. */
bool rt_process_fetch(const struct rt_process *process);

/* For the leader: those are away from the first call until the second, which takes the bytes. */
void rt_lists_leave(struct rt_process *process);
void rt_lists_arrive(struct rt_process *process, uint8_t *packed);
bool rt_lists_are_away(const struct rt_process *process);

/* Between these two, a process's `blocks` can be read. So they can in a walk, after
 * rt_events_require, and in a run that does not pack them. */
bool rt_lists_borrow(const struct rt_process *process);
void rt_lists_return(const struct rt_process *process);

/* One of these must follow any change to the lists. The first makes them readable for good.
 * The second packs them, if the run does and there is memory for it. */
void rt_lists_keep(struct rt_process *process);
void rt_lists_pack(const struct ringtrace_run *run, struct rt_process *process);

/* For a run in which this one's sources begin at `first_source`. */
void rt_block_renumber(struct rt_block *block, uint32_t first_source);

/* The first appends, and renumbers likewise. The second is for a process without lists, and takes
 * NULL for empty ones. */
bool rt_lists_encode(const struct rt_buffer *lists, uint32_t first_source, struct rt_buffer *out);
bool rt_lists_decode(const uint8_t *packed, struct rt_process *process);
void rt_lists_close(struct rt_process *process);

/* Copies a list's first block of a lane, or of any if that is -1, to `room`; or is NULL. If
 * the lists cannot be fetched, it gives one of the kind 0, which fails to load. */
const struct rt_block *rt_lists_find(const struct rt_process *process, int list, int lane,
                                     struct rt_block *room);

/* NULL if it has none. These two last until the end of the caller's block. */
#define rt_process_snapshot(process, snapshot) \
    rt_lists_find(process, RT_BLOCK_SNAPSHOT, (int)(snapshot), &(struct rt_block){0})
#define rt_process_status(process) \
    rt_lists_find(process, RT_BLOCK_STATUS, -1, &(struct rt_block){0})

/* properties.c */

static inline const struct rt_shared *rt_process_shared(const struct rt_process *process)
{
    static const struct rt_shared nothing;
    return process->shared ? process->shared : &nothing;
}

static inline const struct rt_buffer *rt_process_facts(const struct rt_process *process)
{
    return &rt_process_shared(process)->lists[RT_FACTS];
}

static inline bool rt_key_is_setting(const char *key)
{
    return key[0] == 's' && key[1] == 'e' && !strncmp(key, RT_KEY_SETTING, strlen(RT_KEY_SETTING));
}

/* Stores a property in the process, if it is one that each has for itself. Else returns 0. */
unsigned rt_property_adopt(struct rt_pool *pool, struct rt_process *process, const char *key,
                           size_t key_size, const char *value, size_t length);

/* False if the property is absent, or no decimal number. */
bool rt_process_number(const struct rt_process *process, const char *key, uint64_t *number);

/* NULL if the process has not defined it. */
const struct ringtrace_membership *rt_process_comm(const struct rt_process *process,
                                                   uint32_t number);

/* The orders in which a process holds them. */
int rt_property_compare(const void *a, const void *b);
int rt_name_compare(const void *a, const void *b);
int rt_local_comm_compare(const void *a, const void *b);

/* Adds a problem, with a message as from printf. False without memory. */
RT_PRINTF(4)
bool rt_problem_add(struct ringtrace_run *run, enum ringtrace_problem_kind kind, int32_t rank,
                    const char *format, ...);

#endif
