#include "model/core/parallel.h"

#include "model/analyses/calls.h"
#include "model/check/misuse.h"
#include "model/core/errands.h"
#include "model/core/groups.h"
#include "model/core/subjects.h"
#include "model/core/times.h"
#include "model/findings/evidence.h"
#include "model/piles/piles.h"
#include "model/stacks/states.h"
#include "model/traffic/pairs.h"

#include <ringtrace/tree.h>
#include <stdlib.h>
#include <string.h>

extern const struct rt_analysis rt_analysis_comms;

/* The analyses that a reader can start and take by itself. Their entries and records hold no
 * pointer, unless it is a group at the start of the key; and they look at no process but the
 * batch's. */
static const struct portable {
    const struct rt_analysis *analysis;
    bool starts_with_group;
    /* If set, the reader goes on with what it has taken, and may send more than its result. */
    bool (*send)(struct rt_task *task, struct rt_message *message);
    void (*receive)(struct rt_task *task, struct rt_message *message);
} portables[] = {
    {.analysis = &rt_analysis_subjects},
    {.analysis = &rt_analysis_calls},
    {.analysis = &rt_analysis_call_stats},
    {.analysis = &rt_analysis_comms},
    {&rt_analysis_times, .send = rt_times_send, .receive = rt_times_receive},
    {&rt_analysis_matrix, .starts_with_group = true},
    {&rt_analysis_histogram, .starts_with_group = true},
    {.analysis = &rt_analysis_site_times},
    {.analysis = &rt_analysis_pairs},
    {.analysis = &rt_analysis_main_states},
    {.analysis = &rt_analysis_misuse},
    {.analysis = &rt_analysis_piles},
};

/* 0 if the leader must take the task: only it knows the sites, every rank's node, and which sums
 * from Open MPI's monitoring the run has. */
static size_t row_of(const struct rt_task *task)
{
    size_t row = RT_LENGTH(portables) - 1;
    while (row && portables[row].analysis != task->analysis)
        row--;
    return task->takes_sums || task->trace.by & (RINGTRACE_KEY_SITE | RINGTRACE_KEY_NODE) ? 0 : row;
}

/* A question is this, its filter, and for each task its row and query. The answer has each task's
 * own pieces, omissions, entries and records. */
struct heading {
    size_t tasks;
    bool wants_subjects; /* They are the answer's last entries. */
    unsigned traits;     /* Of those, as `takes_only`. */
};

/* The readers' side */

static void send_records(const struct rt_task *task, struct rt_message *out)
{
    uint32_t *indexes = NULL;
    size_t count = 0;
    if (task->records)
        RT_EACH_OF (process, ringtrace_run_process, task->trace.run)
            RT_PUSH(indexes, count, process->index);
    RT_CARRY_ARRAY(out, indexes, count);
    for (size_t i = 0; i < count; i++)
        rt_message_put(out, task->records + indexes[i] * task->record_size, task->record_size);
}

bool rt_errand_pass(const struct rt_trace *part, struct rt_message *question,
                    struct rt_message *out)
{
    struct rt_trace trace = *part;
    struct heading heading = {0};
    RT_CARRY(question, heading);
    rt_carry_filter(question, &trace.filter);
    struct rt_pass pass = {0};
    for (size_t i = 0, row = 0; i < heading.tasks; i++) {
        struct rt_trace own = trace;
        RT_CARRY(question, row);
        rt_carry_query(question, &own);
        rt_pass_add(&pass, portables[row].analysis, &own);
    }
    if (heading.wants_subjects)
        ((struct rt_task *)rt_pass_add(&pass, &rt_analysis_subjects, &trace))->takes_only =
            heading.traits;
    bool done = rt_pass_read(&pass, &trace.filter);
    for (size_t i = 0; done && i < pass.count; i++) {
        struct rt_partial *result = &pass.tasks[i]->result;
        const struct portable *portable = &portables[row_of(pass.tasks[i])];
        done = !portable->send || portable->send(pass.tasks[i], out);
        if (portable->starts_with_group)
            rt_groups_number(trace.run, &result->entries, 0);
        RT_CARRY(out, result->omissions);
        RT_CARRY(out, result->entries);
        rt_message_put(out, result->entries.entries,
                       result->entries.count * result->entries.entry_size);
        rt_table_close(&result->entries);
        send_records(pass.tasks[i], out);
    }
    rt_pass_close(&pass);
    return done;
}

