/* Builds a trace from a script on standard input: `synth TRACE`. Each line is a command and its
 * fields, which single spaces part; in a text, %XX stands for a byte. __init__.py writes these:
 *
 *   node (the processes that follow share their files)
 *   process RUN HOST LEVEL RANK SIZE PID START RUN_STARTED_UNIX BLOCK_EVENTS
 *   property KEY VALUE
 *   name SPACE NUMBER TEXT
 *   comm NUMBER ID OWN_RANK LOCAL_RANGES REMOTE_RANGES (FIRST STRIDE COUNT)...
 *   fate FATE
 *   slice KEPT
 *   event LANE KIND FLAGS CALL REGION SITE SCOPE PHASE COMM PEER TAG BYTES START END VALUE
 *   sample FRAMES LANE KIND ... (as for an event, whose COMM becomes that stack)
 *   thread NUMBER NAME OF_MPI
 *   energy COUNT (LABEL TIME MILLIJOULES)...
 *   end ENDING TIME */
#include "formats/samples.h"
#include "synth/synth.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *rest; /* Of the line. */
static size_t line_number;
static struct rt_synth_node *node;
static struct rt_synth_stacks stacks; /* Of the process. */

static char *text(void)
{
    char *field = strsep(&rest, " \n");
    if (!field)
        errx(1, "line %zu: too few fields", line_number);
    char *out = field;
    for (const char *at = field; *at; at++) {
        bool escaped = at[0] == '%' && at[1] && at[2];
        *out++ = (char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += escaped ? 2 : 0;
    }
    *out = '\0';
    return field;
}

/* A negative one wraps, and so survives a cast to a signed type. */
static uint64_t number(void)
{
    const char *field = text();
    char *end;
    uint64_t value = strtoull(field, &end, 10);
    if (*end || !*field)
        errx(1, "line %zu: \"%s\" is no number", line_number, field);
    return value;
}

static uint16_t call(void)
{
    if (!rest || strncmp(rest, "MPI_", 4) != 0)
        return (uint16_t)number();
    return rt_synth_call(text());
}

static void read_comm(struct rt_synth *synth)
{
    uint32_t local_number = (uint32_t)number();
    struct rt_comm_definition comm = {.id = number()};
    comm.own_rank = (uint32_t)number();
    comm.local_ranges = (uint32_t)number();
    comm.remote_ranges = (uint32_t)number();
    size_t count = (size_t)comm.local_ranges + comm.remote_ranges;
    struct rt_rank_range *ranges = calloc(count + 1, sizeof *ranges);
    if (!ranges)
        err(1, "line %zu", line_number);
    for (size_t i = 0; i < count; i++) {
        ranges[i].first = (int32_t)number();
        ranges[i].stride = (int32_t)number();
        ranges[i].count = (uint32_t)number();
    }
    rt_synth_comm(synth, local_number, comm, ranges);
    free(ranges);
}

static void read_event(struct rt_synth *synth, uint32_t stack)
{
    unsigned lane = (unsigned)number();
    struct rt_record record = {.sig.kind = (uint8_t)number()};
    record.sig.flags = (uint8_t)number();
    record.sig.call = call();
    record.sig.region = (int32_t)number();
    record.sig.site = number();
    record.sig.scope = (uint16_t)number();
    record.sig.phase = (uint16_t)number();
    record.sig.comm = (uint32_t)number() + stack;
    record.sig.peer = (int32_t)number();
    record.sig.tag = (int32_t)number();
    record.sig.bytes = number();
    record.start_ticks = number();
    record.end_ticks = number();
    record.value = number();
    rt_synth_record(synth, lane, record);
}

static void read_energy(struct rt_synth *synth)
{
    static const char words[] = "package-0\0energy\0joules\0powercap\0";
    const uint32_t flags = RT_SERIES_OF_NODE | RT_SERIES_ENERGY | RT_SERIES_IN_TOTAL;
    rt_synth_define(synth, RT_DEFINE_SERIES, 1, (struct rt_bytes){&flags, sizeof flags},
                    (struct rt_bytes){words, sizeof words});
    size_t count = number();
    struct rt_figure *figures = calloc(count + 1, sizeof *figures);
    if (!figures)
        err(1, "line %zu", line_number);
    for (size_t i = 0; i < count; i++) {
        figures[i] = (struct rt_figure){.key = {(int32_t)number(), 1}, .samples = 1};
        figures[i].time_ns = number();
        figures[i].sum = (double)number() / 1000;
    }
    rt_synth_snapshot(synth, RT_SNAPSHOT_SAMPLES,
                      (struct rt_bytes){figures, count * sizeof *figures});
    free(figures);
}

/* Returns false after `end`. */
static bool obey(struct rt_synth *synth, const char *command)
{
    if (strcmp(command, "event") == 0) {
        read_event(synth, 0);
    } else if (strcmp(command, "sample") == 0) {
        read_event(synth, rt_synth_stack(synth, &stacks, text()));
    } else if (strcmp(command, "thread") == 0) {
        uint32_t thread = (uint32_t)number();
        const char *name = text();
        rt_synth_thread(synth, thread, name, number());
    } else if (strcmp(command, "energy") == 0) {
        read_energy(synth);
    } else if (strcmp(command, "comm") == 0) {
        read_comm(synth);
    } else if (strcmp(command, "property") == 0) {
        const char *key = text();
        rt_synth_property(synth, key, text());
    } else if (strcmp(command, "name") == 0) {
        enum ringtrace_name_space space = (enum ringtrace_name_space)number();
        uint32_t named = (uint32_t)number();
        rt_synth_name(synth, space, named, text());
    } else if (strcmp(command, "fate") == 0) {
        rt_synth_set_fate(synth, (enum rt_synth_fate)number());
    } else if (strcmp(command, "slice") == 0) {
        rt_synth_slice(synth, number());
    } else if (strcmp(command, "end") == 0) {
        enum rt_synth_ending ending = (enum rt_synth_ending)number();
        rt_synth_close(synth, ending, number());
        rt_synth_stacks_close(&stacks);
        return false;
    } else {
        errx(1, "line %zu: there is no command \"%s\"", line_number, command);
    }
    return true;
}

static bool next_line(char **line, size_t *capacity)
{
    line_number++;
    bool found = getline(line, capacity, stdin) > 0;
    rest = *line;
    return found;
}

static void build_process(const char *trace)
{
    struct rt_synth_options options = {.trace = trace, .run = text(), .node = node};
    options.host = text();
    options.level = text();
    options.rank = (uint32_t)number();
    options.size = (uint32_t)number();
    options.pid = (uint32_t)number();
    options.start_ns = number();
    options.run_started_unix_ns = number();
    options.block_events = (uint32_t)number();
    struct rt_synth *synth = rt_synth_open(&options);

    char *line = NULL; /* Its own, since the options point into the caller's. */
    size_t capacity = 0;
    do {
        if (!next_line(&line, &capacity))
            errx(1, "the last process has no end");
    } while (obey(synth, text()));
    rest = NULL;
    free(line);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: synth TRACE <SCRIPT");
    char *line = NULL;
    size_t capacity = 0;
    while (next_line(&line, &capacity)) {
        const char *command = text();
        if (strcmp(command, "process") == 0) {
            build_process(argv[1]);
            continue;
        }
        if (strcmp(command, "node") != 0)
            errx(1, "line %zu: expected a process", line_number);
        if (node)
            rt_synth_node_close(node);
        node = rt_synth_node_open();
    }
    if (node)
        rt_synth_node_close(node);
    free(line);
    return 0;
}
