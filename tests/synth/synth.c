#include "synth/synth.h"

#include "common/table.h"
#include "formats/codec.h"
#include "formats/listing.h"
#include "formats/slices.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <ringtrace/program_events.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define WORLD_ID 1
#define SELF_ID (UINT64_C(1) << 32)

struct lane {
    struct rt_lane_status status;
    struct rt_buffer records; /* Those below the head that are not yet in a block. */
};

struct rt_synth_node {
    FILE *file;
    FILE *state;
    uint64_t size;
    struct rt_encoder *encoder; /* To clear one for each process would take as long as the rest. */
    struct rt_buffer closings;
};

struct rt_synth {
    struct rt_listing listing;
    struct rt_synth_options options;
    char path[PATH_MAX];
    FILE *file;
    uint64_t id;
    uint64_t now_ns;
    enum rt_synth_fate fate;
    bool tracing;
    bool timed;
    uint64_t epoch;
    uint32_t gap_causes;
    struct rt_encoder *encoder;
    struct rt_buffer definitions;
    size_t definitions_written;
    struct rt_buffer blocks;
    struct lane *lanes;
    uint32_t lane_count;
};

static void need(bool allocated)
{
    if (!allocated)
        errx(1, "out of memory");
}

static uint64_t ticks_of(const struct rt_synth *synth, uint64_t ns)
{
    return ns * (synth->options.ticks_per_ns ? synth->options.ticks_per_ns : 1);
}

static struct rt_block_header header_of(const struct rt_synth *synth, enum rt_block_kind kind)
{
    struct rt_clock_pair pair = {ticks_of(synth, synth->now_ns), synth->now_ns};
    return (struct rt_block_header){.kind = (uint8_t)kind, .process = synth->id, .pair = pair};
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "wx");
    if (!file)
        err(1, "%s", path);
    return file;
}

struct rt_synth_node *rt_synth_node_open(void)
{
    struct rt_synth_node *node = calloc(1, sizeof *node);
    need(node && (node->encoder = rt_encoder_open()));
    return node;
}

void rt_synth_node_close(struct rt_synth_node *node)
{
    if ((node->closings.size &&
         fwrite(node->closings.data, node->closings.size, 1, node->file) != 1) ||
        (node->file && fclose(node->file)) || (node->state && fclose(node->state)))
        err(1, "the files of a node");
    rt_encoder_close(node->encoder);
    free(node->closings.data);
    free(node);
}

static void write_blocks(struct rt_synth *synth)
{
    struct rt_synth_node *node = synth->options.node;
    if (node && synth->file == node->file && synth->blocks.size) {
        rt_listing_add(&synth->listing, (struct rt_bytes){synth->blocks.data, synth->blocks.size},
                       node->size);
        size_t listed = synth->blocks.size;
        rt_listing_spill(&synth->listing, header_of(synth, 0), &synth->blocks);
        rt_listing_add(&synth->listing,
                       (struct rt_bytes){synth->blocks.data + listed, synth->blocks.size - listed},
                       node->size + listed);
        node->size += synth->blocks.size;
    }
    if (synth->blocks.size && fwrite(synth->blocks.data, synth->blocks.size, 1, synth->file) != 1)
        err(1, "%s", synth->path);
    synth->blocks.size = 0;
}

static void close_file(struct rt_synth *synth)
{
    write_blocks(synth);
    if (!synth->options.node && fclose(synth->file))
        err(1, "%s", synth->path);
}

void rt_synth_define(struct rt_synth *synth, enum rt_definition_kind kind, uint64_t id,
                     struct rt_bytes head, struct rt_bytes rest)
{
    struct rt_definition_header header = {kind, (uint32_t)(head.size + rest.size), id};
    need(rt_buffer_append(&synth->definitions, &header, sizeof header) &&
         rt_buffer_append(&synth->definitions, head.data, head.size) &&
         rt_buffer_append(&synth->definitions, rest.data, rest.size));
}

