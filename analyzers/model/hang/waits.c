/* A link in the graph is an accusation, so each doubt drops it or weakens it. */
#include "model/hang/waits.h"

#include "base/groups.h"
#include "base/memory.h"
#include "common/endings.h"
#include "model/core/coverage.h"
#include "model/hang/epochs.h"

#include <stdlib.h>
#include <string.h>

/* A message that was sent this long ago has arrived, or its send is still pending. */
#define SETTLED_NS INT64_C(1000000000)
/* A process that lived at its last heartbeat is trusted to have run for this long since. */
#define CREDIT_NS (SETTLED_NS / 10 * 9)
/* Members looked at, over all group waits: each rank may stand in a different one of the world. */
#define MOST_MEMBERS 50000000

/* An operation that a rank has begun. One with the tag RINGTRACE_ANY also stands for each send. */
struct operation {
    struct operation_key {
        uint64_t number_or_tag;
        uint32_t comm;
        uint32_t kind;
        int32_t rank;
        int32_t peer;
    } key;
    const struct ringtrace_activity *activity;
};

struct group_wait_entry {
    struct rt_group_wait_key key;
    struct rt_group_wait *group_wait;
};

struct building {
    struct rt_hang_waits *waits;
    int64_t settled_before_ns;
    int64_t members_left;
};

static const char *name_of(uint16_t call)
{
    const char *name = ringtrace_call_name(call);
    return name ? name : "";
}

/* True in an MPI_Sendrecv that has a send. */
static bool also_sends(const struct rt_location *location)
{
    return location->send.subject.kind && location->send.subject.comm &&
           location->send.subject.peer >= 0 && location->health != RT_CRASHED;
}

static bool is_finalize(const struct ringtrace_activity *activity)
{
    return strcmp(name_of(activity->subject.call), "MPI_Finalize") == 0;
}

/* Open polls are plain calls, and those that name a peer are probes. */
static unsigned kind_of(const struct ringtrace_activity *activity)
{
    const struct ringtrace_subject *subject = &activity->subject;
    bool probes = subject->kind == RINGTRACE_CALL && subject->comm &&
                  ringtrace_call_traits(subject->call) & RINGTRACE_CALL_POLLS;
    return probes ? RINGTRACE_POST : subject->comm ? subject->kind : RINGTRACE_CALL;
}

static struct operation_key operation_key(const struct ringtrace_activity *activity, unsigned kind,
                                          int32_t rank, int32_t peer, int64_t number_or_tag)
{
    return (struct operation_key){(uint64_t)number_or_tag, activity->subject.comm->comm->index,
                                  kind, rank, peer};
}

static void add_operation(struct rt_hang_waits *waits, const struct ringtrace_activity *activity)
{
    const struct ringtrace_subject *subject = &activity->subject;
    unsigned kind = kind_of(activity);
    int32_t rank = subject->process->rank;
    struct operation_key keys[2];
    size_t count = 0;
    if (kind == RINGTRACE_COLLECTIVE)
        keys[count++] =
            operation_key(activity, kind, rank, RINGTRACE_NONE, (int64_t)activity->value);
    if (kind == RINGTRACE_SEND || kind == RINGTRACE_POST)
        keys[count++] = operation_key(activity, kind, rank, subject->peer, subject->tag);
    if (kind == RINGTRACE_SEND)
        keys[count++] = operation_key(activity, kind, rank, subject->peer, RINGTRACE_ANY);
    for (size_t i = 0; i < count; i++)
        ((struct operation *)rt_table_get(waits->operations, &keys[i]))->activity = activity;
}

static bool has_operation(const struct rt_hang_waits *waits, struct operation_key key)
{
    return rt_table_find(waits->operations, &key) != NULL;
}

static bool is_matched(const struct rt_hang_waits *waits, const struct ringtrace_activity *activity)
{
    int32_t rank = activity->subject.process->rank;
    int32_t peer = activity->subject.peer;
    int32_t tag = activity->subject.tag;
    if (kind_of(activity) == RINGTRACE_POST)
        return has_operation(waits, operation_key(activity, RINGTRACE_SEND, peer, rank, tag));
    bool matched = false;
    for (int wild = 0; wild < 4; wild++)
        matched |= has_operation(waits, operation_key(activity, RINGTRACE_POST, peer,
                                                      wild & 1 ? RINGTRACE_ANY : rank,
                                                      wild & 2 ? RINGTRACE_ANY : tag));
    return matched;
}

