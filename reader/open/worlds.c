#include "reader/open/worlds.h"

#include "formats/definitions.h"
#include "formats/worlds.h"
#include "reader/store/groups.h"

#include <stdio.h>

/* A process that was spawned, or has spawned. */
struct relative {
    struct rt_process *process;
    uint64_t start_unix_ns;
    uint32_t world; /* 1 + its index if it was spawned; else 0. */
    size_t next;    /* Its spawns that are yet to be numbered, */
    size_t end;     /* among all. */
    bool has_parents_numbered;
    int32_t numbers;            /* How many it has so far, */
    struct rt_buffer numbering; /* in a struct rt_numbering that lacks its last stretch. */
};

/* What a world and the spawn that made it have in common, whatever the MPI. */
struct shape {
    uint32_t children;
    uint32_t parents;
};

struct world {
    struct shape shape;
    uint64_t token; /* Or 0. */
    uint64_t first_start_unix_ns, last_start_unix_ns;
    int32_t first_rank;
    uint32_t next_alike;                   /* 1 + the next of its shape that has no name. */
    const struct ringtrace_group *parents; /* NULL until they are known. */
};

/* One process's part in a spawn. */
struct spawn {
    struct rt_spawn_fields fields;
    const struct ringtrace_group *group; /* In its own numbers. */
    uint32_t world;                      /* For a root: 1 + the one that it made, or 0. */
    bool contested;                      /* Several worlds seem to be that one. */
    uint64_t latest_end_unix_ns;         /* Of the roots of its shape that began before it. */
};

struct family {
    struct ringtrace_run *run;
    struct rt_buffer relatives, worlds, spawns;
    struct rt_table outcomes; /* struct outcome */
    uint32_t first_size;      /* Of the world that was not spawned. */
    uint32_t ranks;
    bool untied; /* A spawn or a world lacks its other end. */
};

struct outcome {
    struct {
        const struct ringtrace_group *parents;
        uint64_t call;
    } key;
    uint32_t world;
};

static struct world *world_at(const struct family *family, uint32_t number)
{
    return number ? RT_ITEM_OR_NULL(family->worlds, struct world, number - 1) : NULL;
}

static uint32_t count_in(const struct rt_process *process, const char *key)
{
    uint64_t number = 0;
    rt_process_number(process, key, &number);
    return number <= RT_MAX_RANKS ? (uint32_t)number : 0;
}

/* Renumbering */

/* Cuts each range where it leaves a stretch. NULL without memory. */
static const struct ringtrace_group *renumber_group(struct rt_pool *pool,
                                                    const struct rt_numbering *numbering,
                                                    const struct ringtrace_group *group)
{
    struct rt_buffer ranges = {0};
    bool done = true;
    for (uint32_t i = 0; i < group->range_count; i++) {
        struct ringtrace_rank_range left = group->ranges[i];
        while (done && left.count) {
            struct rt_rank_range range = {rt_numbering_rank(numbering, left.first), 0, left.count};
            if (left.first >= 0 && left.count > 1 && left.stride) {
                const struct rt_numbered *stretch = rt_numbering_find(numbering, left.first);
                bool last = stretch == numbering->stretches + numbering->count - 1;
                int32_t room = left.stride < 0 ? left.first - stretch->from
                               : last          ? INT32_MAX
                                               : stretch[1].from - 1 - left.first;
                range.count = RT_MIN(left.count, (uint32_t)(room / abs(left.stride)) + 1);
                range.stride = range.count > 1 ? left.stride * stretch->stride : 0;
            }
            done = RT_PUSH(ranges, range);
            if ((left.count -= range.count))
                left.first += left.stride * (int32_t)range.count;
        }
    }
    const struct rt_rank_range unknown = {RINGTRACE_OUTSIDE, 0, group->size};
    uint32_t count = (uint32_t)RT_COUNT(ranges, struct rt_rank_range);
    const char *bytes = (const char *)ranges.data;
    group = !done ? NULL
            : rt_group_size(bytes, count, numbering->ranks)
                ? rt_group_add(pool, bytes, count)
                : rt_group_add(pool, (void *)&unknown, 1);
    free(ranges.data);
    return group;
}

bool rt_process_renumber(struct ringtrace_run *run, struct rt_process *process,
                         const struct rt_numbering *numbering)
{
    if (!numbering || rt_rare(process)->numbering)
        return true;
    if (!rt_rare_make(process))
        return false;
    process->rare->numbering = numbering;
    RT_EACH (struct rt_local_comm, comm, process->comms) {
        struct ringtrace_membership *own = &comm->membership;
        if (!(own->local = renumber_group(&run->pool, numbering, own->local)) ||
            (own->remote && !(own->remote = renumber_group(&run->pool, numbering, own->remote))))
            return false;
    }
    return true;
}

