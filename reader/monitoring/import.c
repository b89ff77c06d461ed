/* Gives each rank of a .prof file the blocks that a traced process would have written. */
#include "formats/definitions.h"
#include "reader/monitoring/prof.h"
#include "reader/store/assembly.h"
#include "reader/store/blocks.h"
#include "reader/store/scan.h"

#include <stdio.h>
#include <stdlib.h>

#define BIT(kind) (1U << RINGTRACE_SUM_##kind)
#define RMA_BITS (BIT(RMA_OUT) | BIT(RMA_IN))

static bool define(struct rt_buffer *stream, const char *key, const char *value)
{
    return rt_prof_define(stream, RT_DEFINE_PROPERTY, 0, (struct rt_bytes){key, strlen(key) + 1},
                          (struct rt_bytes){value, strlen(value)});
}

static bool define_number(struct rt_buffer *stream, const char *key, uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    return define(stream, key, text);
}

static bool define_run(struct rt_buffer *stream, const struct rt_prof *prof, const char *path)
{
    unsigned kinds = prof->kinds | prof->kinds_with_lines;
    char classes[64];
    snprintf(classes, sizeof classes, "%s%s%s%s", kinds & BIT(P2P) ? "|p2p" : "",
             kinds & BIT(COLLECTIVE) ? "|collective" : "", kinds & RMA_BITS ? "|rma" : "",
             kinds & BIT(INTERNAL) ? "|internal" : "");
    const char *const properties[][2] = {
        {RT_KEY_RUN, RT_PROF_RUN_ID},
        {RT_KEY_IMPORTED, "prof"},
        {RT_KEY_SUMS, classes + (*classes != '\0')},
        {RT_KEY_COMMAND, path},
        {RT_KEY_HOST, ""},
        {RT_KEY_START_TICKS, "0"},
        {RT_KEY_START_MONOTONIC, "0"},
        {RT_KEY_START_REALTIME, "0"},
        {RT_KEY_SETTING "level", "counts"},
        {RT_KEY_MPI, "Open MPI"},
        {RT_KEY_FINALIZED, "1"},
    };
    bool done = define_number(stream, RT_KEY_SIZE, prof->world_size);
    for (size_t i = 0; done && i < sizeof properties / sizeof *properties; i++)
        done = define(stream, properties[i][0], properties[i][1]);
    return done;
}

static bool add_block(struct rt_process *process, struct rt_block_header header, const void *data,
                      size_t size)
{
    header.process = process->id;
    return rt_block_append(header, (struct rt_bytes){data, size}, (struct rt_bytes){0},
                           &process->rare->salvaged);
}

static bool add_process(struct ringtrace_run *run, const struct rt_buffer *common,
                        struct rt_prof_rank *rank)
{
    static const struct ringtrace_sum nothing;
    struct rt_process *process = rt_process_get(run, (uint64_t)rank->key + 1);
    if (!process || !rt_rare_make(process))
        return false;
    struct rt_buffer *stream = &rank->definitions;
    if (!rt_buffer_append(stream, common->data, common->size) ||
        !define_number(stream, RT_KEY_RANK, (uint32_t)rank->key) ||
        (!rank->sums.size && !RT_PUSH(rank->sums, nothing)))
        return false;
    struct rt_block_header definitions = {.kind = RT_BLOCK_DEFINITIONS,
                                          .count = (uint32_t)stream->size};
    struct rt_block_header snapshot = {.kind = RT_BLOCK_SNAPSHOT, .lane = RT_SNAPSHOT_MONITORING};
    struct rt_status status = {.definitions_size = stream->size, .ended = true};
    return add_block(process, definitions, stream->data, stream->size) &&
           add_block(process, snapshot, rank->sums.data, rank->sums.size) &&
           add_block(process, (struct rt_block_header){.kind = RT_BLOCK_STATUS}, &status,
                     sizeof status) &&
           rt_index_add_salvaged(process, 0);
}

static bool add_processes(struct ringtrace_run *run, struct rt_prof *prof, const char *path)
{
    /* With a heading for every rank, those that have no line sent nothing. */
    bool done = true;
    for (int32_t rank = 0;
         done && prof->headings >= prof->world_size && rank < (int32_t)prof->world_size; rank++)
        done = rt_table_insert(&prof->ranks, &rank) != NULL;
    struct rt_buffer common = {0};
    done = done && define_run(&common, prof, path);
    for (size_t i = 0; done && i < prof->ranks.count; i++)
        done = add_process(run, &common, rt_table_at(&prof->ranks, i));
    free(common.data);
    run->info.file_bytes = prof->file_bytes;
    return done;
}

bool rt_prof_import(struct ringtrace_run *run, const char *path, const void *unused,
                    struct ringtrace_error *error)
{
    (void)unused;
    struct rt_prof prof = {.ranks = RT_TABLE_OF(struct rt_prof_rank)};
    run->entry = (struct rt_catalog_entry){.path = "/" RT_PROF_RUN_ID, .id = RT_PROF_RUN_ID};
    run->info.runs_in_folder = 1;
    bool done = rt_prof_list(run, path, error);
    RT_SORT(run->sources, struct rt_source, rt_source_compare);
    RT_EACH (const struct rt_source, source, run->sources)
        done = done && rt_prof_read(&prof, source->path, error);
    run->sources.size = 0;

    done = done && prof.ranks.count && (add_processes(run, &prof, path) || rt_fail_memory(error));
    if (done && prof.broken_path)
        done = rt_problem_add(run, RINGTRACE_PROBLEM_DAMAGED, RINGTRACE_NONE,
                              "%s is cut short or edited: it lacks lines that Open MPI's "
                              "monitoring writes for every rank",
                              prof.broken_path) ||
               rt_fail_memory(error);
    RT_EACH_ENTRY (struct rt_prof_rank, rank, prof.ranks) {
        free(rank->sums.data);
        free(rank->definitions.data);
    }
    rt_table_close(&prof.ranks);
    return done;
}