/* A request that the thread tested earlier is no part of what it waits for now. */
static bool is_awaited(const struct rt_location *location, const struct ringtrace_activity *request)
{
    bool awaited = request->awaited_in == location->activity->subject.call;
    for (uint32_t i = 0; location->state == RT_POLLING && i < location->thread->poll_count; i++)
        awaited |= request->awaited_in == location->thread->polls[i]->subject.call;
    return awaited && request->thread == (int32_t)location->thread->index;
}

/* Lists in `out` what a location needs to go on: its call, probes or requests. */
static size_t list_needs(const struct rt_location *location, const struct ringtrace_activity ***out)
{
    const struct ringtrace_present *present = location->present;
    const struct ringtrace_thread *thread = location->thread;
    size_t count = 0;
    *out = NULL;
    if (!rt_location_is_in_mpi(location) || location->health == RT_CRASHED)
        return 0;
    *out = rt_new((size_t)thread->poll_count + present->request_count + 2, sizeof(void *));
    bool polls = location->state == RT_POLLING && thread->poll_count;
    bool on_requests = false;
    for (uint32_t i = 0; i < (polls ? thread->poll_count : 1); i++) {
        const struct ringtrace_activity *own = polls ? thread->polls[i] : location->activity;
        unsigned traits = ringtrace_call_traits(own->subject.call);
        if (traits & (RINGTRACE_CALL_WAITS | RINGTRACE_CALL_POLLS) && !own->subject.comm)
            on_requests = true;
        else if (!location->send.subject.kind || own->subject.peer != RINGTRACE_NONE)
            (*out)[count++] = own;
    }
    for (uint32_t i = 0; on_requests && i < present->request_count; i++)
        if (is_awaited(location, present->requests[i]))
            (*out)[count++] = present->requests[i];
    return count;
}

static void survey(struct rt_hang_waits *waits)
{
    const struct rt_job_state *job = waits->job;
    RT_EACH_IN (const struct rt_location, location, job->locations, job->location_count) {
        if (location->state == RT_WAITING && location->health != RT_CRASHED)
            add_operation(waits, location->activity);
        if (also_sends(location))
            rt_history_ask_send(&waits->history, &location->send.subject);
        const struct ringtrace_activity **needs;
        size_t count = list_needs(location, &needs);
        for (size_t i = 0; i < count; i++) {
            const struct ringtrace_subject *subject = &needs[i]->subject;
            if (kind_of(needs[i]) == RINGTRACE_POST && subject->peer >= 0)
                rt_history_ask_receive(&waits->history, subject);
            if (kind_of(needs[i]) == RINGTRACE_COLLECTIVE)
                rt_history_ask_collectives(&waits->history, subject->comm->comm);
        }
    }
}

static bool is_still_sending(const struct rt_hang_waits *waits, const struct rt_location *location)
{
    return also_sends(location) && !rt_history_delivered(&waits->history, &location->send.subject);
}

/* A send is recorded when its call returns, but in MPI_Sendrecv it may long have been received. */
static void survey_sends(struct rt_hang_waits *waits)
{
    const struct rt_job_state *job = waits->job;
    RT_EACH_IN (const struct rt_location, location, job->locations, job->location_count) {
        if (also_sends(location))
            rt_history_settle_send(&waits->history, &location->send.subject);
        if (is_still_sending(waits, location))
            add_operation(waits, &location->send);
    }
}

/* A send that the program has not waited for stays pending, though its message may be long gone. */
static void survey_requests(struct rt_hang_waits *waits)
{
    const struct rt_job_state *job = waits->job;
    for (uint32_t i = 0; i < job->trace->info->processes; i++) {
        for (uint32_t j = 0; j < job->presents.list[i]->request_count; j++) {
            const struct ringtrace_activity *request = job->presents.list[i]->requests[j];
            if (kind_of(request) != RINGTRACE_SEND ||
                !rt_history_received(&waits->history, &request->subject))
                add_operation(waits, request);
        }
    }
}

