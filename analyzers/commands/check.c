#include "base/groups.h"
#include "base/memory.h"
#include "calls/calls.h"
#include "cli/command.h"

#include <ringtrace/matching.h>
#include <stdlib.h>
#include <string.h>

enum kind {
    UNRECEIVED_SEND,
    UNSENT_RECEIVE,
    SIZE_MISMATCH,
    MISSING_MEMBER,
    COLLECTIVE_MISMATCH,
    UNFINISHED_REQUEST,
    UNCHECKED
};

static const struct {
    const char *name;
    const char *text;
} kinds[] = {
    [UNRECEIVED_SEND] = {"unreceived-send", "never received"},
    [UNSENT_RECEIVE] = {"unsent-receive", "no send matches it"},
    [SIZE_MISMATCH] = {"size-mismatch", "received with another size than was sent"},
    [MISSING_MEMBER] = {"missing-member", "called by others, but not by this rank"},
    [COLLECTIVE_MISMATCH] = {"collective-mismatch",
                             "not the call or root that another member used"},
    [UNFINISHED_REQUEST] = {"unfinished-request", "never completed or freed"},
    [UNCHECKED] = {"unchecked", "cannot be matched, since events are missing"},
};

/* Like findings are one row, with the details of the earliest. */
struct finding {
    struct {
        int32_t kind;
        int32_t rank;
        int32_t peer;
        uint16_t call;
        uint16_t role;
        const struct ringtrace_comm *comm;
    } key;
    uint64_t count;
    int64_t first_ns;
    char *first;
};

/* The messages to one rank whose order is unknown. The arrays are for sends, then receives. */
struct totals {
    struct {
        int64_t rank;
        const struct ringtrace_comm *comm;
    } key;
    uint64_t certain[2];
    uint64_t possible[2];
    rt_sum bytes[2];
    bool sizes_unknown;
};

struct check {
    const struct rt_trace *trace;
    struct rt_table findings;
    struct rt_table totals;
    uint64_t messages;
    uint64_t collectives;
    struct rt_rows *rows;
    bool failed;
};

/* Returns the finding if this is its earliest case so far, for the caller to describe; else NULL.
 */
static struct finding *count_case(struct check *check, struct finding wanted, int64_t ns)
{
    struct finding *finding = rt_table_get(&check->findings, &wanted.key);
    if (finding->count++ && ns >= finding->first_ns)
        return NULL;
    free(finding->first);
    finding->first_ns = ns;
    return finding;
}

static void blame_side(struct check *check, enum kind kind, const struct ringtrace_message *message,
                       const struct ringtrace_side *side)
{
    bool sends = side == message->send;
    struct finding wanted = {
        .key = {kind, side->posted.process->rank, sends ? message->destination : message->source,
                side->posted.call, sends ? RINGTRACE_SENDER : RINGTRACE_RECEIVER, message->comm}};
    struct finding *finding = count_case(check, wanted, side->posted.start_ns);
    if (!finding)
        return;
    struct rt_spelling tag = rt_spell_integer(message->tag);
    const char *tag_text = message->tag == RINGTRACE_ANY ? "any" : tag.text;
    if (kind == SIZE_MISMATCH)
        finding->first =
            rt_sprintf("tag %s, %s of %s bytes", tag_text, rt_spell_count(side->bytes).text,
                       rt_spell_count(message->send->bytes).text);
    else if (sends || side->bytes)
        finding->first = rt_sprintf("tag %s, %s", tag_text, rt_spell_bytes(side->bytes).text);
    else
        finding->first = rt_sprintf("tag %s", tag_text);
}

static bool is_unfinished(const struct ringtrace_side *side)
{
    return !side->completed.process && !side->freed &&
           ringtrace_process_gap(side->posted.process, NULL) == INT64_MAX;
}

/* MPICH tells only the size that MPI_Isendrecv asked for. */
static bool has_size(const struct ringtrace_side *receive)
{
    static const char exchange[] = "MPI_Isendrecv";
    const char *name = ringtrace_call_name(receive->posted.call);
    return receive->completed.process && !receive->freed &&
           !(name && strncmp(name, exchange, strlen(exchange)) == 0);
}

