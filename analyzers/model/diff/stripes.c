#include "model/diff/stripes.h"

#include "base/memory.h"

#include <string.h>

static int64_t end_of(const struct rt_stripe *stripe)
{
    return (int64_t)stripe->first + stripe->count;
}

void rt_stripes_append(struct rt_stripes *stripes, struct rt_stripe stripe)
{
    struct rt_stripe *last = stripes->count ? &stripes->items[stripes->count - 1] : NULL;
    if (last && end_of(last) == stripe.first && last->sum == stripe.sum &&
        last->min == stripe.min && last->max == stripe.max && last->runs == stripe.runs)
        last->count += stripe.count;
    else
        RT_APPEND(stripes->items, stripes->count, stripe);
}

bool rt_overlap_next(const struct rt_stripes lists[2], struct rt_overlap *overlap)
{
    int64_t past = (int64_t)overlap->first + overlap->count, first = INT64_MAX, end = INT64_MAX;
    const struct rt_stripe *next[2];
    for (int i = 0; i < 2; i++) {
        size_t *at = &overlap->at[i];
        *at += *at < lists[i].count && end_of(&lists[i].items[*at]) <= past;
        if ((next[i] = *at < lists[i].count ? &lists[i].items[*at] : NULL))
            first = RT_SMALLER(first, RT_LARGER(next[i]->first, past));
    }
    for (int i = 0; i < 2; i++) {
        overlap->of[i] = next[i] && next[i]->first <= first ? next[i] : NULL;
        if (next[i])
            end = RT_SMALLER(end, overlap->of[i] ? end_of(next[i]) : next[i]->first);
    }
    overlap->first = (int32_t)first;
    overlap->count = (uint32_t)(end - first);
    return overlap->count;
}

/* Leaves `more` empty. */
static void overlay(struct rt_stripes *stripes, struct rt_stripes *more, bool of_one_run)
{
    const struct rt_stripes lists[2] = {*stripes, *more};
    *more = (struct rt_stripes){0};
    if (!lists[0].count) {
        *stripes = lists[1];
        return;
    }
    *stripes = (struct rt_stripes){0};
    for (struct rt_overlap each = {0}; rt_overlap_next(lists, &each);) {
        const struct rt_stripe *a = each.of[0], *b = each.of[1];
        struct rt_stripe both = *(a ? a : b);
        if (a && b && of_one_run)
            both = rt_stripe_of(0, a->sum + b->sum);
        else if (a && b)
            both = (struct rt_stripe){.runs = a->runs + b->runs,
                                      RT_SMALLER(a->min, b->min),
                                      RT_LARGER(a->max, b->max),
                                      a->sum + b->sum};
        both.first = each.first;
        both.count = each.count;
        rt_stripes_append(stripes, both);
    }
    free(lists[0].items);
    free(lists[1].items);
}

void rt_stripes_add_runs(struct rt_stripes *stripes, struct rt_stripes *more)
{
    overlay(stripes, more, false);
}

static int compare_stripes(const void *a, const void *b)
{
    return RT_COMPARE(((const struct rt_stripe *)a)->first, ((const struct rt_stripe *)b)->first);
}

static bool is_settled(const struct rt_stripes *stripes, bool keeps_zeros)
{
    for (size_t i = 0; i < stripes->count; i++)
        if ((i && stripes->items[i].first < end_of(&stripes->items[i - 1])) ||
            !(keeps_zeros || stripes->items[i].sum))
            return false;
    return true;
}

void rt_stripes_settle(struct rt_stripes *stripes, bool keeps_zeros)
{
    if (is_settled(stripes, keeps_zeros))
        return;
    RT_SORT(stripes->items, stripes->count, compare_stripes);
    /* Each layer takes all that are left and do not overlap. Mostly there is just one. */
    struct rt_stripes sum = {0};
    for (size_t left = 0; stripes->count; stripes->count = left, left = 0) {
        struct rt_stripes layer = {0};
        RT_EACH_IN (const struct rt_stripe, stripe, stripes->items, stripes->count) {
            if (layer.count && stripe->first < end_of(&layer.items[layer.count - 1]))
                stripes->items[left++] = *stripe;
            else
                rt_stripes_append(&layer, *stripe);
        }
        overlay(&sum, &layer, true);
    }
    free(stripes->items);
    *stripes = (struct rt_stripes){0};
    RT_EACH_IN (const struct rt_stripe, stripe, sum.items, sum.count)
        if (keeps_zeros || stripe->sum)
            rt_stripes_append(stripes, *stripe);
    free(sum.items);
}

/* The place of the first that ends after the rank. */
static size_t place_of(const struct rt_stripes *stripes, int32_t rank)
{
    size_t low = 0;
    for (size_t high = stripes->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (end_of(&stripes->items[middle]) > rank)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct rt_stripe *rt_stripes_find(const struct rt_stripes *stripes, int32_t rank)
{
    size_t at = place_of(stripes, rank);
    return at < stripes->count && stripes->items[at].first <= rank ? &stripes->items[at] : NULL;
}

bool rt_stripes_insert(struct rt_stripes *stripes, struct rt_stripe stripe)
{
    size_t at = place_of(stripes, stripe.first);
    if (at < stripes->count && stripes->items[at].first < end_of(&stripe))
        return false;
    stripes->items = rt_grow(stripes->items, stripes->count, sizeof stripe);
    memmove(stripes->items + at + 1, stripes->items + at, (stripes->count++ - at) * sizeof stripe);
    stripes->items[at] = stripe;
    return true;
}
