/* Every call that recurs is a candidate, and cuts the sequence into laps. The step is the shortest
 * lap that is no inner loop of another candidate's. */
#include "model/steps/beat.h"

#include "model/steps/median.h"
#include "model/steps/nest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_KEYS 16384    /* Of each detail. */
#define MOST_CANDIDATES 24 /* Likewise. */
#define LONGEST_PERIOD 64  /* In calls of one kind, where only their timing shows it. */
#define LAPS_FOR_PERIOD 1024
#define LAPS_FOR_MEDIANS 512
#define NOISE_NS 1000   /* Added to times that are compared. */
#define LEAST_SHARE 0.1 /* Of the time, in the steps without rare work. */
#define LEAST_SHARE_OF_RUN 0.02
#define SLANT 1.4 /* By this factor, a busy machine may change a ratio of times. */
#define CONTEXT_BITS 14
#define SET_BITS 64
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* A call of the sample. */
struct call {
    const struct rt_turn *turn;
    int64_t computed_ns; /* The time outside MPI, up to its start. */
    uint64_t bit;        /* Stands for its plain symbol in sets. Rare ones share. */
};

struct candidate {
    struct rt_beat beat;
    uint32_t *places; /* Among the calls. */
    size_t count;
    int64_t cover_ns;  /* How much of the run its laps fill. */
    bool collective;   /* It, or another call of the same loop. */
    uint64_t *sets;    /* Of each lap, once it is looked into. */
    uint64_t usual;    /* The commonest of those. */
    bool recurs;       /* More than one lap has that. */
    uint64_t heaviest; /* The call that ends the longest computation of a usual lap. */
};

struct sample {
    const struct rt_sequence *sequence;
    struct call *calls;
    size_t count;
    uint32_t *counts;     /* By plain symbol. */
    uint64_t collectives; /* These two are sets. */
    uint64_t reductions;
    struct candidate *candidates;
    size_t candidate_count;
    double slant; /* Ratios of times are multiplied by it. */
};

struct tally {
    struct rt_beat_key key;
    uint32_t count;
    uint32_t first;
    uint32_t last;
    uint32_t number; /* Its place in the table before sorting. */
    int64_t longest_ns[2];
};

static int64_t start_of(const struct sample *sample, uint32_t place)
{
    return sample->calls[place].turn->start_ns;
}

/* How far the run has come at a call. Time in MPI is left out, since on a busy machine a loop of
 * broadcasts in set-up can wait for longer than all steps take. */
static int64_t progress_at(const struct sample *sample, uint32_t place)
{
    return sample->calls[place].computed_ns + (int64_t)place * NOISE_NS;
}

/* Closes the sample. Gives its commonest value, and how often that comes. */
static int64_t mode_of(struct rt_reservoir *sample, size_t *times)
{
    int64_t mode = 0;
    *times = 0;
    RT_SORT(sample->values, sample->count, rt_compare_values);
    for (size_t first = 0, end = 0; first < sample->count; first = end) {
        while (end < sample->count && sample->values[end] == sample->values[first])
            end++;
        if (end - first > *times) {
            mode = sample->values[first];
            *times = end - first;
        }
    }
    rt_reservoir_close(sample);
    return mode;
}

/* Closes the sample, and gives the time that an eighth are under. A busy machine only ever adds to
 * times, but may do so in most laps. */
static double undisturbed(struct rt_reservoir *times)
{
    RT_SORT(times->values, times->count, rt_compare_values);
    int64_t ns = times->count ? times->values[(times->count - 1) / 8] : 0;
    rt_reservoir_close(times);
    return (double)ns;
}

/* Taking the sample */

static int compare_frequencies(const void *a, const void *b)
{
    const struct rt_symbol *const *left = a, *const *right = b;
    int order = RT_COMPARE((*right)->count, (*left)->count);
    return order ? order : RT_COMPARE(*left, *right);
}

