/* Totals and regions of a team's run: the members condense their processes, and the leader passes
 * on what they send. */
#include "reader/regions/pass.h"
#include "reader/support/workers.h"
#include "reader/team/condense.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_question(const struct rt_question *question, struct rt_message *request)
{
    rt_put_number(request, question->regions);
    rt_put_number(request, question->level);
    rt_put_number(request, question->ranks);
    rt_put_text(request, question->filter.region);
    rt_put_text(request, question->filter.phase);
    rt_put_number(request, question->filter.windowed);
    rt_put_number(request, (uint64_t)question->filter.from_ns);
    rt_put_number(request, (uint64_t)question->filter.to_ns);
}

static struct rt_question get_question(struct rt_input *request)
{
    struct rt_question question = {.filter.size = sizeof question.filter};
    question.regions = rt_get_number(request);
    question.level = (enum ringtrace_level)rt_get_number(request);
    question.ranks = (uint32_t)rt_get_number(request);
    question.filter.region = rt_get_text(request);
    question.filter.phase = rt_get_text(request);
    question.filter.windowed = rt_get_number(request);
    question.filter.from_ns = (int64_t)rt_get_number(request);
    question.filter.to_ns = (int64_t)rt_get_number(request);
    return question;
}

/* What only the whole run tells of a process. */
static void put_placing(const struct rt_process *process, struct rt_message *request)
{
    const struct rt_buffer *pushes = process->clock.pushes;
    rt_put_raw(request, &process->view, sizeof process->view);
    rt_put_raw(request, &process->clock, sizeof process->clock);
    rt_put_buffer(request, pushes ? pushes : &(struct rt_buffer){0});
}

struct task {
    const struct rt_process *process;
    struct rt_input placing;
    struct rt_message out;
};

struct answering {
    const struct ringtrace_run *run;
    struct rt_question question;
    struct rt_buffer tasks;
};

static bool run_task(size_t index, unsigned worker, void *argument, struct ringtrace_error *error)
{
    (void)worker;
    const struct answering *answering = argument;
    struct task *task = &RT_ITEMS(answering->tasks, struct task)[index];
    struct rt_process placed = *task->process;
    struct rt_buffer pushes = {0};
    rt_get_raw(&task->placing, &placed.view, sizeof placed.view);
    rt_get_raw(&task->placing, &placed.clock, sizeof placed.clock);
    if (!rt_get_buffer(&task->placing, &pushes))
        return rt_fail_memory(error);
    placed.view.host = task->process->view.host;
    placed.clock.pushes = pushes.size ? &pushes : NULL;
    rt_condense(answering->run, &answering->question, &placed, &task->out);
    rt_buffer_trim(&task->out.bytes);
    free(pushes.data);
    return !task->out.failed || rt_fail_memory(error);
}

/* The request: the question, and each process with its placing. The reply: each one condensed. */
bool rt_answer_condense(struct rt_share *share, struct rt_input *request, struct rt_message *reply,
                        struct ringtrace_error *error)
{
    struct answering answering = {.run = share->run, .question = get_question(request)};
    bool done = true;
    while (done && rt_input_goes_on(request)) {
        struct task task = {.process = RT_ITEMS(share->run->processes,
                                                struct rt_process *)[rt_get_number(request)]};
        task.placing = *request;
        rt_input_take(request, sizeof task.process->view + sizeof task.process->clock);
        rt_get_bytes(request);
        done = RT_PUSH(answering.tasks, task) || rt_fail_memory(error);
    }
    done = done && rt_workers_run(share->run->info.threads, RT_COUNT(answering.tasks, struct task),
                                  run_task, &answering, error);
    RT_EACH (struct task, task, answering.tasks) {
        rt_put_buffer(reply, &task->out.bytes);
        rt_message_close(&task->out);
    }
    free(answering.tasks.data);
    return done;
}

void rt_condensed_close(struct rt_condensed *condensed)
{
    rt_round_close(&condensed->round);
    rt_message_close(&condensed->own);
    free(condensed->pieces);
    *condensed = (struct rt_condensed){0};
}

static void ask_about(const struct ringtrace_run *run, const struct rt_question *question,
                      const struct rt_process *process, struct rt_condensed *condensed)
{
    const struct rt_holding *holding = rt_table_find(&run->team->holdings, &process->id);
    if (!holding) {
        struct rt_message one = {0};
        rt_condense(run, question, process, &one);
        condensed->own.failed |= one.failed;
        rt_put_buffer(&condensed->own, &one.bytes);
        rt_message_close(&one);
        return;
    }
    bool first = !condensed->round.messages[holding->origin.member].bytes.size;
    struct rt_message *request = rt_round_request(&condensed->round, holding->origin.member);
    if (first)
        put_question(question, request);
    rt_put_number(request, holding->origin.number);
    put_placing(process, request);
}

/* Fills the closed `condensed` for these processes. */
static bool ask(const struct ringtrace_run *run, const struct rt_question *question,
                const struct rt_buffer *processes, struct rt_condensed *condensed,
                struct ringtrace_error *error)
{
    if (!rt_round_open(&condensed->round, run->team, RT_ASK_CONDENSE, error))
        return false;
    RT_EACH (const struct rt_process *, process, *processes)
        ask_about(run, question, *process, condensed);
    if (!rt_round_run(&condensed->round, error))
        return false;
    if (condensed->own.failed ||
        !(condensed->pieces = calloc(run->info.processes, sizeof *condensed->pieces)))
        return rt_fail_memory(error);
    struct rt_input own =
        rt_input_of((struct rt_bytes){condensed->own.bytes.data, condensed->own.bytes.size});
    RT_EACH (const struct rt_process *, process, *processes) {
        const struct rt_holding *holding = rt_table_find(&run->team->holdings, &(*process)->id);
        condensed->pieces[(*process)->view.index] =
            rt_get_bytes(holding ? &condensed->round.replies[holding->origin.member] : &own);
    }
    return true;
}