/* The leader's side */

struct asking {
    const struct rt_trace *trace;
    struct rt_task *const *tasks;
    size_t count;
    struct heading heading;
    bool (*visit_total)(const struct ringtrace_total *total, unsigned worker, void *argument);
    void *argument;
};

/* The table has no slots, and its entries lie in the answer. */
static struct rt_partial next_result(struct rt_message *answer)
{
    struct rt_partial result = {0};
    RT_CARRY(answer, result.omissions);
    RT_CARRY(answer, result.entries);
    result.entries.entries =
        rt_message_get(answer, result.entries.count * result.entries.entry_size);
    return result;
}

static void receive_records(const struct rt_task *task, struct rt_message *answer)
{
    const uint32_t *indexes = NULL;
    size_t count = 0, size = task->record_size;
    RT_CARRY_ARRAY(answer, indexes, count);
    for (size_t i = 0; i < count; i++)
        memcpy(task->records + indexes[i] * size, rt_message_get(answer, size), size);
}

static bool merge_answer(void *bytes, size_t size, void *argument)
{
    const struct asking *asking = argument;
    struct rt_message answer = {NULL, bytes, size};
    for (size_t i = 0; i < asking->count; i++) {
        struct rt_task *task = asking->tasks[i];
        if (!task->taken_elsewhere)
            continue;
        const struct portable *portable = &portables[row_of(task)];
        if (portable->receive)
            portable->receive(task, &answer);
        const struct rt_partial other = next_result(&answer);
        for (size_t k = 0; portable->starts_with_group && k < other.entries.count; k++)
            rt_group_find(asking->trace->run, rt_table_at(&other.entries, k));
        rt_task_merge(task, &other);
        receive_records(task, &answer);
    }
    if (!asking->heading.wants_subjects)
        return true;
    const struct rt_table subjects = next_result(&answer).entries;
    return rt_subjects_replay(asking->trace->run, subjects.entries, subjects.count,
                              asking->visit_total, asking->argument);
}

static enum ringtrace_status ask(struct asking *asking, struct ringtrace_filter filter,
                                 struct ringtrace_error *error)
{
    struct rt_message question;
    rt_errand_begin(asking->trace, RT_ERRAND_PASS, &question);
    RT_CARRY(&question, asking->heading);
    rt_carry_filter(&question, &filter);
    for (size_t i = 0; i < asking->count; i++) {
        size_t row = row_of(asking->tasks[i]);
        if (!row)
            continue;
        RT_CARRY(&question, row);
        rt_carry_query(&question, &asking->tasks[i]->trace);
    }
    rt_message_end(&question);
    enum ringtrace_status status = ringtrace_parallel_ask(
        asking->trace->run, &filter, question.bytes, question.size, merge_answer, asking, error);
    free(question.bytes);
    return status;
}

enum ringtrace_status rt_parallel_totals(struct rt_task *const *tasks, size_t count,
                                         const struct ringtrace_filter *filter,
                                         bool (*visit)(const struct ringtrace_total *total,
                                                       unsigned worker, void *argument),
                                         void *argument, struct ringtrace_error *error)
{
    struct asking asking = {&tasks[0]->trace, tasks, count, .visit_total = visit,
                            .argument = argument};
    struct heading *heading = &asking.heading;
    bool wants_all = false;
    for (size_t i = 0; i < count; i++) {
        struct rt_task *task = tasks[i];
        heading->tasks += task->taken_elsewhere = row_of(task);
        if (task->taken_elsewhere)
            continue;
        heading->wants_subjects = true;
        wants_all |= !task->takes_only;
        heading->traits = wants_all ? 0 : heading->traits | task->takes_only;
    }
    return ask(&asking, *filter, error);
}