static void add_to_totals(struct check *check, const struct ringtrace_message *message)
{
    struct totals wanted = {.key = {message->destination, message->comm}};
    struct totals *totals = rt_table_get(&check->totals, &wanted.key);
    const struct ringtrace_side *sides[] = {message->send, message->receive};
    for (int i = 0; i < 2; i++) {
        if (!sides[i])
            continue;
        bool certain = sides[!i] || (!sides[i]->freed && sides[i]->completed.process);
        totals->certain[i] += certain;
        totals->possible[i]++;
        totals->bytes[i] += sides[i]->bytes;
        totals->sizes_unknown |= !certain || (i && !has_size(sides[i]));
    }
}

static void check_side(struct check *check, const struct ringtrace_message *message,
                       const struct ringtrace_side *side)
{
    if (message->match == RINGTRACE_IN_GAP)
        blame_side(check, UNCHECKED, message, side);
    else if (message->match == RINGTRACE_UNMATCHED)
        blame_side(check, message->send ? UNRECEIVED_SEND : UNSENT_RECEIVE, message, side);
    else if (is_unfinished(side))
        blame_side(check, UNFINISHED_REQUEST, message, side);
}

static bool check_message(const struct ringtrace_message *message, void *argument)
{
    struct check *check = argument;
    const struct ringtrace_side *send = message->send;
    const struct ringtrace_side *receive = message->receive;
    if (send)
        check_side(check, message, send);
    if (receive)
        check_side(check, message, receive);
    check->messages += send && receive;
    if (message->match == RINGTRACE_AMBIGUOUS)
        add_to_totals(check, message);
    else if (send && receive && receive->bytes != send->bytes && has_size(receive))
        blame_side(check, SIZE_MISMATCH, message, receive);
    return true;
}

static void blame_member(struct check *check, enum kind kind, int32_t rank,
                         const struct ringtrace_collective *collective,
                         const struct ringtrace_member *member,
                         const struct ringtrace_member *other)
{
    struct finding wanted = {
        .key = {kind, rank, RINGTRACE_NONE, member->call, RINGTRACE_MEMBER, collective->comm}};
    struct finding *finding = count_case(check, wanted, (int64_t)collective->number);
    if (!finding)
        return;
    struct rt_spelling number = rt_spell_count(collective->number);
    struct rt_spelling name;
    if (!other)
        finding->first = rt_sprintf("its collective number %s", number.text);
    else if (member->root == other->root || member->root < 0 || other->root < 0)
        finding->first =
            rt_sprintf("its collective number %s, where rank %d called %s", number.text,
                       other->side.posted.process->rank, rt_call_label(other->call, &name));
    else
        finding->first = rt_sprintf(
            "its collective number %s, with root %d, where rank %d called %s with root %d",
            number.text, member->root, other->side.posted.process->rank,
            rt_call_label(other->call, &name), other->root);
}

static void blame_absent(struct check *check, const struct ringtrace_collective *collective,
                         const struct ringtrace_member *example)
{
    struct present {
        int32_t key;
    };
    struct rt_table present = RT_TABLE_OF(struct present);
    for (size_t i = 0; i < collective->member_count; i++)
        rt_table_get(&present, &collective->members[i].side.posted.process->rank);
    for (int side = 0; side < 2; side++) {
        const struct ringtrace_group *group = collective->comm->groups[side];
        int32_t *ranks = group ? rt_group_list(group) : NULL;
        for (uint32_t i = 0; group && i < group->size; i++) {
            const struct ringtrace_process *process =
                ringtrace_run_rank(check->trace->run, ranks[i]);
            if (process && !rt_table_find(&present, &ranks[i]) &&
                ringtrace_process_gap(process, NULL) == INT64_MAX)
                blame_member(check, MISSING_MEMBER, ranks[i], collective, example, NULL);
        }
        free(ranks);
    }
    rt_table_close(&present);
}

static bool check_collective(const struct ringtrace_collective *collective, void *argument)
{
    struct check *check = argument;
    const struct ringtrace_member *end = collective->members + collective->member_count;
    const struct ringtrace_member *lowest = collective->members;
    const struct ringtrace_member *rooted = NULL;
    for (const struct ringtrace_member *member = lowest; member < end; member++) {
        int32_t rank = member->side.posted.process->rank;
        lowest = rank < lowest->side.posted.process->rank ? member : lowest;
        if (member->root >= 0 && (!rooted || rank < rooted->side.posted.process->rank))
            rooted = member;
    }
    for (const struct ringtrace_member *member = collective->members; member < end; member++) {
        int32_t rank = member->side.posted.process->rank;
        if (!rt_calls_alike(member->call, lowest->call))
            blame_member(check, COLLECTIVE_MISMATCH, rank, collective, member, lowest);
        else if (rooted && member->root >= 0 && member->root != rooted->root)
            blame_member(check, COLLECTIVE_MISMATCH, rank, collective, member, rooted);
        if (is_unfinished(&member->side))
            blame_member(check, UNFINISHED_REQUEST, rank, collective, member, NULL);
    }
    if (collective->match == RINGTRACE_UNMATCHED)
        blame_absent(check, collective, lowest);
    else if (collective->match == RINGTRACE_IN_GAP)
        blame_member(check, UNCHECKED, lowest->side.posted.process->rank, collective, lowest, NULL);
    check->collectives += collective->match == RINGTRACE_MATCHED;
    return true;
}

