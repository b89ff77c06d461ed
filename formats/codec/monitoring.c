#include "formats/monitoring.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* Each of these skips blanks, then moves past what it finds. */

static bool take_word(char **at, const char *word)
{
    *at += strspn(*at, BLANKS);
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static bool take_number(char **at, uint64_t *number)
{
    *at += strspn(*at, BLANKS);
    if (**at < '0' || **at > '9')
        return false;
    errno = 0;
    *number = strtoull(*at, at, 10);
    return errno == 0 && (!**at || strchr(BLANKS ",", **at));
}

static bool take_rank(char **at, int32_t *rank)
{
    uint64_t number;
    if (!take_number(at, &number) || number >= RT_PROF_MAX_RANKS)
        return false;
    *rank = (int32_t)number;
    return true;
}

/* Open MPI writes one bin more than 64-bit sizes can fill. */
static bool take_bins(char **at, struct rt_prof_line *line)
{
    for (unsigned bin = 0; bin < RT_PROF_BINS; bin++)
        if (!take_number(at, &line->bins[bin]) || !take_word(at, ","))
            return false;
    line->has_bins = true;
    return take_word(at, "0");
}

static bool at_end(const char *at)
{
    return !at[strspn(at, BLANKS)];
}

static bool take_sum(char *at, struct rt_prof_line *line)
{
    struct ringtrace_sum *sum = &line->sum;
    return take_rank(&at, &line->rank) &&
           (sum->kind >= RINGTRACE_SUM_ONE_TO_ALL || take_rank(&at, &sum->peer)) &&
           take_number(&at, &sum->bytes) && take_word(&at, "bytes") &&
           take_number(&at, &sum->messages) && take_word(&at, "msgs") && take_word(&at, "sent") &&
           (sum->kind > RINGTRACE_SUM_INTERNAL || at_end(at) || take_bins(&at, line)) && at_end(at);
}

static enum rt_prof_line_type take_comm(char *at, struct rt_prof_line *line)
{
    char *label = NULL;
    for (char *found = at; (found = strstr(found, "procs:")); found++)
        label = found;
    if (!label)
        return RT_PROF_OTHER;
    line->members = label + strlen("procs:");
    while (label > at && strchr(BLANKS, label[-1]))
        label--;
    *label = '\0';
    line->name = at + strspn(at, BLANKS);
    return RT_PROF_COMM;
}

enum rt_prof_line_type rt_prof_parse(char *text, struct rt_prof_line *line)
{
    static const char *const tags[] = {
        [RINGTRACE_SUM_P2P] = "E",          [RINGTRACE_SUM_INTERNAL] = "I",
        [RINGTRACE_SUM_COLLECTIVE] = "C",   [RINGTRACE_SUM_RMA_OUT] = "S",
        [RINGTRACE_SUM_RMA_IN] = "R",       [RINGTRACE_SUM_ONE_TO_ALL] = "O2A",
        [RINGTRACE_SUM_ALL_TO_ONE] = "A2O", [RINGTRACE_SUM_ALL_TO_ALL] = "A2A",
    };
    line->has_bins = false;
    take_word(&text, "\xef\xbb\xbf"); /* A byte order mark. */
    text += strspn(text, BLANKS);
    size_t length = strcspn(text, BLANKS);
    char *rest = text + length;
    if (length == 1 && *text == 'D')
        return take_comm(rest, line);
    for (size_t kind = 0; kind < sizeof tags / sizeof *tags; kind++) {
        if (!tags[kind] || strlen(tags[kind]) != length || strncmp(text, tags[kind], length) != 0)
            continue;
        line->sum = (struct ringtrace_sum){.kind = (uint8_t)kind};
        if (take_sum(rest, line))
            return RT_PROF_SUM;
        /* A program's own line may start with one of these letters too. */
        bool tabbed = *rest == '\t' && !rest[strspn(rest, BLANKS "0123456789")];
        bool worded = strstr(rest, " bytes") || strstr(rest, " msgs sent");
        return tabbed || worded ? RT_PROF_MALFORMED : RT_PROF_OTHER;
    }
    /* A sum whose start is damaged, or that follows other text on its line. */
    return strstr(text, " bytes\t") && strstr(text, " msgs sent") ? RT_PROF_MALFORMED
                                                                  : RT_PROF_OTHER;
}

bool rt_sizes_append(const struct ringtrace_sum *whole, const uint64_t bins[RT_PROF_BINS],
                     struct rt_buffer *out)
{
    __extension__ unsigned __int128 messages = bins[0];
    __extension__ unsigned __int128 least = 0;
    unsigned wide_bins = 0;
    for (unsigned bin = 1; bin < RT_PROF_BINS; bin++) {
        messages += bins[bin];
        least += (__typeof__(least))bins[bin] << (bin - 1);
        wide_bins += bin > 1 && bins[bin];
    }
    if (messages != whole->messages || whole->bytes < least ||
        whole->bytes > 2 * least - (messages - bins[0]))
        return false;
    for (unsigned bin = 0; bin < RT_PROF_BINS; bin++) {
        struct ringtrace_sum sizes = {.kind = RINGTRACE_SUM_SIZES,
                                      .sized = whole->sized,
                                      .size_bin = (uint8_t)bin,
                                      .peer = whole->peer,
                                      .messages = bins[bin],
                                      .bytes = RINGTRACE_UNKNOWN_BYTES};
        if (bin <= 1 || whole->bytes == least)
            sizes.bytes = bin ? bins[bin] << (bin - 1) : 0;
        else if (wide_bins == 1)
            sizes.bytes = whole->bytes - bins[1];
        if (bins[bin] && !rt_buffer_append(out, &sizes, sizeof sizes))
            return false;
    }
    return true;
}
