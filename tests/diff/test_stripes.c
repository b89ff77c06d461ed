/* Stripes against plain arrays by rank. */
#include "model/diff/stripes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

/* It needs the headers above. */
#include <cmocka.h>

#define RANKS 40
#define TRIALS 300

/* Stripes that overlap and cancel, in no order. Adds them to `figures` as one run. */
static struct rt_stripes random_run(unsigned short seed[3], struct rt_stripe figures[RANKS])
{
    struct rt_stripes run = {0};
    rt_sum values[RANKS] = {0};
    for (long left = nrand48(seed) % 9; left--;) {
        struct rt_stripe stripe =
            rt_stripe_of((int32_t)(nrand48(seed) % RANKS), nrand48(seed) % 4 - 1);
        stripe.count += (uint32_t)(nrand48(seed) % (RANKS - stripe.first));
        rt_stripes_append(&run, stripe);
        for (uint32_t i = 0; i < stripe.count; i++)
            values[(uint32_t)stripe.first + i] += stripe.sum;
    }
    for (int rank = 0; rank < RANKS; rank++) {
        struct rt_stripe *own = &figures[rank];
        if (!values[rank])
            continue;
        own->min = own->runs && own->min < values[rank] ? own->min : values[rank];
        own->max = own->runs && own->max > values[rank] ? own->max : values[rank];
        own->sum += values[rank];
        own->runs++;
    }
    rt_stripes_settle(&run, false);
    return run;
}

static bool agree(const struct rt_stripe *a, const struct rt_stripe *b)
{
    return a->runs == b->runs && a->min == b->min && a->max == b->max && a->sum == b->sum;
}

static void test_runs_add_up_by_rank_in_the_fewest_stripes(void **state)
{
    (void)state;
    unsigned short seed[3] = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct rt_stripe figures[RANKS] = {0};
        struct rt_stripes all = {0};
        for (int runs = 0; runs <= trial % 4; runs++) {
            struct rt_stripes run = random_run(seed, figures);
            rt_stripes_add_runs(&all, &run);
        }
        size_t fewest = 0;
        for (int rank = 0; rank < RANKS; rank++) {
            const struct rt_stripe *found = rt_stripes_find(&all, rank);
            assert_true(found ? agree(found, &figures[rank]) : !figures[rank].runs);
            fewest += figures[rank].runs && !(rank && agree(&figures[rank - 1], &figures[rank]));
        }
        assert_int_equal(all.count, fewest);
        free(all.items);
    }
}

static void test_only_what_overlaps_nothing_is_inserted(void **state)
{
    (void)state;
    struct rt_stripes stripes = {0};
    assert_true(rt_stripes_insert(&stripes, (struct rt_stripe){10, 5, .sum = 1}));
    assert_true(rt_stripes_insert(&stripes, (struct rt_stripe){2, 3, .sum = 2}));
    assert_false(rt_stripes_insert(&stripes, (struct rt_stripe){4, 1, .sum = 3}));
    assert_false(rt_stripes_insert(&stripes, (struct rt_stripe){5, 6, .sum = 3}));
    assert_true(rt_stripes_insert(&stripes, (struct rt_stripe){5, 5, .sum = 3}));
    assert_true(rt_stripes_find(&stripes, 4)->sum == 2 && rt_stripes_find(&stripes, 9)->sum == 3);
    assert_true(rt_stripes_find(&stripes, 14)->sum == 1 && !rt_stripes_find(&stripes, 15));
    free(stripes.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_runs_add_up_by_rank_in_the_fewest_stripes),
        cmocka_unit_test(test_only_what_overlaps_nothing_is_inserted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
