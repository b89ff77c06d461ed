/* The decoder of UCX's tree takes any bytes. */
#include "formats/tree.h"
#include "reader/tree/decode.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* After the headers that it needs. */
#include <cmocka.h>

#define NODES(text) (text), sizeof(text)

static const char good[] = "\1\0ucs\0\0"
                           "\2\1z\0last\0"
                           "\1\1in\0\0"
                           "\3\2link\0../z\0"
                           "\2\0top\0one\ntwo";

static int decode(const char *nodes, size_t size, struct ringtrace_ucx_tree **tree)
{
    struct rt_tree_header header = {123, RT_TREE_FINAL, 4};
    char *bytes = malloc(sizeof header + size);
    assert_non_null(bytes);
    memcpy(mempcpy(bytes, &header, sizeof header), nodes, size);
    *tree = calloc(1, sizeof **tree);
    int error = rt_tree_decode((struct rt_bytes){bytes, sizeof header + size}, *tree);
    free(bytes);
    return error;
}

static void leaves_get_whole_paths_in_order(void **state)
{
    (void)state;
    struct ringtrace_ucx_tree *tree;
    assert_int_equal(decode(NODES(good), &tree), 0);
    assert_int_equal(tree->source, RINGTRACE_UCX_FINAL);
    assert_int_equal(tree->taken_unix_ns, 123);
    assert_int_equal(tree->omitted, 4);
    assert_int_equal(tree->leaf_count, 3);
    assert_string_equal(tree->leaves[0]->value, "one\ntwo");
    assert_string_equal(tree->leaves[1]->path, "ucs/in/link");
    assert_true(tree->leaves[1]->is_link);
    assert_string_equal(tree->leaves[2]->path, "ucs/z");
    ringtrace_ucx_tree_close(tree);
}

static void refuse(const char *nodes, size_t size)
{
    struct ringtrace_ucx_tree *tree;
    assert_int_equal(decode(nodes, size, &tree), EPROTO);
    ringtrace_ucx_tree_close(tree);
}

static void impossible_trees_are_refused(void **state)
{
    (void)state;
    refuse(NODES("\2\1orphan\0x"));
    refuse(NODES("\2\0file\0x\0\2\1under\0x"));
    refuse(NODES("\2\0..\0x"));
    refuse(NODES("\2\0two/parts\0x"));
    refuse(NODES("\2\0\0x"));
    refuse(good, sizeof good - 1);
}

static void damaged_trees_give_tidy_paths(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char nodes[sizeof good];
        memcpy(nodes, good, sizeof good);
        for (int i = 0; i < 3; i++)
            nodes[(size_t)rand_r(&seed) % sizeof nodes] = "\0\1\2\3\xff/."[rand_r(&seed) % 7];
        struct ringtrace_ucx_tree *tree;
        decode(nodes, (size_t)rand_r(&seed) % (sizeof nodes + 1), &tree);
        for (size_t i = 0; i < tree->leaf_count; i++) {
            const char *path = tree->leaves[i]->path;
            assert_true(*path && *path != '/' && !strstr(path, "//") && !strstr(path, "/../"));
        }
        ringtrace_ucx_tree_close(tree);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(leaves_get_whole_paths_in_order),
                                       cmocka_unit_test(impossible_trees_are_refused),
                                       cmocka_unit_test(damaged_trees_give_tidy_paths)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