/* Gives the relative's next `count` numbers to these ranks. */
static bool extend(struct relative *relative, int32_t first, int32_t stride, uint32_t count)
{
    const struct rt_numbered stretch = {relative->numbers, first, first < 0 ? 0 : stride};
    if (!count || relative->numbers + (int64_t)count > RT_MAX_RANKS)
        return true;
    relative->numbers += (int32_t)count;
    return RT_PUSH(relative->numbering, stretch);
}

/* Its numbering so far, valid until it is extended. NULL without memory. */
static const struct rt_numbering *numbering_of(const struct family *family,
                                               struct relative *relative)
{
    const struct rt_numbered last = {relative->numbers, RINGTRACE_OUTSIDE, 0};
    struct rt_buffer *buffer = &relative->numbering;
    if (!RT_PUSH(*buffer, last))
        return NULL;
    struct rt_numbering *numbering = RT_ITEMS(*buffer, struct rt_numbering);
    numbering->count = (uint32_t)((buffer->size - sizeof *numbering) / sizeof last);
    numbering->ranks = family->ranks;
    buffer->size -= sizeof last;
    return numbering;
}

/* Who is related */

static bool read_spawns(struct family *family, const struct rt_process *process)
{
    for (uint32_t number = 1;; number++) {
        char key[32];
        snprintf(key, sizeof key, RT_KEY_SPAWN "%" PRIu32, number);
        char *text = (char *)ringtrace_process_property(&process->view, key);
        if (!text)
            return true;
        uint64_t words[sizeof(struct rt_spawn_fields) / sizeof(uint64_t)];
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            words[i] = strtoull(text, &text, 10);
        struct spawn spawn = {0};
        memcpy(&spawn.fields, words, sizeof words);
        spawn.fields.children = RT_MIN(spawn.fields.children, RT_MAX_RANKS);
        const struct ringtrace_membership *comm =
            rt_process_comm(process, (uint32_t)spawn.fields.comm);
        spawn.group = comm ? comm->local : NULL;
        if (!RT_PUSH(family->spawns, spawn))
            return false;
    }
}

static int compare_relatives(const void *left, const void *right)
{
    const struct relative *a = left, *b = right;
    int order = RT_COMPARE(a->start_unix_ns, b->start_unix_ns);
    return order ? order : RT_COMPARE(a->process->id, b->process->id);
}

static const char *world_name(const struct rt_process *process)
{
    return ringtrace_process_property(&process->view, RT_KEY_SPAWNED);
}

bool rt_process_has_relatives(const struct rt_process *process)
{
    return world_name(process) || ringtrace_process_property(&process->view, RT_KEY_PEERS);
}

static bool find_relatives(struct family *family)
{
    RT_EACH (struct rt_process *, each, family->run->processes) {
        struct relative relative = {*each, .next = RT_COUNT(family->spawns, struct spawn)};
        if (!world_name(*each))
            family->first_size = RT_MAX(family->first_size, (*each)->world_size);
        if (!rt_process_has_relatives(*each))
            continue;
        rt_process_number(*each, RT_KEY_START_REALTIME, &relative.start_unix_ns);
        if (!read_spawns(family, *each))
            return false;
        relative.end = RT_COUNT(family->spawns, struct spawn);
        if (!RT_PUSH(family->relatives, relative))
            return false;
    }
    RT_SORT(family->relatives, struct relative, compare_relatives);
    return true;
}

/* The newest world of one name and size that has this rank; with the rank -1, the first of them. */
struct seat {
    struct {
        uint64_t name;
        uint32_t size;
        int32_t rank;
    } key;
    uint32_t world;
};

/* Where worlds have no names, the n-th process to start with some rank is of the n-th world. */
static bool seat(struct family *family, struct rt_table *seats, struct relative *relative)
{
    struct rt_process *process = relative->process;
    const char *name = world_name(process);
    struct seat wanted = {{rt_hash(0, name, strlen(name)), process->world_size, -1}, 0};
    const struct seat *first = rt_table_find(seats, &wanted.key);
    uint32_t number = first ? first->world : 0;
    wanted.key.rank = *name || !first ? -1 : process->view.rank;
    struct seat *own = rt_table_insert(seats, &wanted.key);
    if (!own)
        return false;
    if (!*name && own->world)
        number = world_at(family, own->world)->next_alike;
    if (!number) {
        if (family->ranks + process->world_size > RT_MAX_RANKS)
            return true;
        const struct world world = {{process->world_size, 0},
                                    strtoull(name, NULL, 10),
                                    relative->start_unix_ns,
                                    .first_rank = (int32_t)family->ranks};
        if (!RT_PUSH(family->worlds, world))
            return false;
        family->ranks += process->world_size;
        number = (uint32_t)RT_COUNT(family->worlds, struct world);
        if (own->world)
            world_at(family, own->world)->next_alike = number;
    }
    own->world = number;
    if (!*name && !first) /* That made the first world, in which it now takes its place. */
        return seat(family, seats, relative);
    struct world *world = world_at(family, relative->world = number);
    world->shape.parents = RT_MAX(world->shape.parents, count_in(process, RT_KEY_PARENTS));
    world->last_start_unix_ns = relative->start_unix_ns;
    return true;
}