static struct rt_group_wait_key key_of(const struct rt_hang_waits *waits,
                                       const struct ringtrace_activity *activity)
{
    const struct ringtrace_subject *subject = &activity->subject;
    const struct ringtrace_membership *comm = subject->comm;
    /* A spawned process does not wait for the first world. */
    if (is_finalize(activity) && ringtrace_process_property(subject->process, "spawned"))
        return (struct rt_group_wait_key){0};
    if (is_finalize(activity))
        return (struct rt_group_wait_key){ringtrace_run_comm(waits->job->trace->run, 0),
                                          NULL,
                                          0,
                                          RINGTRACE_NONE,
                                          subject->call,
                                          0};
    if (kind_of(activity) != RINGTRACE_COLLECTIVE)
        return (struct rt_group_wait_key){
            comm->comm, comm->remote ? comm->remote : comm->local, 0, RINGTRACE_NONE, 0, 0};
    /* On an intercommunicator, members rightly name different roots. */
    return (struct rt_group_wait_key){comm->comm,
                                      NULL,
                                      activity->value,
                                      comm->remote ? RINGTRACE_NONE : subject->peer,
                                      subject->tag > 0 ? (uint32_t)subject->tag : subject->call,
                                      0};
}

static bool has_come_to_finalize(const struct rt_job_state *job,
                                 const struct ringtrace_process *process)
{
    return process->state == RINGTRACE_PROCESS_FINISHED ||
           (ringtrace_process_property(process, "finalizing.ticks") &&
            job->locations[job->first_locations[process->index]].health != RT_CRASHED);
}

/* The calls of a rank that has crashed are no operations, since it will never do its part. */
static bool crashed_in(const struct rt_job_state *job, const struct ringtrace_process *process,
                       const struct rt_group_wait_key *key)
{
    const struct rt_location *location = &job->locations[job->first_locations[process->index]];
    const struct ringtrace_activity *call = location->activity;
    if (location->health != RT_CRASHED || location->state != RT_WAITING)
        return false;
    return key->number ? call->subject.comm && call->subject.comm->comm == key->comm &&
                             kind_of(call) == RINGTRACE_COLLECTIVE && call->value == key->number
                       : call->subject.call == key->call;
}

/* Files a member under what it has done about the wait. True if it is awaited. */
static bool classify_member(const struct rt_hang_waits *waits, struct rt_group_wait *group_wait,
                            const struct ringtrace_activity *activity, int32_t rank)
{
    const struct rt_group_wait_key *key = &group_wait->key;
    const struct ringtrace_process *process = ringtrace_run_rank(waits->job->trace->run, rank);
    if (key->senders || !process)
        return true;
    if (crashed_in(waits->job, process, key))
        group_wait->lack = "not finished it";
    if (!key->number)
        return !has_come_to_finalize(waits->job, process);
    struct operation_key wanted =
        operation_key(activity, RINGTRACE_COLLECTIVE, rank, RINGTRACE_NONE, (int64_t)key->number);
    const struct operation *operation = rt_table_find(waits->operations, &wanted);
    if (!operation) {
        bool passed = activity->subject.tag <= 0 &&
                      rt_history_collectives(&waits->history, key->comm, process) >= key->number;
        if (passed)
            rt_ranks_append(&group_wait->passed, rank);
        return !passed;
    }
    struct rt_group_wait_key its = key_of(waits, operation->activity);
    if (rt_calls_alike((uint16_t)its.call, (uint16_t)key->call) && its.root == key->root)
        return false;
    if (!group_wait->astray.count)
        group_wait->other = its;
    group_wait->others_differ |=
        its.call != group_wait->other.call || its.root != group_wait->other.root;
    rt_ranks_append(&group_wait->astray, rank);
    return true;
}

/* Whether no member can leave before all have come. */
static bool needs_everyone(const struct rt_group_wait_key *key)
{
    unsigned traits = ringtrace_call_traits((uint16_t)key->call);
    return !key->senders && !key->comm->groups[1] &&
           (!key->number ||
            (traits & RINGTRACE_CALL_ALL_TO_ALL && !(traits & RINGTRACE_CALL_DIRECT) &&
             !strcasestr(name_of((uint16_t)key->call), "scan")));
}

/* A rank that is not in the trace may do anything: it gets a node that nothing holds. */
static uint32_t node_of_rank(struct rt_hang_waits *waits, int32_t rank)
{
    const struct ringtrace_process *process = ringtrace_run_rank(waits->job->trace->run, rank);
    return process ? process->index : rt_graph_add(&waits->graph, RT_HOLD_NONE, false);
}