void rt_synth_property(struct rt_synth *synth, const char *key, const char *value)
{
    rt_synth_define(synth, RT_DEFINE_PROPERTY, 0, (struct rt_bytes){key, strlen(key) + 1},
                    (struct rt_bytes){value, strlen(value)});
}

static void set_number(struct rt_synth *synth, const char *key, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    rt_synth_property(synth, key, text);
}

void rt_synth_moment(struct rt_synth *synth, const char *key, uint64_t ns)
{
    set_number(synth, key, ticks_of(synth, ns));
}

void rt_synth_name(struct rt_synth *synth, enum ringtrace_name_space space, uint32_t number,
                   const char *text)
{
    rt_synth_define(synth, RT_DEFINE_NAME, (uint64_t)space << 32 | number,
                    (struct rt_bytes){text, strlen(text)}, (struct rt_bytes){0});
}

void rt_synth_comm(struct rt_synth *synth, uint32_t number, struct rt_comm_definition comm,
                   const struct rt_rank_range *ranges)
{
    size_t size = (comm.local_ranges + comm.remote_ranges) * sizeof *ranges;
    rt_synth_define(synth, RT_DEFINE_COMM, number, (struct rt_bytes){&comm, sizeof comm},
                    (struct rt_bytes){ranges, size});
}

static void define_process(struct rt_synth *synth)
{
    const struct rt_synth_options *options = &synth->options;
    rt_synth_property(synth, RT_KEY_RUN, options->run);
    rt_synth_property(synth, RT_KEY_HOST, options->host);
    set_number(synth, RT_KEY_PID, options->pid);
    rt_synth_property(synth, RT_KEY_COMMAND, "./synth");
    set_number(synth, RT_KEY_CLOCK, options->ticks_per_ns ? RT_CLOCK_COUNTER : RT_CLOCK_MONOTONIC);
    rt_synth_moment(synth, RT_KEY_START_TICKS, options->start_ns);
    set_number(synth, RT_KEY_START_MONOTONIC, options->start_ns);
    set_number(synth, RT_KEY_START_REALTIME, options->run_started_unix_ns + options->start_ns);
    rt_synth_property(synth, RT_KEY_SETTING "level", options->level);
    if (!options->size)
        return;
    rt_synth_property(synth, RT_KEY_MPI, "Synthetic MPI");
    set_number(synth, RT_KEY_RANK, options->rank);
    set_number(synth, RT_KEY_SIZE, options->size);
    rt_synth_comm(synth, 1, (struct rt_comm_definition){WORLD_ID, 0, options->rank, 1, 0},
                  &(struct rt_rank_range){0, 1, options->size});
    rt_synth_comm(synth, 2, (struct rt_comm_definition){SELF_ID + options->rank, 0, 0, 1, 0},
                  &(struct rt_rank_range){(int32_t)options->rank, 1, 1});
}

static void make_folder(const char *path)
{
    if (mkdir(path, 0777) && errno != EEXIST)
        err(1, "%s", path);
}

static struct rt_synth_options with_defaults(struct rt_synth_options options)
{
    options.run = options.run ? options.run : "synth";
    options.host = options.host ? options.host : "node0";
    options.level = options.level ? options.level : "trace";
    options.pid = options.pid ? options.pid : 1000 + options.rank;
    if (!options.run_started_unix_ns)
        options.run_started_unix_ns = RT_SYNTH_STARTED_UNIX_NS;
    if (!options.block_events)
        options.block_events = RT_BLOCK_MAX_EVENTS;
    return options;
}

static FILE *begin_file(const char *path)
{
    const struct rt_file_header header = rt_file_header_make();
    FILE *file = create(path);
    if (fwrite(&header, sizeof header, 1, file) != 1)
        err(1, "%s", path);
    return file;
}

