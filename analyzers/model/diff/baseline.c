#include "model/diff/inputs.h"
#include "model/traffic/traffic.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Version 2 is a list of several launches, each written as a file of version 1. */
#define VERSION 1
#define LIST_VERSION 2
#define REPEATED "it repeats an earlier one"
#define ADVICE "make it again with 'ringtrace baseline'"

/* Times by rank only explain, and unlike traffic they never repeat from rank to rank. */
#define MOST_TIMED_RANKS 64
#define TIMES_BY_RANK \
    (1ULL << RT_METRIC_MPI_TIME | 1ULL << RT_METRIC_OWN_TIME | 1ULL << RT_METRIC_RANK_TIME)

#define MOST_RUNS 1000000
#define MOST_RANKS (1 << 24)
#define MOST_DIGITS 31 /* So that a value times MOST_RUNS fits. */

/* Writing */

/* Facts that differ only in their ranks, so that a stencil takes a few lines. */
struct line {
    struct rt_fact_key pattern;
    struct rt_fact fact; /* The first. */
    int32_t last_rank;
};

static int compare_lines(const void *a, const void *b)
{
    const struct line *left = a, *right = b;
    int order = rt_fact_compare(&left->pattern, &right->pattern);
    return order ? order : RT_COMPARE(left->fact.key.rank, right->fact.key.rank);
}

static bool continues(const struct rt_launch *launch, const struct line *last)
{
    struct rt_range left = rt_launch_range(launch, RT_BASE, &last[0].fact);
    struct rt_range right = rt_launch_range(launch, RT_BASE, &last[1].fact);
    return last[1].fact.key.rank == last[0].last_rank + 1 &&
           rt_fact_compare(&last[0].pattern, &last[1].pattern) == 0 && left.min == right.min &&
           left.mean == right.mean && left.max == right.max;
}

/* JSON readers refuse or round integers past 64 bits. */
static json_t *number_if(bool wanted, rt_sum number)
{
    return !wanted
               ? NULL
               : rt_must(number == (int64_t)number ? json_integer((json_int_t)number)
                                                   : json_string(rt_spell_integer(number).text));
}

static void write_json(const char *before, json_t *value, FILE *stream)
{
    fputs(before, stream);
    json_dumpf(rt_must(value), stream, JSON_ENCODE_ANY);
    json_decref(value);
}

static json_t *line_json(const struct rt_launch *launch, const struct line *line, int32_t last_rank)
{
    const struct rt_fact_key *key = &line->fact.key;
    const struct rt_figures *figures = &line->fact.sides[RT_BASE];
    json_t *values = figures->values ? rt_must(json_array()) : NULL;
    for (size_t i = 0; values && i < figures->runs; i++)
        json_array_append_new(values, number_if(true, figures->values[i]));
    struct rt_range range = rt_launch_range(launch, RT_BASE, &line->fact);
    bool varies = range.min != range.max && (rt_metrics[key->metric].role == RT_ROLE_EXACT ||
                                             key->metric == RT_METRIC_FUNCTION_TIME);
    return json_pack("{ss ss* ss* so* so* so* so* so* so*}", "metric", rt_metrics[key->metric].name,
                     "region", key->region, "name", key->name, "ranks",
                     key->rank < 0 ? NULL : rt_must(json_pack("[ii]", key->rank, last_rank)),
                     key->rank < 0 ? "bin" : "offset",
                     number_if(key->peer >= 0, line->pattern.peer), "values", values, "value",
                     number_if(!values, range.mean), "min", number_if(varies, range.min), "max",
                     number_if(varies, range.max));
}

static void write_launch(const struct rt_launch *launch, FILE *stream)
{
    const struct rt_repeats *repeats = &launch->sides[RT_BASE];
    uint64_t recorded =
        repeats->recorded & ~(repeats->ranks > MOST_TIMED_RANKS ? TIMES_BY_RANK : 0);
    fprintf(stream,
            "{\n\"ringtrace_baseline\": %d,\n\"runs\": %zu,\n\"incomplete_runs\": %zu,\n"
            "\"ranks\": %u,\n",
            VERSION, repeats->runs, repeats->incomplete_runs, repeats->ranks);
    write_json("\"level\": ", json_string(repeats->level), stream);
    json_t *names = json_array();
    for (unsigned i = 0; i < RT_METRIC_COUNT; i++)
        if (recorded >> i & 1)
            json_array_append_new(names, rt_must(json_string(rt_metrics[i].name)));
    write_json(",\n\"recorded\": ", names, stream);

    struct line *lines = NULL;
    size_t count = 0;
    for (struct rt_fact_walk walk = {0}; rt_launch_next(launch, &walk);)
        if (recorded >> walk.fact.key.metric & 1)
            RT_PUSH(lines, count,
                    (struct line){rt_fact_pattern(walk.fact.key), walk.fact,
                                  walk.fact.key.rank + (int32_t)walk.count - 1});
    RT_SORT(lines, count, compare_lines);
    fputs(",\n\"facts\": [", stream);
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && continues(launch, &lines[last]))
            last++;
        write_json(first ? ",\n" : "\n", line_json(launch, &lines[first], lines[last].last_rank),
                   stream);
    }
    fputs("\n]\n}", stream);
}

