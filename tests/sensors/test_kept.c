/* Sensors' files that stay open between readings. */
#include "sensors/files.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cmocka.h>

static void assert_reads(struct rt_kept_file *kept, const char *path, const char *expected)
{
    char text[32];
    assert_int_equal(rt_sensor_kept_text(kept, path, text, sizeof text), 0);
    assert_string_equal(text, expected);
}

static void assert_reads_name(struct rt_kept_file *kept, const char *name)
{
    prctl(PR_SET_NAME, name);
    assert_reads(kept, "/proc/self/comm", name);
}

static void test_each_reading_is_fresh(void **state)
{
    (void)state;
    struct rt_kept_file kept = {0};
    assert_reads_name(&kept, "first");
    int descriptor = kept.descriptor;
    assert_true(descriptor >= 200);
    assert_int_equal(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
    assert_reads_name(&kept, "second");
    assert_reads_name(&kept, "third");
    assert_int_equal(kept.descriptor, descriptor);
    rt_kept_close(&kept);
    assert_int_equal(fcntl(descriptor, F_GETFD), -1);
}

static void test_a_descriptor_that_the_program_took_is_neither_read_nor_closed(void **state)
{
    (void)state;
    struct rt_kept_file kept = {0};
    assert_reads_name(&kept, "first");
    int own = open("/proc/self/statm", O_RDONLY);
    int taken = dup2(own, kept.descriptor);
    assert_reads_name(&kept, "second");
    rt_kept_close(&kept);
    assert_int_equal(close(taken), 0);
    close(own);
}

static void test_an_ordinary_file_may_be_replaced(void **state)
{
    (void)state;
    struct rt_kept_file kept = {0};
    char path[] = "/tmp/rt-test-kept-XXXXXX";
    int file = mkstemp(path);
    dprintf(file, "1");
    close(file);
    assert_reads(&kept, path, "1");
    unlink(path);
    file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    dprintf(file, "2");
    close(file);
    assert_reads(&kept, path, "2");
    unlink(path);
}

static void test_only_so_many_stay_open(void **state)
{
    (void)state;
    struct rt_kept_file kept[100] = {0};
    int open_count = 0;
    for (int i = 0; i < 100; i++) {
        assert_reads_name(&kept[i], "many");
        open_count += kept[i].descriptor != 0;
    }
    assert_int_equal(open_count, 32);
    for (int i = 0; i < 100; i++)
        rt_kept_close(&kept[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_reading_is_fresh),
        cmocka_unit_test(test_a_descriptor_that_the_program_took_is_neither_read_nor_closed),
        cmocka_unit_test(test_an_ordinary_file_may_be_replaced),
        cmocka_unit_test(test_only_so_many_stay_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