struct rt_synth *rt_synth_open(const struct rt_synth_options *options)
{
    struct rt_synth *synth = calloc(1, sizeof *synth);
    need(synth != NULL);
    synth->options = with_defaults(*options);
    options = &synth->options;
    synth->now_ns = options->start_ns;
    synth->tracing = strcmp(options->level, "trace") == 0;
    synth->timed = strcmp(options->level, "counts") != 0;
    need((synth->encoder = options->node ? options->node->encoder : rt_encoder_open()) != NULL);

    make_folder(options->trace);
    int folder = snprintf(synth->path, PATH_MAX / 2, "%s/%s", options->trace, options->run);
    make_folder(synth->path);
    folder = folder < PATH_MAX / 2 ? folder : PATH_MAX / 2;
    /* A test of odd names may give a host that is no file name. */
    snprintf(synth->path + folder, PATH_MAX / 2, "/%.*s.%u" RT_TRACE_SUFFIX,
             (int)strcspn(options->host, "/"), options->host, options->pid);
    const char *name = synth->path + strlen(options->trace);
    synth->id = rt_hash(0, name, strlen(name));
    struct rt_synth_node *node = options->node;
    if (node)
        snprintf(synth->path + folder, PATH_MAX / 2, "/%.*s" RT_TRACE_SUFFIX,
                 (int)strcspn(options->host, "/"), options->host);
    synth->file = node && node->file ? node->file : begin_file(synth->path);
    if (node && !node->file)
        *node = (struct rt_synth_node){synth->file, .size = sizeof(struct rt_file_header),
                                       node->encoder};
    define_process(synth);
    return synth;
}

const char *rt_synth_path(const struct rt_synth *synth)
{
    return synth->path;
}

uint64_t rt_synth_id(const struct rt_synth *synth)
{
    return synth->id;
}

static void append_twice(struct rt_synth *synth, struct rt_block_header header,
                         struct rt_bytes section)
{
    for (int copy = 0; copy < 2; copy++)
        need(rt_block_append(header, section, (struct rt_bytes){0}, &synth->blocks));
}

static void flush_definitions(struct rt_synth *synth)
{
    struct rt_block_header header = header_of(synth, RT_BLOCK_DEFINITIONS);
    header.first = synth->definitions_written;
    header.count = (uint32_t)(synth->definitions.size - header.first);
    if (header.count)
        append_twice(synth, header,
                     (struct rt_bytes){synth->definitions.data + header.first, header.count});
    synth->definitions_written = synth->definitions.size;
}

/* Makes an epoch of what the encoder holds. With a slice's two rows of `times`, it is a slice. */
static void append_tally(struct rt_synth *synth, unsigned lane, struct rt_span span,
                         const struct rt_total *times)
{
    size_t count;
    const struct rt_total *exact = rt_encoder_totals(synth->encoder, &count);
    struct rt_total *totals = malloc((count + 2) * sizeof *totals);
    struct rt_span *spans = calloc(lane + 1, sizeof *spans);
    need(totals && spans);
    for (size_t i = 0; i < count; i++) {
        totals[i] = exact[i];
        totals[i].sig.bytes = rt_size_bin_floor(exact[i].sig.bytes);
        if (exact[i].sig.kind != RINGTRACE_COLLECTIVE)
            totals[i].sig.tag = 0;
    }
    for (int i = 0; times && i < 2; i++)
        if (times[i].max_ticks)
            totals[count++] = times[i];
    spans[lane] = span;
    struct rt_tally_header tally = {++synth->epoch, 1, lane + 1, (uint32_t)count};
    need(rt_tally_append(header_of(synth, RT_BLOCK_TALLY), &tally, spans, totals, &synth->blocks));
    free(spans);
    free(totals);
}