void rt_baseline_write(const struct rt_diff *diff, FILE *stream)
{
    size_t count = diff->launch_counts[RT_BASE];
    if (count > 1)
        fprintf(stream, "{\n\"ringtrace_baseline\": %d,\n\"launches\": [\n", LIST_VERSION);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ",\n" : "", stream);
        write_launch(&diff->launches[i], stream);
    }
    fputs(count > 1 ? "\n]\n}\n" : "\n", stream);
}

/* Reading */

bool rt_baseline_is_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return false;
    /* Traces are never pipes, and a look at one would use it up. */
    if (S_ISFIFO(status.st_mode))
        return true;
    const char *extension = strrchr(path, '.');
    char start[64] = "";
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    return start[strspn(start, RT_BYTE_ORDER_MARK " \t\r\n")] == '{' ||
           (extension && strcasecmp(extension, ".json") == 0);
}

static int find_metric(const char *name)
{
    for (int i = 0; name && i < RT_METRIC_COUNT; i++)
        if (strcmp(rt_metrics[i].name, name) == 0)
            return i;
    return -1;
}

static bool read_number(const json_t *value, rt_sum *number)
{
    const char *digits = json_string_value(value);
    *number = json_integer_value(value);
    if (!digits)
        return json_is_integer(value);
    size_t length = strspn(digits, "0123456789");
    for (size_t i = 0; i < length && i < MOST_DIGITS; i++)
        *number = *number * 10 + (digits[i] - '0');
    return length && length <= MOST_DIGITS && !digits[length];
}

/* These return what is wrong, or NULL. */

static const char *read_figures(const json_t *fact, int metric, size_t runs,
                                struct rt_figures *figures)
{
    if (figures->runs)
        return REPEATED;
    if (rt_metrics[metric].role == RT_ROLE_TESTED) {
        const json_t *values = json_object_get(fact, "values");
        for (size_t i = 0; i < json_array_size(values); i++) {
            const json_t *value = json_array_get(values, i);
            if (!json_is_integer(value) || json_integer_value(value) < 0)
                return "its values must be whole numbers";
            rt_figures_add(figures, json_integer_value(value), true);
        }
        return figures->runs && figures->runs <= runs ? NULL : "it needs a value for each run";
    }
    const json_t *value = json_object_get(fact, "value");
    const json_t *min = json_object_get(fact, "min"), *max = json_object_get(fact, "max");
    rt_sum mean;
    if (!read_number(value, &mean) || !read_number(min ? min : value, &figures->min) ||
        !read_number(max ? max : value, &figures->max) || figures->min > mean ||
        figures->max < mean || (figures->min < 0 && rt_metrics[metric].role == RT_ROLE_EXACT))
        return "its value must be a whole number, from its min to its max";
    figures->runs = runs;
    figures->sum = mean * (rt_sum)runs;
    return NULL;
}

static const char *read_stripe(const json_t *fact, struct rt_launch *launch, enum rt_side side,
                               struct rt_fact_key first, uint32_t count)
{
    struct rt_figures read = {0};
    const char *problem = read_figures(fact, (int)first.metric, launch->sides[side].runs, &read);
    const struct rt_fact_key pattern = rt_fact_pattern(first);
    const struct rt_stripe stripe = {first.rank, count, read.runs, read.min, read.max, read.sum};
    return rt_stripes_insert(rt_launch_stripes(launch, side, &pattern), stripe) ? problem
                                                                                : REPEATED;
}