static struct rt_question question_of(const struct ringtrace_run *run,
                                      const struct rt_selection *selection)
{
    return (struct rt_question){.level = run->info.level,
                                .ranks = run->info.ranks,
                                .filter = {.size = sizeof(struct ringtrace_filter),
                                           .windowed = selection->windowed,
                                           .from_ns = selection->from_ns,
                                           .to_ns = selection->to_ns}};
}

struct reading {
    const struct ringtrace_run *run;
    const struct rt_selection *selection;
    const struct rt_condensed *condensed;
    bool (*visit)(const struct ringtrace_total *total, unsigned worker, void *argument);
    void *argument;
    struct rt_buffer *rooms; /* By worker. */
};

static bool pass_on_totals(size_t index, unsigned worker, void *argument,
                           struct ringtrace_error *error)
{
    const struct reading *reading = argument;
    const struct rt_process *process =
        RT_ITEMS(reading->selection->processes, const struct rt_process *)[index];
    struct rt_input piece = rt_input_of(reading->condensed->pieces[process->view.index]);
    struct rt_buffer *sums = &reading->rooms[worker];
    for (struct rt_bytes block; (block = rt_get_bytes(&piece)).size;) {
        struct rt_block_header header;
        memcpy(&header, block.data, sizeof header);
        sums->size = 0;
        if (!rt_buffer_reserve(sums, header.sections[0].size))
            return rt_fail_memory(error);
        if (!rt_section_unpack(&header.sections[0], (const char *)block.data + sizeof header,
                               sums->data))
            return RT_FAIL(error, RINGTRACE_ERROR_SYSTEM,
                           "the totals of rank %d were damaged on their way; try again",
                           process->view.rank);
        sums->size = header.sections[0].size;
        RT_EACH (const struct rt_condensed_total, sum, *sums) {
            struct rt_row row = rt_row_make(reading->run, reading->selection, process, &sum->key);
            const struct ringtrace_total total = {
                .subject = &row.subject,
                .count = sum->count,
                .bytes = sum->bytes,
                .size_bin = rt_size_bin(row.bytes),
                .time_ns = sum->time_ns,
                .min_ns = sum->min_ns,
                .max_ns = sum->max_ns,
            };
            if (row.selected && !reading->visit(&total, worker, reading->argument))
                return rt_fail_stopped(error);
        }
    }
    return rt_get_outcome(&piece, error);
}

/* The totals are condensed for all ranks, regions and phases, so later questions find them here. */
bool rt_team_totals(const struct ringtrace_run *run, const struct rt_selection *selection,
                    bool (*visit)(const struct ringtrace_total *total, unsigned worker,
                                  void *argument),
                    void *argument, struct ringtrace_error *error)
{
    struct rt_condensed *condensed = &run->team->totals[selection->windowed];
    bool aligned = run->aligned.done && run->info.nodes > 1;
    if (!condensed->pieces || condensed->aligned != aligned ||
        condensed->from_ns != selection->from_ns || condensed->to_ns != selection->to_ns) {
        struct rt_question question = question_of(run, selection);
        rt_condensed_close(condensed);
        *condensed = (struct rt_condensed){
            .aligned = aligned, .from_ns = selection->from_ns, .to_ns = selection->to_ns};
        if (!ask(run, &question, &run->processes, condensed, error))
            return false;
    }
    unsigned workers = run->info.threads;
    struct reading reading = {run,   selection, condensed,
                              visit, argument,  calloc(workers, sizeof *reading.rooms)};
    if (!reading.rooms)
        return rt_fail_memory(error);
    bool done = rt_workers_run(workers, RT_COUNT(selection->processes, struct rt_process *),
                               pass_on_totals, &reading, error);
    for (unsigned i = 0; i < workers; i++)
        free(reading.rooms[i].data);
    free(reading.rooms);
    return done;
}

static bool pass_on_regions(const struct rt_process *process, struct rt_input piece,
                            bool (*visit)(const struct ringtrace_region_total *, void *),
                            void *argument, struct ringtrace_error *error)
{
    for (struct rt_bytes bytes; (bytes = rt_get_bytes(&piece)).size;) {
        struct ringtrace_region_total total;
        memcpy(&total, bytes.data, sizeof total);
        total.region = rt_region_make(&process->view, total.region.scope, total.region.number);
        if (!visit(&total, argument))
            return rt_fail_stopped(error);
    }
    return rt_get_outcome(&piece, error);
}

bool rt_team_regions(const struct ringtrace_run *run, const struct rt_selection *selection,
                     bool (*visit)(const struct ringtrace_region_total *total, void *argument),
                     void *argument, struct ringtrace_error *error)
{
    char number[16];
    snprintf(number, sizeof number, "%d", selection->region);
    struct rt_question question = question_of(run, selection);
    question.regions = true;
    question.filter.region = selection->by_number ? number : selection->scope;
    question.filter.phase = selection->phase;
    struct rt_condensed condensed = {0};
    bool done = ask(run, &question, &selection->processes, &condensed, error);
    RT_EACH (const struct rt_process *, process, selection->processes)
        done =
            done && pass_on_regions(*process, rt_input_of(condensed.pieces[(*process)->view.index]),
                                    visit, argument, error);
    rt_condensed_close(&condensed);
    return done;
}