static void flush_lane(struct rt_synth *synth, unsigned number)
{
    struct lane *lane = &synth->lanes[number];
    const struct rt_record *records = (const void *)lane->records.data;
    size_t count = lane->records.size / sizeof *records;
    bool tallied = !synth->tracing || synth->fate == RT_SYNTH_TALLIED;
    flush_definitions(synth);
    for (size_t at = 0; at < count;) {
        struct rt_block_header header = header_of(synth, RT_BLOCK_EVENTS);
        header.lane = (uint16_t)number;
        header.first = lane->status.head - count + at;
        rt_encoder_begin(synth->encoder, 0, tallied);
        size_t taken = rt_encoder_add(synth->encoder, records + at, count - at);
        if (tallied)
            append_tally(synth, number, (struct rt_span){header.first, header.first + taken}, NULL);
        else
            need(rt_encoder_finish(synth->encoder, header, &synth->blocks));
        at += taken;
    }
    lane->records.size = 0;
    write_blocks(synth);
}

void rt_synth_flush(struct rt_synth *synth)
{
    flush_definitions(synth);
    for (unsigned lane = 0; lane < synth->lane_count; lane++)
        flush_lane(synth, lane);
}

void rt_synth_slice(struct rt_synth *synth, size_t kept)
{
    struct lane *lane = synth->lanes;
    struct rt_record *records = (void *)lane->records.data;
    size_t count = lane->records.size / sizeof *records;
    struct rt_total times[2];
    for (int column = 0; column < 2; column++)
        times[column] = (struct rt_total){{.kind = RT_ROW_TIMES, .tag = column}, .count = 2};
    for (size_t i = 0; i < count; i++) {
        bool is_call = rt_kind_is_mpi(records[i].sig.kind);
        struct rt_total *row = &times[is_call ? RT_TIMES_OF_CALLS : RT_TIMES_OF_OTHERS];
        if (!row->max_ticks)
            row->min_ticks = is_call ? records[i].start_ticks : records[i].end_ticks;
        row->max_ticks = records[i].end_ticks;
    }
    rt_encoder_begin(synth->encoder, 0, true);
    if (kept >= count || rt_encoder_add(synth->encoder, records, count) != count)
        errx(1, "a slice must sum some records, and fit into a block");
    append_tally(synth, 0, (struct rt_span){lane->status.head - count, lane->status.head}, times);
    memmove(records, records + count - kept, lane->records.size = kept * sizeof *records);
    synth->gap_causes = RT_GAP_MAX_SIZE;
    flush_lane(synth, 0);
}

void rt_synth_set_fate(struct rt_synth *synth, enum rt_synth_fate fate)
{
    rt_synth_flush(synth);
    synth->fate = fate;
    if (fate == RT_SYNTH_TALLIED)
        synth->gap_causes = RT_GAP_MAX_SIZE;
}

static struct lane *lane_at(struct rt_synth *synth, unsigned number)
{
    if (number >= RT_MAX_LANES)
        errx(1, "there is no lane %u", number);
    if (number >= synth->lane_count) {
        struct lane *lanes = realloc(synth->lanes, (number + 1) * sizeof *lanes);
        need(lanes != NULL);
        synth->lanes = lanes;
        while (synth->lane_count <= number)
            lanes[synth->lane_count++] = (struct lane){.status.use = RT_LANE_THREAD};
    }
    return &synth->lanes[number];
}

static void convert_times(const struct rt_synth *synth, struct rt_record *record)
{
    bool of_region =
        record->sig.kind == RINGTRACE_REGION_ENTER || record->sig.kind == RINGTRACE_REGION_VISIT;
    uint64_t rate = synth->timed || of_region ? ticks_of(synth, 1) : 0;
    record->start_ticks *= rate;
    record->end_ticks *= rate;
    if (record->sig.kind == RINGTRACE_POLLS) {
        record->sig.poll_min_ticks *= (uint32_t)rate;
        record->sig.poll_max_ticks *= rate;
        record->sig.poll_ticks *= rate;
    }
}

