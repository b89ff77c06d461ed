#include "common/settings.h"
#include "common/table.h"
#include "unit.h"

#include <string.h>

static void the_table_agrees_with_an_array(void **state)
{
    (void)state;
    struct entry {
        uint32_t key;
        uint64_t value;
    };
    static uint64_t model[3000];
    struct rt_table table = RT_TABLE_OF(struct entry);
    size_t count = 0;
    for (uint64_t seed = 1, step = 0; step < 300000; step++) {
        uint32_t key = (uint32_t)(next_random(&seed) % (1 + step / 100));
        const struct entry *found = rt_table_find(&table, &key);
        assert_int_equal(found ? found->value : 0, model[key]);
        count -= model[key] != 0;
        if (next_random(&seed) % 3) {
            struct entry *entry = rt_table_insert(&table, &key);
            assert_int_equal(++entry->value, ++model[key]);
            count++;
        } else {
            assert_int_equal(rt_table_remove(&table, &key), model[key] != 0);
            model[key] = 0;
        }
        assert_int_equal(table.count, count);
    }
    rt_table_close(&table);
}

static bool parse(const char *name, const char *text, uint64_t *number, char *problem)
{
    const struct rt_setting *setting = rt_setting_find(name, strlen(name));
    assert_non_null(setting);
    return rt_setting_parse(setting, text, number, problem);
}

static void settings_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const struct {
        const char *name, *text;
        uint64_t number;
    } cases[] = {
        {"max_size", "8192", 8192},
        {"max-size", "1.5GiB", 3U << 29},
        {"RINGTRACE_MAX_SIZE", " 64 kb\r\n", 65536},
        {"flush_interval", "2", 2000000000},
        {"flush_interval", ".1s", 100000000},
        {"flush_interval", "5min", 300000000000},
        {"level", "Counts ", RT_LEVEL_COUNTS},
        {"lanes", "1024", 1024},
    };
    char problem[RT_PROBLEM_SIZE];
    uint64_t number;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_true(parse(cases[i].name, cases[i].text, &number, problem));
        assert_int_equal(number, cases[i].number);
    }
    for (const struct rt_setting *each = rt_setting_table;
         each < rt_setting_table + RT_SETTING_COUNT; each++)
        assert_true(rt_setting_parse(each, each->default_text, &number, problem));
}

static void a_bad_setting_says_what_would_be_right(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"max_size", "1,5G", "such as 512K"},
        {"max_size", "-1", "from 4K"},
        {"max_size", "99999999999999999999999", "to 1048576T"},
        {"flush_interval", "5m", "from 1ms to 1h"},
        {"flush_interval", "s", "a time"},
        {"lanes", "2.5", "whole number"},
        {"level", "full", "trace|profile"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char problem[RT_PROBLEM_SIZE];
        uint64_t number;
        assert_false(parse(cases[i][0], cases[i][1], &number, problem));
        assert_non_null(strstr(problem, cases[i][2]));
    }
    assert_null(rt_setting_find("leve", 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_agrees_with_an_array),
        cmocka_unit_test(settings_are_read_as_people_type_them),
        cmocka_unit_test(a_bad_setting_says_what_would_be_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