/* By symbol, to be freed. */
static uint64_t *assign_bits(struct sample *sample)
{
    const struct rt_sequence *sequence = sample->sequence;
    const struct rt_symbol **plain = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sequence->symbols.count; i++)
        if (rt_sequence_symbol(sequence, i)->key.is_plain)
            RT_APPEND(plain, count, rt_sequence_symbol(sequence, i));
    if (count)
        qsort((void *)plain, count, sizeof *plain, compare_frequencies);
    uint64_t *bits = rt_allocate(sequence->symbols.count, sizeof *bits);
    for (size_t i = 0; i < count; i++) {
        uint64_t bit = bits[plain[i]->plain] = UINT64_C(1) << (i < 64 ? i : 60 + i % 4);
        sample->collectives |= plain[i]->collective && i < 64 ? bit : 0;
        sample->reductions |= plain[i]->reduces && i < 64 ? bit : 0;
    }
    free((void *)plain);
    return bits;
}

static void take_sample(struct sample *sample, struct rt_sequence *sequence)
{
    if (!sequence->whole) {
        /* A third of the way from the first call to the last, unless few come after that. */
        int64_t first_ns = INT64_MAX, last_ns = INT64_MIN;
        for (size_t i = 0; i < sequence->symbols.count; i++) {
            first_ns = RT_SMALLER(first_ns, rt_sequence_symbol(sequence, i)->first_ns);
            last_ns = RT_LARGER(last_ns, rt_sequence_symbol(sequence, i)->last_ns);
        }
        rt_sequence_seek(sequence, first_ns + (last_ns - first_ns) / 3);
        rt_sequence_load(sequence, RT_SEQUENCE_ROOM);
    }
    uint64_t *bits = assign_bits(sample);
    sample->calls = rt_allocate(sequence->count, sizeof *sample->calls);
    sample->counts = rt_allocate(sequence->symbols.count, sizeof *sample->counts);
    int64_t mpi_ns = 0;
    RT_EACH_IN (const struct rt_turn, turn, sequence->turns, sequence->count) {
        if (turn->symbol != RT_NO_SYMBOL) {
            sample->calls[sample->count++] =
                (struct call){turn, turn->start_ns - mpi_ns, bits[turn->plain]};
            sample->counts[turn->plain]++;
        }
        /* Damaged times can claim that calls overlap. */
        mpi_ns = RT_SMALLER(mpi_ns, turn->start_ns) + turn->busy_ns;
    }
    free(bits);
}

/* In a loop, the last few calls foretell the next: eight if those have come before, and else two.
 */
static bool is_predictable(const struct sample *sample)
{
    struct slot {
        uint64_t context;
        uint32_t next; /* A symbol, plus 1. */
    } *slots = rt_allocate(1 << CONTEXT_BITS, sizeof *slots);
    size_t asked = 0, right = 0;
    uint64_t recent = 0; /* A byte for each. */
    for (size_t i = 0; i < sample->count; i++) {
        uint32_t symbol = sample->calls[i].turn->plain + 1, guess = 0;
        const uint64_t contexts[] = {recent & UINT16_MAX, recent};
        for (size_t k = 0; k < RT_LENGTH(contexts); k++) {
            struct slot *slot = &slots[(contexts[k] * GOLDEN_RATIO) >> (64 - CONTEXT_BITS)];
            guess = slot->context == contexts[k] ? slot->next : guess;
            *slot = (struct slot){contexts[k], symbol};
        }
        asked += guess != 0;
        right += guess == symbol;
        recent = recent << 8 | (1 + symbol % 251);
    }
    free(slots);
    return 5 * right >= 3 * asked;
}

/* Listing the candidates */

static int64_t cover_of(const struct sample *sample, const struct tally *tally)
{
    /* The longest laps count as usual ones, so a call that comes only in set-up and at the end
     * covers little. */
    bool many = tally->count > 3 * RT_FEWEST_STEPS;
    int64_t rest_ns = progress_at(sample, tally->last) - progress_at(sample, tally->first) -
                      tally->longest_ns[0] - (many ? tally->longest_ns[1] : 0);
    return rest_ns + rest_ns / (tally->count - 2 - many) * (2 + many);
}

static int compare_tallies(const void *a, const void *b)
{
    const struct tally *left = a, *right = b;
    int order = RT_COMPARE(right->count, left->count);
    return order ? order : RT_COMPARE(left->first, right->first);
}