uint64_t rt_synth_record(struct rt_synth *synth, unsigned lane, struct rt_record record)
{
    struct lane *open = lane_at(synth, lane);
    if (record.end_ticks > synth->now_ns)
        synth->now_ns = record.end_ticks;
    if (synth->fate == RT_SYNTH_DROPPED) {
        open->status.dropped++;
        return 0;
    }
    if (synth->fate == RT_SYNTH_OPEN) {
        convert_times(synth, &record);
        open->status.current = record;
        return 0;
    }
    uint64_t id = rt_event_id(lane, open->status.head++);
    if (record.sig.kind <= RINGTRACE_LAST_MPI_KIND && !(record.sig.flags & RINGTRACE_PART) &&
        !open->status.current.sig.kind)
        open->status.current.sig.call = record.sig.call;
    if (synth->fate == RT_SYNTH_LOST)
        return id;
    convert_times(synth, &record);
    if (record.value)
        record.sig.flags |= RT_HAS_VALUE;
    need(rt_buffer_append(&open->records, &record, sizeof record));
    if (open->records.size / sizeof record >= synth->options.block_events)
        flush_lane(synth, lane);
    return id;
}

void rt_synth_snapshot(struct rt_synth *synth, enum rt_snapshot number, struct rt_bytes value)
{
    struct rt_block_header header = header_of(synth, RT_BLOCK_SNAPSHOT);
    header.lane = (uint16_t)number;
    header.first = 1;
    need(rt_block_append(header, value, (struct rt_bytes){0}, &synth->blocks));
}

static void append_status(struct rt_synth *synth, enum rt_synth_ending ending)
{
    struct rt_status status = {
        .realtime_ns = ending == RT_SYNTH_RUNNING
                           ? (uint64_t)time(NULL) * 1000000000
                           : synth->options.run_started_unix_ns + synth->now_ns,
        .definitions_size = synth->definitions.size,
        .ended = ending == RT_SYNTH_FINISHED || ending == RT_SYNTH_UNFINALIZED,
        .gap_causes = synth->gap_causes,
        .lane_count = synth->lane_count,
    };
    struct rt_buffer section = {0};
    need(rt_buffer_append(&section, &status, sizeof status));
    for (unsigned i = 0; i < synth->lane_count; i++)
        need(rt_buffer_append(&section, &synth->lanes[i].status, sizeof synth->lanes[i].status));
    struct rt_block_header header = header_of(synth, RT_BLOCK_STATUS);
    header.first = 1;
    append_twice(synth, header, (struct rt_bytes){section.data, section.size});
    free(section.data);
}

void rt_synth_close(struct rt_synth *synth, enum rt_synth_ending ending, uint64_t end_ns)
{
    struct rt_synth_node *node = synth->options.node;
    rt_synth_flush(synth);
    if (end_ns > synth->now_ns)
        synth->now_ns = end_ns;
    if (ending == RT_SYNTH_FINISHED && synth->options.size)
        rt_synth_property(synth, RT_KEY_FINALIZED, "1");
    if (ending == RT_SYNTH_RUNNING)
        rt_synth_property(synth, RT_KEY_SETTING "flush_interval", "3600s");
    flush_definitions(synth);
    if (ending == RT_SYNTH_KILLED || ending == RT_SYNTH_RUNNING) {
        close_file(synth);
        memcpy(strrchr(synth->path, '.'), RT_STATE_SUFFIX, sizeof RT_STATE_SUFFIX);
        synth->file = node && node->state ? node->state : create(synth->path);
        if (node)
            node->state = synth->file;
    }
    if (ending != RT_SYNTH_VANISHED)
        append_status(synth, ending);
    close_file(synth);
    if (node && ending <= RT_SYNTH_UNFINALIZED)
        rt_listing_finish(&synth->listing, header_of(synth, 0), 0, &node->closings);

    rt_listing_close(&synth->listing);
    for (unsigned lane = 0; lane < synth->lane_count; lane++)
        free(synth->lanes[lane].records.data);
    free(synth->lanes);
    free(synth->blocks.data);
    free(synth->definitions.data);
    rt_encoder_close(node ? NULL : synth->encoder);
    free(synth);
}