static struct rt_group_wait *group_wait_of(struct building *building,
                                           const struct ringtrace_activity *activity)
{
    struct rt_hang_waits *waits = building->waits;
    struct rt_group_wait_key key = key_of(waits, activity);
    struct group_wait_entry *entry = key.comm ? rt_table_get(waits->group_waits, &key) : NULL;
    if (!entry || entry->group_wait || building->members_left <= 0)
        return entry ? entry->group_wait : NULL;
    struct rt_group_wait *group_wait = entry->group_wait = rt_new(1, sizeof *group_wait);
    group_wait->key = key;
    group_wait->node = rt_graph_add(&waits->graph, RT_HOLD_PROVEN, needs_everyone(&key));
    size_t count;
    const struct ringtrace_group *senders[2] = {key.senders};
    int32_t *members = rt_groups_list(key.senders ? senders : key.comm->groups, &count);
    qsort(members, count, sizeof *members, rt_rank_compare);
    building->members_left -= (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        if ((i && members[i] == members[i - 1]) ||
            !classify_member(waits, group_wait, activity, members[i]))
            continue;
        bool known = key.senders || ringtrace_run_rank(waits->job->trace->run, members[i]);
        if (members[i] >= 0)
            rt_ranks_append(known ? &group_wait->absent : &group_wait->missing, members[i]);
        rt_graph_link(&waits->graph, group_wait->node, node_of_rank(waits, members[i]));
    }
    free(members);
    rt_keep(group_wait->absent.ranges);
    rt_keep(group_wait->missing.ranges);
    rt_keep(group_wait->astray.ranges);
    rt_keep(group_wait->passed.ranges);
    return group_wait;
}

/* A rank that has not come to MPI_Init has usually recorded nothing at all. */
static void find_late_starters(const struct rt_job_state *job, struct rt_group_wait *group_wait)
{
    size_t size = job->trace->info->ranks;
    RT_EACH_IN (const struct rt_location, location, job->locations, job->location_count) {
        const char *tasks = ringtrace_process_property(location->present->process, RT_KEY_TASKS);
        size_t said = tasks ? strtoul(tasks, NULL, 10) : 0;
        size = RT_LARGER(size, RT_LARGER(RT_SMALLER(said, RT_MOST_TASKS), location->rank + 1UL));
    }
    bool *has_come = rt_new(size, sizeof *has_come);
    RT_EACH_IN (const struct rt_location, location, job->locations, job->location_count)
        if (location->rank >= 0)
            has_come[location->rank] = true;
    for (size_t rank = 0; rank < size; rank++)
        if (!has_come[rank])
            rt_ranks_append(&group_wait->absent, (int32_t)rank);
    group_wait->lack = "not entered it, as far as the trace shows";
}

/* For a location in MPI_Init, or in a call on a window or file; else NULL. */
static struct rt_group_wait *special_wait_of(struct building *building,
                                             const struct rt_location *location)
{
    struct rt_hang_waits *waits = building->waits;
    struct rt_group_wait_key key = {0};
    bool starts = location->state == RT_WAITING && location->rank >= 0 &&
                  !strncmp(name_of(location->activity->subject.call), "MPI_Init", 8);
    if (!starts && !rt_epochs_key(waits->epochs, location, &key))
        return NULL;
    struct group_wait_entry *entry = rt_table_get(waits->group_waits, &key);
    if (!entry->group_wait && building->members_left > 0) {
        struct rt_group_wait *group_wait = entry->group_wait = rt_new(1, sizeof *group_wait);
        group_wait->key = key;
        bool certain = !starts && rt_epochs_find_absent(waits, location, group_wait);
        if (starts)
            find_late_starters(waits->job, group_wait);
        else if (key.number >> 32 == 0)
            building->members_left -= key.comm->groups[0]->size;
        group_wait->node =
            rt_graph_add(&waits->graph, certain ? RT_HOLD_PROVEN : RT_HOLD_SEEMS, true);
        RT_EACH_IN (const struct ringtrace_rank_range, range, group_wait->absent.ranges,
                    starts ? 0 : group_wait->absent.count)
            for (uint32_t i = 0; i < range->count; i++)
                rt_graph_link(&waits->graph, group_wait->node,
                              node_of_rank(waits, range->first + (int32_t)i));
        rt_keep(group_wait->absent.ranges);
    }
    return entry->group_wait && entry->group_wait->absent.count ? entry->group_wait : NULL;
}

/* What one need comes to. */
struct dependency {
    struct rt_hang_wait wait;
    bool has_node; /* Else it may be met at any moment. */
    bool unmet;    /* For certain, whatever else the call waits for. */
    bool offered;  /* A receive whose message seems to have been sent. */
    uint32_t node;
};