static bool find_worlds(struct family *family)
{
    struct rt_table seats = RT_TABLE_OF(struct seat);
    bool done = true;
    family->ranks = family->first_size;
    RT_EACH (struct relative, relative, family->relatives)
        if (world_name(relative->process) && relative->process->view.rank >= 0)
            done = done && seat(family, &seats, relative);
    rt_table_close(&seats);
    return done;
}

/* Which spawn made which world */

static int compare_to_root(struct shape shape, uint64_t unix_ns, const struct spawn *root)
{
    int order = RT_COMPARE(shape.children, root->fields.children);
    order = order ? order : RT_COMPARE(shape.parents, root->group->size);
    return order ? 2 * order : RT_COMPARE(unix_ns, root->fields.begin_unix_ns);
}

static int compare_roots(const void *left, const void *right)
{
    const struct spawn *a = *(struct spawn *const *)left;
    return compare_to_root((struct shape){(uint32_t)a->fields.children, a->group->size},
                           a->fields.begin_unix_ns, *(struct spawn *const *)right);
}

/* The call of that shape during which a process started or, since nodes' clocks differ, the
 * nearest. NULL if there is none, or several were going on. */
static struct spawn *root_by_time(const struct rt_buffer *sorted, struct shape shape, uint64_t at)
{
    struct spawn **roots = RT_ITEMS(*sorted, struct spawn *);
    size_t count = RT_COUNT(*sorted, struct spawn *);
    size_t next = RT_BISECT(i, count, compare_to_root(shape, at, roots[i]) < 0);
    struct spawn *before = next ? roots[next - 1] : NULL,
                 *after = next < count ? roots[next] : NULL;
    before = before && compare_to_root(shape, at, before) < 2 ? before : NULL;
    after = after && compare_to_root(shape, at, after) > -2 ? after : NULL;
    if (before && before->latest_end_unix_ns >= at)
        return NULL;
    return before && (!after || at <= before->fields.end_unix_ns ||
                      at - before->fields.end_unix_ns < after->fields.begin_unix_ns - at)
               ? before
               : after;
}

static bool tie_worlds(struct family *family)
{
    struct token {
        uint64_t key;
        struct spawn *root;
    };
    struct rt_table tokens = RT_TABLE_OF(struct token);
    struct rt_buffer roots = {0};
    bool done = true;
    RT_EACH (struct spawn, spawn, family->spawns) {
        if (!spawn->fields.token || !spawn->group)
            continue;
        struct token *token = rt_table_insert(&tokens, &spawn->fields.token);
        if ((done = done && token && RT_PUSH(roots, spawn)))
            token->root = spawn;
    }
    RT_SORT(roots, struct spawn *, compare_roots);
    const struct spawn *previous = NULL;
    RT_EACH (struct spawn *, root, roots) {
        if (previous && abs(compare_roots(&previous, root)) < 2)
            (*root)->latest_end_unix_ns =
                RT_MAX(previous->latest_end_unix_ns, previous->fields.end_unix_ns);
        previous = *root;
    }
    uint32_t number = 0;
    RT_EACH (const struct world, world, family->worlds) {
        const struct token *token = rt_table_find(&tokens, &world->token);
        struct spawn *root = root_by_time(&roots, world->shape, world->first_start_unix_ns);
        if (world->token)
            root = token ? token->root : NULL;
        else if (root != root_by_time(&roots, world->shape, world->last_start_unix_ns))
            root = NULL;
        number++;
        if (!root || abs(compare_to_root(world->shape, 0, root)) == 2)
            continue;
        root->contested |= root->world != 0;
        root->world = root->contested ? 0 : number;
    }
    rt_table_close(&tokens);
    free(roots.data);
    return done;
}

/* Each process's numbers. Those of a spawn can be told once its parents' are, and its root's. */