/* Gives the most frequent first, and notes each call's `number`. */
static struct rt_table tally_calls(const struct sample *sample, enum rt_detail detail,
                                   uint32_t *numbers)
{
    struct rt_table tallies = RT_TABLE_OF(struct tally);
    /* By symbol: its last tally, which saves most searches. */
    uint32_t *recent = rt_allocate(sample->sequence->symbols.count, sizeof *recent);
    for (uint32_t i = 0; i < sample->count; i++) {
        const struct rt_beat_key key = rt_beat_key_of(
            detail, sample->calls[i].turn, i ? sample->calls[i - 1].turn->plain : RT_NO_SYMBOL);
        struct tally *tally = i ? rt_table_at(&tallies, recent[key.symbol]) : NULL;
        if (!tally || memcmp(&tally->key, &key, sizeof key) != 0)
            tally = tallies.count < MOST_KEYS ? rt_table_get(&tallies, &key)
                                              : rt_table_find(&tallies, &key);
        numbers[i] = UINT32_MAX;
        if (!tally)
            continue;
        if (!tally->count++)
            *tally = (struct tally){key, 1, i, i, (uint32_t)tallies.count - 1, {0}};
        int64_t lap_ns = progress_at(sample, i) - progress_at(sample, tally->last);
        int64_t *longest_ns = tally->longest_ns;
        longest_ns[1] = RT_LARGER(longest_ns[1], RT_SMALLER(longest_ns[0], lap_ns));
        longest_ns[0] = RT_LARGER(longest_ns[0], lap_ns);
        tally->last = i;
        numbers[i] = recent[key.symbol] = tally->number;
    }
    free(recent);
    rt_table_sort(&tallies, compare_tallies);
    return tallies;
}

static struct candidate *find_twin(const struct sample *sample, const struct tally *tally)
{
    for (size_t i = 0; i < sample->candidate_count; i++) {
        struct candidate *other = &sample->candidates[i];
        if (other->count == tally->count && tally->first < other->places[1] &&
            tally->last > other->places[other->count - 2])
            return other;
    }
    return NULL;
}

static void add_candidates(struct sample *sample, enum rt_detail detail, int64_t *most_cover_ns)
{
    uint32_t *numbers = rt_allocate(sample->count, sizeof *numbers);
    struct rt_table tallies = tally_calls(sample, detail, numbers);
    const struct tally *end = (struct tally *)tallies.entries + tallies.count;
    for (const struct tally *tally = tallies.entries; tally < end; tally++)
        if (tally->count >= RT_FEWEST_STEPS)
            *most_cover_ns = RT_LARGER(*most_cover_ns, cover_of(sample, tally));
    size_t room = sample->candidate_count + MOST_CANDIDATES;
    for (const struct tally *tally = tallies.entries; tally < end; tally++) {
        if (tally->count < RT_FEWEST_STEPS || cover_of(sample, tally) < *most_cover_ns / 8)
            continue;
        /* A predecessor is of use where it leads into a loop, and not where it is the usual one. */
        if (detail == RT_BY_PREDECESSOR && 2 * tally->count > sample->counts[tally->key.symbol])
            continue;
        struct candidate *candidate = find_twin(sample, tally);
        if (!candidate && sample->candidate_count < room) {
            struct candidate new = {{tally->key, 1},
                                    rt_allocate(tally->count, sizeof *new.places),
                                    .cover_ns = cover_of(sample, tally)};
            for (uint32_t i = tally->first; i <= tally->last; i++)
                if (numbers[i] == tally->number)
                    new.places[new.count++] = i;
            RT_APPEND(sample->candidates, sample->candidate_count, new);
            candidate = &sample->candidates[sample->candidate_count - 1];
        }
        if (candidate)
            candidate->collective |=
                rt_sequence_symbol(sample->sequence, tally->key.symbol)->collective;
    }
    rt_table_close(&tallies);
    free(numbers);
}

static int64_t computed_in(const struct sample *sample, const struct candidate *candidate,
                           size_t lap)
{
    const uint32_t *places = &candidate->places[lap];
    return NOISE_NS +
           RT_LARGER(sample->calls[places[1]].computed_ns - sample->calls[places[0]].computed_ns,
                     0);
}

/* How much laps this far apart differ, in all. No single hiccup weighs much. */
static double unlikeness(const float *logarithms, size_t count, size_t lag)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        float difference = fabsf(logarithms[i] - logarithms[i + lag]);
        sum += RT_SMALLER(difference, 2);
    }
    return sum;
}