/* Frees the detail. */
static void add_row(struct check *check, const char *finding, int32_t rank, char *detail)
{
    static const struct rt_column columns[] = {
        {"finding", NULL, 0}, {"rank", NULL, 0}, {"detail", NULL, RT_COLUMN_WRAPS}};
    if (!check->rows)
        check->rows = rt_rows_open(&check->trace->arguments->output, columns, RT_LENGTH(columns));
    const struct rt_cell cells[] = {rt_cell_text(finding), rt_cell_rank(rank),
                                    rt_cell_text(detail)};
    if (finding)
        rt_rows_add(check->rows, cells);
    check->failed |= finding && strcmp(finding, "ambiguous") != 0;
    free(detail);
}

static void print_problems(struct check *check)
{
    static const char *const names[] = {
        [RINGTRACE_PROBLEM_MISSING_RANKS] = "missing-ranks",
        [RINGTRACE_PROBLEM_DUPLICATE_RANK] = "duplicate-rank",
        [RINGTRACE_PROBLEM_RUNNING] = "running",
        [RINGTRACE_PROBLEM_UNFINISHED] = "unfinished",
        [RINGTRACE_PROBLEM_DAMAGED] = "damaged",
        [RINGTRACE_PROBLEM_LOST_EVENTS] = "lost-events",
        [RINGTRACE_PROBLEM_TOTALS_ONLY] = "totals-only",
    };
    const struct ringtrace_run *run = check->trace->run;
    const struct ringtrace_problem *problem;
    for (size_t i = 0; (problem = ringtrace_run_problem(run, i)); i++)
        if (problem->kind != RINGTRACE_PROBLEM_CAVEAT)
            add_row(check, problem->kind < RT_LENGTH(names) ? names[problem->kind] : "incomplete",
                    problem->rank, rt_sprintf("%s", problem->message));
    const struct ringtrace_process *process;
    for (size_t i = 0; (process = ringtrace_run_process(run, i)); i++) {
        const char *cause;
        int64_t gap_ns = ringtrace_process_gap(process, &cause);
        if (gap_ns <= process->end_ns)
            add_row(check, "gap", process->rank,
                    rt_sprintf("%s, so its messages from %s into the run cannot be matched", cause,
                               rt_spell_duration(gap_ns).text));
    }
}

static uint32_t comm_order(const struct ringtrace_comm *comm)
{
    return comm ? comm->index : UINT32_MAX;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    const int orders[] = {RT_COMPARE(a->key.kind, b->key.kind),
                          RT_COMPARE(a->key.rank, b->key.rank),
                          RT_COMPARE(a->key.peer, b->key.peer),
                          RT_COMPARE(comm_order(a->key.comm), comm_order(b->key.comm)),
                          RT_COMPARE(a->key.call, b->key.call),
                          RT_COMPARE(a->key.role, b->key.role)};
    size_t i = 0;
    while (i + 1 < RT_LENGTH(orders) && !orders[i])
        i++;
    return orders[i];
}

static void print_finding(struct check *check, const struct finding *finding)
{
    struct rt_spelling name;
    struct rt_spelling comm_name;
    const char *comm = rt_comm_label(finding->key.comm, &comm_name);
    char peer[32] = "";
    if (finding->key.peer == RINGTRACE_ANY)
        snprintf(peer, sizeof peer, " from any rank");
    else if (finding->key.role != RINGTRACE_MEMBER)
        snprintf(peer, sizeof peer, " %s rank %d",
                 finding->key.role == RINGTRACE_SENDER ? "to" : "from", finding->key.peer);
    add_row(check, kinds[finding->key.kind].name, finding->key.rank,
            rt_sprintf("%s %s%s on %s: %s (%s%s)", rt_spell_count(finding->count).text,
                       rt_call_label(finding->key.call, &name), peer,
                       comm ? comm : "an unknown communicator", kinds[finding->key.kind].text,
                       finding->count > 1 ? "first: " : "", finding->first));
}