static struct dependency follow(struct building *building, const struct rt_location *location,
                                const struct ringtrace_activity *need)
{
    struct rt_hang_waits *waits = building->waits;
    const struct ringtrace_subject *subject = &need->subject;
    unsigned kind = kind_of(need);
    struct dependency dependency = {
        .wait = {.cause = need,
                 .receives = kind == RINGTRACE_POST &&
                             (subject->peer >= 0 || subject->peer == RINGTRACE_ANY)}};
    if (need == location->activity &&
        (dependency.wait.group_wait = special_wait_of(building, location))) {
        dependency.has_node = true;
        dependency.node = dependency.wait.group_wait->node;
    } else if (kind == RINGTRACE_COLLECTIVE || is_finalize(need) ||
               (kind == RINGTRACE_POST && subject->peer == RINGTRACE_ANY)) {
        struct rt_group_wait *group_wait = dependency.wait.group_wait =
            group_wait_of(building, need);
        dependency.has_node = group_wait && (group_wait->absent.count || group_wait->missing.count);
        dependency.node = group_wait ? group_wait->node : 0;
        dependency.unmet =
            group_wait && group_wait->absent.count && waits->graph.nodes[dependency.node].needs_all;
    } else if ((kind == RINGTRACE_SEND || kind == RINGTRACE_POST) && subject->peer >= 0) {
        dependency.wait.matched = is_matched(waits, need);
        dependency.unmet = kind == RINGTRACE_POST && rt_history_starves(&waits->history, subject) &&
                           !dependency.wait.matched;
        dependency.offered = kind == RINGTRACE_POST && rt_history_offers(&waits->history, subject);
        dependency.has_node = !dependency.wait.matched;
        dependency.node = node_of_rank(waits, subject->peer);
    }
    return dependency;
}

static bool waits_for_all(const struct rt_location *location)
{
    const char *name = name_of(location->activity->subject.call);
    return !strstr(name, "any") && !strstr(name, "some") &&
           (location->state == RT_WAITING || location->thread->poll_count <= 1);
}

/* A launcher may kill ranks one after another, and what was a deadlock before stays one. */
static bool is_standing(const struct rt_location *location)
{
    return location->state == RT_WAITING &&
           (location->health == RT_WELL ||
            (location->health == RT_DIED && location->thread->since_ns != RINGTRACE_UNKNOWN &&
             location->thread->since_ns + SETTLED_NS <= location->present->heartbeat_ns));
}

/* It will never again send, receive or join a collective, and all that it did is known. */
static bool has_left_mpi(const struct building *building, const struct rt_location *location)
{
    const struct ringtrace_process *process = location->present->process;
    bool finalized =
        location->state == RT_FINISHED ||
        (location->state == RT_OUTSIDE && location->activity && is_finalize(location->activity));
    return finalized && ringtrace_process_property(process, "finalizing.ticks") &&
           process->finalizing_ns <= building->settled_before_ns &&
           rt_coverage_of(building->waits->job->trace, process).has_all_calls;
}

static enum rt_hold hold_of(const struct building *building, const struct rt_location *location)
{
    return is_standing(location) && location->still_ns != RINGTRACE_UNKNOWN &&
                   location->thread->since_ns <= building->settled_before_ns
               ? RT_HOLD_PROVEN
               : RT_HOLD_SEEMS;
}

/* Of the requests of an MPI_Waitall, some may be complete. So it is known to need only those that
 * are certainly not; failing such, it is stuck only if none of them can be met. */