/* Noise can feign a period, or hide one and leave a multiple of it showing. */
static size_t shorten(const double *of_phase_ns, size_t period, double slack_ns)
{
    for (size_t part = 1; part < period; part++) {
        size_t phase = part;
        while (phase < period && fabs(of_phase_ns[phase] - of_phase_ns[phase % part]) <= slack_ns)
            phase++;
        if (phase == period && period % part == 0)
            return part;
    }
    return period;
}

/* A call that a step makes several times has laps that are short and long by turns. Then each n-th
 * such call is a candidate too. */
static void add_period(struct sample *sample, struct candidate candidate)
{
    int64_t times_ns[LAPS_FOR_PERIOD];
    size_t laps = RT_SMALLER(candidate.count - 1, LAPS_FOR_PERIOD);
    size_t skipped = (candidate.count - 1 - laps) / 2;
    float logarithms[LAPS_FOR_PERIOD] = {0};
    for (size_t i = 0; i < laps; i++) {
        times_ns[i] = computed_in(sample, &candidate, skipped + i);
        logarithms[i] = logf((float)times_ns[i]);
    }
    size_t period = 2, longest = RT_SMALLER((laps + 1) / RT_FEWEST_STEPS,
                                            LONGEST_PERIOD / candidate.beat.per_step);
    size_t compared = laps - longest;
    double adjacent = unlikeness(logarithms, compared, 1);
    while (period <= longest && (2 * adjacent * (double)period < (double)compared ||
                                 unlikeness(logarithms, compared, period) > 0.65 * adjacent))
        period++;
    if (period > longest)
        return;
    double of_phase_ns[LONGEST_PERIOD] = {0};
    size_t heaviest = 0;
    for (size_t first = 0; first < period; first++) {
        struct rt_reservoir times = {.room = LAPS_FOR_PERIOD};
        for (size_t i = first; i < laps; i += period)
            rt_reservoir_add(&times, times_ns[i]);
        of_phase_ns[first] = undisturbed(&times);
        heaviest = of_phase_ns[first] > of_phase_ns[heaviest] ? first : heaviest;
    }
    period = shorten(of_phase_ns, period, of_phase_ns[heaviest] / 5);
    if (period == 1)
        return;
    size_t phase = (skipped + heaviest + 1) % period;
    struct candidate new = candidate;
    new.beat.per_step *= (uint32_t)period;
    new.places = rt_allocate(candidate.count / period + 1, sizeof *new.places);
    new.count = 0;
    for (size_t i = phase; i < candidate.count; i += period)
        new.places[new.count++] = candidate.places[i];
    RT_APPEND(sample->candidates, sample->candidate_count, new);
}

/* Comparing two candidates */

/* The bit of the call that ends the longest computation of the usual laps. */
static uint64_t find_heaviest(const struct sample *sample, const struct candidate *candidate)
{
    struct rt_reservoir gaps[SET_BITS];
    for (int bit = 0; bit < SET_BITS; bit++)
        gaps[bit] = (struct rt_reservoir){.room = LAPS_FOR_MEDIANS};
    for (size_t lap = 0; lap + 1 < candidate->count && gaps->count < gaps->room; lap++) {
        if (candidate->sets[lap] != candidate->usual)
            continue;
        int64_t longest_ns[SET_BITS] = {0};
        for (uint32_t i = candidate->places[lap]; i < candidate->places[lap + 1]; i++) {
            const struct call *call = &sample->calls[i + 1];
            int64_t *ns = &longest_ns[__builtin_ctzll(call->bit)];
            *ns = RT_LARGER(*ns, call->computed_ns - call[-1].computed_ns);
        }
        for (int bit = 0; bit < SET_BITS; bit++)
            rt_reservoir_add(&gaps[bit], longest_ns[bit]);
    }
    uint64_t heaviest = candidate->usual;
    double most_ns = 0;
    for (int bit = 0; bit < SET_BITS; bit++) {
        double ns = undisturbed(&gaps[bit]);
        heaviest = ns > most_ns ? UINT64_C(1) << bit : heaviest;
        most_ns = fmax(most_ns, ns);
    }
    return heaviest;
}