static bool number_parents(struct family *family, struct relative *relative, bool forced)
{
    const struct world *world = world_at(family, relative->world);
    const struct ringtrace_group *parents = world ? world->parents : NULL;
    uint32_t count = count_in(relative->process, RT_KEY_PARENTS);
    if (count && !parents && !forced)
        return true;
    relative->has_parents_numbered = true;
    if (!parents || parents->size != count) {
        family->untied |= count != 0;
        return extend(relative, RINGTRACE_OUTSIDE, 0, count);
    }
    for (uint32_t i = 0; i < parents->range_count; i++)
        if (!extend(relative, parents->ranges[i].first, parents->ranges[i].stride,
                    parents->ranges[i].count))
            return false;
    return true;
}

static bool number_children(struct family *family, struct relative *relative, bool forced)
{
    const struct spawn *spawn = &RT_ITEMS(family->spawns, struct spawn)[relative->next];
    const struct rt_numbering *numbering = numbering_of(family, relative);
    struct outcome wanted = {{NULL, spawn->fields.call}, 0}, *outcome = NULL;
    if (!numbering || (spawn->group && !(wanted.key.parents = renumber_group(
                                             &family->run->pool, numbering, spawn->group))))
        return false;
    if (spawn->fields.token && !(outcome = rt_table_insert(&family->outcomes, &wanted.key)))
        return false;
    if (outcome)
        outcome->world = spawn->world;
    else if (!(outcome = rt_table_find(&family->outcomes, &wanted.key)) && !forced)
        return true;
    struct world *world = world_at(family, outcome ? outcome->world : 0);
    world = world && world->shape.children == spawn->fields.children ? world : NULL;
    if (world)
        world->parents = wanted.key.parents;
    family->untied |= !world;
    relative->next++;
    return extend(relative, world ? world->first_rank : RINGTRACE_OUTSIDE, 1,
                  (uint32_t)spawn->fields.children);
}

static size_t steps_left(const struct relative *relative)
{
    return !relative->has_parents_numbered + relative->end - relative->next;
}

/* When all are stuck, the earliest goes on without knowing, which may let the rest know. */
static bool number_peers(struct family *family)
{
    for (bool forced = false;;) {
        bool moved = false, stuck = false;
        RT_EACH (struct relative, relative, family->relatives) {
            for (size_t left; (left = steps_left(relative));) {
                if (!(relative->has_parents_numbered ? number_children
                                                     : number_parents)(family, relative, forced))
                    return false;
                forced = false;
                if (steps_left(relative) == left)
                    break;
                moved = true;
            }
            stuck |= steps_left(relative) != 0;
        }
        if (!stuck)
            return true;
        forced = !moved;
    }
}

static bool number_own_world(struct family *family, struct relative *relative)
{
    struct rt_process *process = relative->process;
    const struct world *world = world_at(family, relative->world);
    const struct rt_numbering head = {0};
    int32_t first = world ? world->first_rank : world_name(process) ? RINGTRACE_OUTSIDE : 0;
    if (process->view.rank >= 0)
        process->view.rank = first < 0 ? RINGTRACE_NONE : first + process->view.rank;
    relative->has_parents_numbered = !world_name(process);
    return RT_PUSH(relative->numbering, head) && extend(relative, first, 1, process->world_size);
}

static bool renumber_all(struct family *family)
{
    struct ringtrace_run *run = family->run;
    RT_EACH (struct relative, relative, family->relatives)
        if (!number_own_world(family, relative))
            return false;
    if (!number_peers(family))
        return false;
    RT_EACH (struct relative, relative, family->relatives) {
        const struct rt_numbering *own = numbering_of(family, relative);
        if (!own || !(own = rt_pool_add(&run->pool, own, rt_numbering_size(own))) ||
            !rt_process_renumber(run, relative->process, own))
            return false;
    }
    RT_EACH (struct rt_process *, process, run->processes)
        if ((*process)->world_size &&
            ((*process)->world_size == family->first_size || world_name(*process)))
            (*process)->world_size = family->ranks;
    return !family->untied ||
           rt_problem_add(run, RINGTRACE_PROBLEM_CAVEAT, RINGTRACE_NONE,
                          "Some spawned processes cannot be tied to their parents, so the traffic "
                          "between them is in no matrix. Either one side is not in the trace, as "
                          "when 'ringtrace run' is inside the launcher, or equal spawns went on at "
                          "the same time, whose processes may then be mistaken for each other.");
}

bool rt_worlds_join(struct ringtrace_run *run)
{
    struct family family = {run, .outcomes = RT_TABLE_OF(struct outcome)};
    bool done = find_relatives(&family) &&
                (!family.relatives.size ||
                 (find_worlds(&family) && tie_worlds(&family) && renumber_all(&family)));
    RT_EACH (struct relative, relative, family.relatives)
        free(relative->numbering.data);
    free(family.relatives.data);
    free(family.worlds.data);
    free(family.spawns.data);
    rt_table_close(&family.outcomes);
    return done;
}