static int compare_totals(const void *left, const void *right)
{
    const struct totals *a = left;
    const struct totals *b = right;
    return a->key.rank != b->key.rank
               ? RT_COMPARE(a->key.rank, b->key.rank)
               : RT_COMPARE(comm_order(a->key.comm), comm_order(b->key.comm));
}

static void print_totals(struct check *check, const struct totals *totals)
{
    bool agree = totals->certain[0] <= totals->possible[1] &&
                 totals->certain[1] <= totals->possible[0] &&
                 (totals->sizes_unknown || totals->bytes[0] == totals->bytes[1]);
    struct rt_spelling comm;
    char *sizes = totals->sizes_unknown ? rt_sprintf("the size of some is unknown")
                                        : rt_sprintf("%s bytes were sent and %s received",
                                                     rt_spell_count(totals->bytes[0]).text,
                                                     rt_spell_count(totals->bytes[1]).text);
    add_row(check, agree ? "ambiguous" : "totals-mismatch", (int32_t)totals->key.rank,
            rt_sprintf("%s to it and %s on %s cannot be paired one by one; %s",
                       rt_spell_plural(totals->possible[0], "send").text,
                       rt_spell_plural(totals->possible[1], "receive").text,
                       rt_comm_label(totals->key.comm, &comm), sizes));
    free(sizes);
}

static void print_all(struct check *check)
{
    const struct rt_output *output = &check->trace->arguments->output;
    if (output->format != RT_FORMAT_TABLE)
        add_row(check, NULL, RINGTRACE_NONE, NULL);
    print_problems(check);
    rt_table_sort(&check->findings, compare_findings);
    for (size_t i = 0; i < check->findings.count; i++)
        print_finding(check, rt_table_at(&check->findings, i));
    rt_table_sort(&check->totals, compare_totals);
    for (size_t i = 0; i < check->totals.count; i++)
        print_totals(check, rt_table_at(&check->totals, i));
    if (check->rows)
        rt_rows_close(check->rows);
    if (check->totals.count)
        rt_note("a trace cannot tell the order of messages after an active request was freed, if "
                "it had a wildcard or its rank also uses MPI_Cancel; nor after a failed receive, "
                "among threads that post at once, or beside partitioned sends");
    if (output->format == RT_FORMAT_TABLE)
        fprintf(output->stream, "%sMatched %s and %s.%s\n", check->rows ? "\n" : "",
                rt_spell_plural(check->messages, "message").text,
                rt_spell_plural(check->collectives, "collective").text,
                check->failed ? "" : " The trace is whole, and nothing is left over.");
}

static int analyze(const struct rt_arguments *arguments, const struct rt_trace *trace)
{
    (void)arguments;
    struct check check = {.trace = trace,
                          .findings = RT_TABLE_OF(struct finding),
                          .totals = RT_TABLE_OF(struct totals)};
    struct ringtrace_matching matching = {.size = sizeof matching,
                                          .argument = &check,
                                          .message = check_message,
                                          .collective = check_collective};
    struct ringtrace_error error;
    bool read = ringtrace_matches_read(trace->run, &matching, &error) == RINGTRACE_OK;
    if (read)
        print_all(&check);
    for (size_t i = 0; i < check.findings.count; i++)
        free(((struct finding *)rt_table_at(&check.findings, i))->first);
    rt_table_close(&check.findings);
    rt_table_close(&check.totals);
    if (!read)
        return rt_fail("%s", error.message);
    return check.failed ? RT_EXIT_FINDING : RT_EXIT_OK;
}

const struct rt_command rt_command_check = {
    .name = "check",
    .group = RT_GROUP_ANSWERS,
    .order = 190,
    .summary = "Whether the trace is whole and every send has its receive",
    .usage = "T [OPTION]...",
    .details = "Matches every send to its receive and every collective across its members, and "
               "lists what is left over, lost or unfinished. Exits 1 on any finding but "
               "'ambiguous', which means that messages could be compared only by their totals.",
    .example = "ringtrace check melt",
    .takes = RT_TAKES_FORMAT | RT_TAKES_RUN,
    .analyze = analyze,
};