static void look_into(const struct sample *sample, struct candidate *candidate)
{
    if (candidate->sets)
        return;
    const uint32_t *places = candidate->places;
    struct rt_reservoir sets = {.room = LAPS_FOR_MEDIANS};
    candidate->sets = rt_allocate(candidate->count, sizeof *candidate->sets);
    for (size_t lap = 0; lap + 1 < candidate->count; lap++) {
        for (uint32_t i = places[lap]; i < places[lap + 1]; i++)
            candidate->sets[lap] |= sample->calls[i].bit;
        rt_reservoir_add(&sets, (int64_t)candidate->sets[lap]);
    }
    size_t times;
    candidate->usual = (uint64_t)mode_of(&sets, &times);
    candidate->recurs = times > 1;
    candidate->heaviest = find_heaviest(sample, candidate);
}

/* The laps of one candidate that hold another, or those that do not. */
struct group {
    size_t laps;
    struct rt_reservoir computed;
    struct rt_reservoir elapsed;
    struct rt_reservoir sets;
};

struct relation {
    size_t with; /* Laps. */
    size_t without;
    size_t before; /* Of the latter, those before the first of the former, and after the last. */
    size_t after;
    uint64_t set_with; /* The commonest. */
    uint64_t set_without;
    double computed; /* A typical lap without it, over one with it. */
    double elapsed;
    int64_t distance; /* The commonest from one lap with it to the next. */
    bool regular;     /* Nearly all are that far apart. */
    bool replaces;    /* Many laps with it lack some of the messages of those without. */
    bool round;       /* Most are a multiple of 5 apart, as when a user asks for output. */
};

static struct relation relate(const struct sample *sample, const struct candidate *fine,
                              const struct candidate *coarse)
{
    struct rt_reservoir distances = {.room = LAPS_FOR_MEDIANS};
    const struct group empty = {0, distances, distances, distances};
    struct group groups[2] = {empty, empty};
    struct relation relation = {0};
    size_t next = 0, round = 0;
    for (size_t lap = 0; lap + 1 < fine->count; lap++) {
        while (next < coarse->count && coarse->places[next] <= fine->places[lap])
            next++;
        bool with = next < coarse->count && coarse->places[next] <= fine->places[lap + 1];
        struct group *group = &groups[with];
        if (with && group->laps) {
            rt_reservoir_add(&distances, (int64_t)relation.after + 1);
            round += (relation.after + 1) % 5 == 0;
        }
        relation.before += !with && !groups[1].laps;
        relation.after = with ? 0 : relation.after + 1;
        /* Ever fewer are taken, which spreads them over the sample at little cost. */
        if (group->laps++ < LAPS_FOR_MEDIANS || lap % 7 == 0) {
            rt_reservoir_add(&group->computed, computed_in(sample, fine, lap));
            rt_reservoir_add(&group->elapsed, NOISE_NS + start_of(sample, fine->places[lap + 1]) -
                                                  start_of(sample, fine->places[lap]));
            rt_reservoir_add(&group->sets, (int64_t)fine->sets[lap]);
        }
    }
    size_t times, taken = distances.count;
    relation.with = groups[1].laps;
    relation.without = groups[0].laps;
    relation.set_without = (uint64_t)mode_of(&groups[0].sets, &times);
    size_t lacking = 0;
    RT_EACH_IN (const int64_t, set, groups[1].sets.values, groups[1].sets.count) {
        uint64_t left_out = relation.set_without & ~(uint64_t)*set;
        lacking += left_out && !(left_out & sample->collectives);
    }
    relation.replaces = 4 * lacking > groups[1].sets.count;
    relation.set_with = (uint64_t)mode_of(&groups[1].sets, &times);
    relation.computed = sample->slant * undisturbed(&groups[0].computed) /
                        fmax(undisturbed(&groups[1].computed), 1);
    relation.elapsed =
        sample->slant * undisturbed(&groups[0].elapsed) / fmax(undisturbed(&groups[1].elapsed), 1);
    relation.round = round && 5 * round >= 3 * distances.seen;
    relation.distance = mode_of(&distances, &times);
    relation.regular =
        relation.round || (10 * times >= 9 * taken &&
                           10 * relation.with * (size_t)relation.distance >= 7 * fine->count);
    return relation;
}