static const char *read_fact(json_t *fact, struct rt_diff *diff, struct rt_launch *launch,
                             enum rt_side side, json_error_t *error)
{
    const char *word, *region = NULL, *name = NULL;
    json_int_t first = RINGTRACE_NONE, last = RINGTRACE_NONE, offset = 0, bin = RINGTRACE_NONE;
    json_t *later;
    if (json_unpack_ex(fact, error, JSON_STRICT, "{ss s?s s?s s?[II] s?I s?I s?o s?o s?o s?o}",
                       "metric", &word, "region", &region, "name", &name, "ranks", &first, &last,
                       "offset", &offset, "bin", &bin, "values", &later, "value", &later, "min",
                       &later, "max", &later))
        return error->text;
    const struct rt_repeats *repeats = &launch->sides[side];
    bool has_ranks = json_object_get(fact, "ranks"), is_cell = json_object_get(fact, "offset");
    int metric = find_metric(word);
    if (metric < 0)
        return "its metric is unknown";
    if (has_ranks && (first < 0 || last < first || last >= repeats->ranks))
        return "its ranks must be the first and last of a range within the run";
    if (is_cell && (!has_ranks || offset < -first || offset >= repeats->ranks - last))
        return "its offset must lead to ranks within the run";
    if (json_object_get(fact, "bin") &&
        (has_ranks || bin < 0 || bin >= RT_SIZE_BINS || !strstr(word, "_sizes")))
        return "its bin must be one of sizes, from 0 to 64";

    struct rt_fact_key key = {rt_diff_keep(diff, region), rt_diff_keep(diff, name),
                              .metric = (uint64_t)metric};
    const char *problem = NULL;
    for (key.rank = (int32_t)first; !problem && key.rank <= last; key.rank++) {
        key.peer = (int32_t)(is_cell ? key.rank + offset : bin);
        if (rt_fact_has_pattern(&key))
            return read_stripe(fact, launch, side, key, (uint32_t)(last - first + 1));
        problem = read_figures(fact, metric, repeats->runs, rt_launch_figures(launch, side, &key));
    }
    return problem;
}

static const char *read_heading(json_t *root, struct rt_diff *diff, struct rt_repeats *repeats,
                                json_t **facts, json_error_t *error)
{
    json_int_t version, runs, incomplete, ranks;
    const char *level;
    json_t *recorded;
    if (json_unpack_ex(root, error, JSON_STRICT, "{sI sI sI sI ss so so}", "ringtrace_baseline",
                       &version, "runs", &runs, "incomplete_runs", &incomplete, "ranks", &ranks,
                       "level", &level, "recorded", &recorded, "facts", facts))
        return error->text;
    if (version != VERSION || runs < 1 || runs > MOST_RUNS || incomplete < 0 || incomplete > runs ||
        ranks < 1 || ranks > MOST_RANKS)
        return "its version, or its number of runs or ranks, is impossible";
    if (!json_is_array(recorded) || !json_is_array(*facts))
        return "\"recorded\" and \"facts\" must be lists";
    *repeats = (struct rt_repeats){(size_t)runs, (size_t)incomplete, (uint32_t)ranks,
                                   .level = rt_diff_keep(diff, level)};
    for (size_t i = 0; i < json_array_size(recorded); i++) {
        int metric = find_metric(json_string_value(json_array_get(recorded, i)));
        if (metric < 0)
            return "\"recorded\" holds an unknown metric";
        repeats->recorded |= 1ULL << metric;
    }
    return NULL;
}

static bool read_launch(const char *path, json_t *root, struct rt_diff *diff, enum rt_side side)
{
    struct rt_launch *launch = rt_diff_launch(diff, side, diff->launch_counts[side]);
    json_t *facts = NULL;
    json_error_t error;
    const char *problem = read_heading(root, diff, &launch->sides[side], &facts, &error);
    if (problem)
        return rt_trace_fail(&diff->query, "%s is damaged (%s): " ADVICE, path, problem);
    for (size_t i = 0; i < json_array_size(facts); i++)
        if ((problem = read_fact(json_array_get(facts, i), diff, launch, side, &error)))
            return rt_trace_fail(&diff->query, "%s: fact %zu is damaged (%s): " ADVICE, path, i + 1,
                                 problem);
    return !launch->sides[side].incomplete_runs || diff->allow_incomplete ||
           rt_trace_fail(
               &diff->query,
               "%s was made from incomplete runs: make it again, or add --allow-incomplete", path);
}

bool rt_baseline_read(const char *path, struct rt_diff *diff, enum rt_side side)
{
    RT_SCOPE;
    struct rt_document document;
    bool read = rt_document_open(diff, path, ADVICE, &document);
    const json_t *version = json_object_get(document.root, "ringtrace_baseline");
    if (read && (!version || json_integer_value(version) > LIST_VERSION))
        read = rt_trace_fail(&diff->query, "%s is %s, or " ADVICE, path,
                             version ? "a baseline from a later release: upgrade ringtrace"
                                     : "no baseline: name a trace");
    const json_t *list = json_object_get(document.root, "launches");
    size_t count = json_integer_value(version) == LIST_VERSION ? json_array_size(list) : 0;
    read = read && (count || read_launch(path, document.root, diff, side));
    for (size_t i = 0; read && i < count; i++)
        read = read_launch(path, json_array_get(list, i), diff, side);
    return read;
}