static void link_location(struct building *building, size_t index)
{
    struct rt_hang_waits *waits = building->waits;
    const struct rt_location *location = &waits->job->locations[index];
    uint32_t node = waits->job->trace->info->processes + (uint32_t)index;
    if (has_left_mpi(building, location)) {
        waits->graph.nodes[node].hold = RT_HOLD_PROVEN;
        rt_graph_link(&waits->graph, node, node);
    }
    const struct ringtrace_activity **needs;
    size_t count = list_needs(location, &needs);
    if (needs && is_still_sending(waits, location))
        needs[count++] = &location->send;
    struct dependency *dependencies = rt_new(count + 1, sizeof *dependencies);
    bool only_unmet = false;
    bool open_ended = false;
    bool all_offered = true;
    for (size_t i = 0; i < count; i++) {
        dependencies[i] = follow(building, location, needs[i]);
        only_unmet |= dependencies[i].unmet && waits_for_all(location);
        open_ended |= !dependencies[i].has_node;
        all_offered &= dependencies[i].offered && !dependencies[i].unmet;
    }
    struct rt_hang_wait *wait = &waits->of_location[index];
    int best = -1;
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (only_unmet && !dependencies[i].unmet)
            continue;
        kept++;
        if (dependencies[i].has_node && !dependencies[i].offered)
            rt_graph_link(&waits->graph, node, dependencies[i].node);
        int merit = 4 * dependencies[i].has_node + 2 * !dependencies[i].offered +
                    (kind_of(needs[i]) != RINGTRACE_SEND);
        if (merit > best) {
            best = merit;
            *wait = dependencies[i].wait;
        }
    }
    /* These come last, since a cycle is told along the first links. */
    for (size_t i = 0; i < count; i++)
        if (dependencies[i].has_node && dependencies[i].offered &&
            (dependencies[i].unmet || !only_unmet))
            rt_graph_link(&waits->graph, node, dependencies[i].node);
    wait->more = kept && !location->send.subject.kind ? kept - 1 : 0;
    waits->graph.nodes[node].needs_all = only_unmet;
    if (count && (only_unmet || !open_ended))
        waits->graph.nodes[node].hold = all_offered ? RT_HOLD_SEEMS : hold_of(building, location);
}

/* The states were not taken at one moment, so a proof takes waits that began well before all. */
static int64_t settled_before_ns(const struct rt_job_state *job)
{
    int64_t seen_ns = job->now_ns;
    RT_EACH_IN (const struct rt_location, location, job->locations, job->location_count) {
        const struct ringtrace_present *present = location->present;
        if (!is_standing(location))
            continue;
        seen_ns =
            RT_SMALLER(seen_ns, RT_SMALLER(present->at_ns, present->heartbeat_ns + CREDIT_NS));
    }
    return seen_ns - SETTLED_NS;
}

bool rt_hang_waits_open(const struct rt_job_state *job, struct rt_hang_waits *waits)
{
    *waits = (struct rt_hang_waits){
        .job = job,
        .history = rt_history_open(job->trace),
        .of_location = rt_new(job->location_count, sizeof *waits->of_location),
        .group_waits = RT_TABLE_NEW(struct group_wait_entry),
        .operations = RT_TABLE_NEW(struct operation),
        .epochs = rt_epochs_index(job),
    };
    survey(waits);
    if (!rt_history_read(&waits->history))
        return false;
    survey_sends(waits);
    survey_requests(waits);
    /* Any one thread of a process may do what others wait for. */
    for (uint32_t i = 0; i < job->trace->info->processes; i++)
        rt_graph_add(&waits->graph, RT_HOLD_PROVEN, false);
    for (size_t i = 0; i < job->location_count; i++)
        rt_graph_link(&waits->graph, job->locations[i].present->process->index,
                      rt_graph_add(&waits->graph, RT_HOLD_NONE, false));
    struct building building = {waits, settled_before_ns(job), MOST_MEMBERS};
    for (size_t i = 0; i < job->location_count; i++)
        link_location(&building, i);
    return true;
}

char *rt_hang_waits_spell(const struct rt_hang_waits *waits, size_t location, size_t most)
{
    const struct rt_hang_wait *wait = &waits->of_location[location];
    const struct rt_trace *trace = waits->job->trace;
    if (wait->group_wait) {
        /* If all the others have come, only those that are not in the trace can be late. */
        const struct rt_ranks *absent =
            wait->group_wait->absent.count ? &wait->group_wait->absent : &wait->group_wait->missing;
        return absent->count ? rt_ranks_spell(absent->ranges, absent->count, most) : NULL;
    }
    const struct rt_vertex *node = &waits->graph.nodes[trace->info->processes + location];
    int32_t *peers = rt_new((size_t)node->target_count + 1, sizeof *peers);
    size_t count = 0;
    if (wait->cause && wait->cause->subject.peer >= 0)
        peers[count++] = wait->cause->subject.peer;
    for (uint32_t i = 0; i < node->target_count; i++)
        if (node->targets[i] < trace->info->processes)
            peers[count++] = ringtrace_run_process(trace->run, node->targets[i])->rank;
    struct rt_ranks set = rt_ranks_of(peers, count);
    return count ? rt_ranks_spell(set.ranges, set.count, most) : NULL;
}