/* How often it comes in the whole sequence; 0 if that is not known. */
static int64_t total_of(const struct sample *sample, const struct candidate *candidate)
{
    const struct rt_beat *beat = &candidate->beat;
    if (sample->sequence->whole)
        return (int64_t)candidate->count;
    return beat->key.detail > RT_BY_PEER
               ? 0
               : (int64_t)(rt_sequence_symbol(sample->sequence, beat->key.symbol)->count /
                           beat->per_step);
}

/* Users ask for round numbers of steps, and set-up may add one. */
static bool is_round(int64_t count, int64_t unit)
{
    return count >= unit && count % unit <= (unit > 5);
}

/* `coarse` comes at uneven distances. Either the data decide when a step has extra work, or they
 * decide how many iterations a solver takes in each step. */
static bool is_solver(const struct sample *sample, const struct candidate *fine,
                      const struct candidate *coarse, const struct relation *r)
{
    if (is_round(total_of(sample, fine), 50) && !is_round(total_of(sample, coarse), 5))
        return false;
    bool often = r->with >= 20;
    /* Ranks that do not meet in each lap cannot decide there, so they were told how many to do. */
    if (!(r->set_without & sample->reductions))
        return often && r->set_with & sample->reductions && r->without < 16 * r->with &&
               r->computed < 0.5;
    /* No solver runs outside a step. That shows only in a whole run, and not through wrappers. */
    bool hidden = !sample->sequence->whole || r->set_with == r->set_without ||
                  sample->sequence->process->state != RINGTRACE_PROCESS_FINISHED;
    return (hidden && r->with >= 2 * RT_FEWEST_STEPS) ||
           (r->with >= RT_FEWEST_STEPS &&
            (coarse->places[0] < fine->places[0] ||
             coarse->places[coarse->count - 1] > fine->places[fine->count - 1]));
}

/* A period in a reduction's times adds nothing if some call comes about as often: that causes it.
 */
static bool is_explained(const struct sample *sample, const struct candidate *period)
{
    if (period->beat.per_step == 1 ||
        !rt_sequence_symbol(sample->sequence, period->beat.key.symbol)->reduces)
        return false;
    for (size_t i = 0; i < sample->candidate_count; i++) {
        const struct candidate *call = &sample->candidates[i];
        if (call->beat.per_step == 1 && call->beat.key.detail == RT_BY_SITE &&
            5 * call->count >= 4 * period->count && 4 * call->count <= 5 * period->count &&
            call->cover_ns >= period->cover_ns / 2)
            return true;
    }
    return false;
}

/* True if the laps of `fine` are no steps, in the light of `coarse`. */
static bool is_outdone(const struct sample *sample, const struct candidate *fine,
                       const struct candidate *coarse)
{
    if (coarse->count > fine->count + 1 || coarse->cover_ns < fine->cover_ns / 4 ||
        is_explained(sample, coarse))
        return false;
    const struct relation r = relate(sample, fine, coarse);
    if (r.with + 1 < RT_FEWEST_STEPS || 4 * coarse->count > 5 * (r.with + 1))
        return false;

    /* They are in one loop, and `fine` is also made before or after it. A call that is left out of
     * the first or last step looks the same, but is seldom a collective. */
    int64_t extra = total_of(sample, fine) - total_of(sample, coarse);
    if (r.without == r.before + r.after && extra <= RT_FEWEST_STEPS)
        return extra > 0 && total_of(sample, coarse) &&
               coarse->beat.key.detail != RT_BY_PREDECESSOR &&
               (coarse->collective || coarse->beat.key.detail > RT_BY_PEER);
    /* The less that the calls themselves differ, the more their times must. */
    double alike = fine->beat.per_step > 1 ? 0.4 : 2.0 / 3;
    if (!r.without || (r.set_without & sample->calls[coarse->places[0]].bit && r.computed > alike))
        return false;

    /* Some steps make `fine` a second time, without the step's computation in between. */
    if (r.distance == 1 && r.without < 3 * r.with / 2)
        return r.computed < 0.5 || !(r.set_without & fine->heaviest);

    /* So either `fine` is an inner loop, or `coarse` is work for every so many steps. */
    if (r.before + r.after > fine->count / 4 + 2 * fine->count / r.with)
        return false;
    if (r.regular && r.distance < 5)
        return true;
    /* It takes the place of some of the step's messages, as a new list of neighbours does. */
    if (r.replaces)
        return false;
    double ordinary = (double)r.without * fmin(r.computed, r.elapsed);
    double share = ordinary / (ordinary + (double)r.with);
    /* A period that only times show, on top of another, is seldom a second inner loop. */
    bool likely_steps = r.round || (fine->beat.per_step > 1 && coarse->beat.per_step > 1);
    if (r.regular)
        return share < fmax(LEAST_SHARE, (likely_steps ? 1.25 : 4.5) / (double)r.distance);
    return share < LEAST_SHARE || is_solver(sample, fine, coarse, &r);
}

/* True if `rare` sends its messages in place of `beat`, in steps that would else be missed. The
 * calls alone cannot tell that from extra work, but the numbers that users choose can. */
static bool stands_in(const struct sample *sample, const struct candidate *beat,
                      const struct candidate *rare)
{
    if (rare->collective || rare->beat.key.detail > RT_BY_PEER || 3 * rare->count > beat->count ||
        rare->cover_ns < beat->cover_ns / 4)
        return false;
    const struct relation r = relate(sample, beat, rare);
    if (r.with < RT_FEWEST_STEPS || rare->count > r.with + 2 + r.with / 8 || r.computed > 0.55 ||
        r.set_without & ~r.set_with || r.set_without & sample->calls[rare->places[0]].bit)
        return false;
    if (r.regular)
        return r.distance > 5 && is_round(r.distance + 1, 5);
    int64_t steps = total_of(sample, beat);
    return !is_round(steps, 50) && is_round(steps + total_of(sample, rare), 50);
}

static struct rt_beats complete(const struct sample *sample, const struct candidate *beat)
{
    for (size_t i = 0; i < sample->candidate_count; i++)
        if (stands_in(sample, beat, &sample->candidates[i]))
            return (struct rt_beats){beat->beat, sample->candidates[i].beat, 0};
    return (struct rt_beats){.usual = beat->beat};
}

static bool repeats_last_lap(const struct sample *sample, const struct candidate *candidate,
                             size_t lap)
{
    const uint32_t *places = &candidate->places[lap];
    const struct rt_turn *begins = sample->calls[places[0]].turn;
    const struct rt_turn *ends = sample->calls[places[1]].turn;
    return lap && candidate->sets[lap] == candidate->sets[lap - 1] &&
           places[1] - places[0] == places[0] - places[-1] && begins->bytes == ends->bytes &&
           begins->tag == ends->tag;
}

/* A wrapper that set-up uses much has laps of any length. So has one of the many sizes and tags
 * that recurs by chance. A long lap that repeats a short one's calls has only lost its core. */
static bool is_steady(const struct sample *sample, const struct candidate *candidate)
{
    struct rt_reservoir laps = {.room = LAPS_FOR_MEDIANS};
    size_t stride = 1 + candidate->count / 4096 * 2, far_longer = 0;
    for (size_t lap = 0; lap + 1 < candidate->count; lap += stride)
        rt_reservoir_add(&laps, computed_in(sample, candidate, lap));
    uint64_t count = laps.seen;
    int64_t long_ns = 10 * rt_reservoir_close(&laps);
    for (size_t lap = 0; lap + 1 < candidate->count; lap += stride)
        far_longer += computed_in(sample, candidate, lap) > long_ns &&
                      !(repeats_last_lap(sample, candidate, lap) &&
                        computed_in(sample, candidate, lap - 1) <= long_ns);
    return far_longer <= 1 || 4 * far_longer < count;
}

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *left = a, *right = b;
    int order = RT_COMPARE(right->count, left->count);
    order = order ? order : RT_COMPARE(left->beat.key.detail, right->beat.key.detail);
    return order ? order : RT_COMPARE(left->places[0], right->places[0]);
}

/* A call that comes a few times, between other calls each time, is in no loop. Set-up makes such,
 * and may take far longer than the steps. So only one of its laps counts. */
static int64_t width_of(const struct sample *sample, struct candidate *candidate)
{
    if (candidate->count > 3 * RT_FEWEST_STEPS)
        return candidate->cover_ns;
    look_into(sample, candidate);
    return candidate->cover_ns / (candidate->recurs ? 1 : (int64_t)candidate->count);
}

/* NULL if none is fit. */
static const struct candidate *choose(const struct sample *sample)
{
    struct candidate *all = sample->candidates, *end = all + sample->candidate_count, *widest = all;
    for (struct candidate *each = all; each < end; each++)
        widest = width_of(sample, each) > width_of(sample, widest) ? each : widest;
    const struct ringtrace_process *process = sample->sequence->process;
    const struct ringtrace_filter *filter = &sample->sequence->trace.filter;
    double run_ns = (double)RT_SMALLER(process->finalizing_ns, filter->to_ns) -
                    (double)RT_LARGER(process->ready_ns, filter->from_ns);
    size_t most = SIZE_MAX; /* What comes more often is a part of an inner loop. */
    for (struct candidate *fine = all; fine < end; fine++) {
        int64_t from_ns = start_of(sample, fine->places[0]);
        int64_t to_ns = start_of(sample, fine->places[fine->count - 1]);
        if (fine->count < RT_FEWEST_STEPS || fine->count > most ||
            3 * fine->cover_ns < width_of(sample, widest) ||
            to_ns < start_of(sample, widest->places[0]) ||
            from_ns > start_of(sample, widest->places[widest->count - 1]) ||
            (sample->sequence->whole && (double)(to_ns - from_ns) < LEAST_SHARE_OF_RUN * run_ns))
            continue;
        look_into(sample, fine);
        const struct candidate *coarse = all;
        while (coarse < end && (coarse == fine || !is_outdone(sample, fine, coarse)))
            coarse++;
        if (coarse == end && is_steady(sample, fine))
            return fine;
        if (coarse < end && fine->beat.key.detail <= RT_BY_PEER)
            most = RT_SMALLER(most, coarse->count + coarse->count / 4);
    }
    return NULL;
}

/* A choice that slightly other times would change has a rival; the finer one, if there are two. */
static struct rt_beats choose_with_rival(struct sample *sample)
{
    const struct candidate *chosen = NULL;
    struct rt_beats beats = {0};
    const double slants[] = {1, SLANT, SLANT * SLANT, 1 / SLANT};
    for (size_t i = 0; i < RT_LENGTH(slants) && !beats.rival; i++) {
        /* A few laps, or none, are what is left whenever the steps were wrongly ruled out. */
        bool few = !chosen || chosen->count <= 3 * RT_FEWEST_STEPS;
        if ((slants[i] > SLANT && !few) || (slants[i] < 1 && !chosen))
            continue;
        sample->slant = slants[i];
        const struct candidate *other = choose(sample);
        if (other && !chosen)
            beats = complete(sample, chosen = other);
        double ratio = other ? (double)other->count / (double)chosen->count : 1;
        beats.rival = fabs(log(ratio)) > log(1.25) ? ratio : 0;
    }
    return beats;
}

struct rt_beats rt_beats_find(struct rt_sequence *sequence)
{
    struct sample sample = {.sequence = sequence, .slant = 1};
    struct rt_beats beats = {0};
    if (sequence->symbols.count)
        take_sample(&sample, sequence);
    int64_t most_cover_ns = 0;
    bool predictable = sample.count && is_predictable(&sample);
    if (predictable)
        beats = rt_nest_find(sequence);
    for (enum rt_detail detail = 0;
         predictable && !beats.usual.per_step && detail < RT_DETAIL_COUNT; detail++)
        add_candidates(&sample, detail, &most_cover_ns);
    for (size_t i = 0; i < sample.candidate_count; i++)
        if (sample.candidates[i].beat.key.detail <= RT_BY_PEER)
            add_period(&sample, sample.candidates[i]);
    if (sample.candidate_count) {
        qsort(sample.candidates, sample.candidate_count, sizeof *sample.candidates,
              compare_candidates);
        beats = choose_with_rival(&sample);
    }
    for (size_t i = 0; i < sample.candidate_count; i++) {
        free(sample.candidates[i].places);
        free(sample.candidates[i].sets);
    }
    free(sample.candidates);
    free(sample.calls);
    free(sample.counts);
    return beats;
}
