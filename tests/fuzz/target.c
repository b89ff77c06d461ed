/* A libFuzzer target; rt_fuzz_kind says which. An input is a byte that chooses a command, and a
 * recipe. Through the linker's --wrap, __wrap_main starts the program and __real_main is the
 * command's. */
#include "check.h"
#include "confine.h"
#include "recipe.h"
#include "tour.h"

#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* A command's answer, and so its cost, may rightly follow the size of the world. */
#define MAX_RANKS_FOR_COMMANDS 256
#define MAX_WORDS 16

static const char *const lines[] = {
#define RT_LINE(line) line,
#include "commands.def"
};

extern const enum rt_recipe_kind rt_fuzz_kind; /* Generated for each target. */

static char home[PATH_MAX];
static char stage[PATH_MAX];

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *, size_t));
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
void __wrap_rt_restart(void);

/* A command that meets damage behind an index would start the fuzzer again. Now it fails. */
void __wrap_rt_restart(void)
{
}

static void run_command(const char *line)
{
    char *text = strdup(line);
    char *words[MAX_WORDS] = {"ringtrace"};
    int count = 1;
    for (char *rest = text; rest;)
        words[count++] = strsep(&rest, " ");
    optind = 0;
    int status = __real_main(count, words);
    RT_CHECK(status >= 0 && status <= 2);
    free(text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status, (void)type;
    return where->level ? remove(path) : 0;
}

static void remove_stage(void)
{
    nftw(stage, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    rmdir(stage);
}

static bool reached_all(const uint8_t *recipe, size_t size)
{
    struct rt_bytes rest = {recipe, size}, part;
    for (int type; (type = rt_recipe_next(&rest, &part)) >= 0;)
        if ((type == RT_PART_ZEROS && !rt_fuzz_reached.index) ||
            (type == RT_PART_RING && !rt_fuzz_reached.ring) ||
            (type == RT_PART_OUTBOX && !rt_fuzz_reached.outbox))
            return false;
    return true;
}

static int test(const uint8_t *input, size_t size)
{
    if (!size)
        return 0;
    RT_CHECK(chdir(stage) == 0);
    rt_recipe_follow(rt_fuzz_kind, input + 1, size - 1);
    rt_fuzz_reached = (struct rt_fuzz_reached){0};
    struct ringtrace_run *run;
    struct ringtrace_error error;
    const struct ringtrace_open_options options = {.size = sizeof options,
                                                   .on_damage = __wrap_rt_restart};
    enum ringtrace_status status = ringtrace_run_open(RT_RECIPE_PATH, &options, &run, &error);
    /* A merged file repeats why its originals could not be read. */
    RT_CHECK(status != RINGTRACE_ERROR_SYSTEM || rt_fuzz_kind == RT_RECIPE_MERGED);
    /* Seeds that no longer open, or not as they should, would leave it passing for nothing. */
    RT_CHECK(!getenv("RT_FUZZ_SEEDS") || (run && reached_all(input + 1, size - 1)));
    if (run) {
        rt_tour_run(run);
        if (rt_fuzz_reached.index)
            rt_tour_compare_with_scan(run, RT_RECIPE_PATH);
        uint32_t ranks = ringtrace_run_info(run)->ranks;
        ringtrace_run_close(run);
        if (ranks <= MAX_RANKS_FOR_COMMANDS)
            run_command(lines[input[0] % (sizeof lines / sizeof *lines)]);
    }
    rt_tour_path(RT_RECIPE_PATH);
    if (rt_fuzz_kind != RT_RECIPE_MERGED)
        rt_tour_watch(RT_RECIPE_PATH);
    if (rt_fuzz_kind == RT_RECIPE_RING)
        rt_tour_rings();
    RT_CHECK(nftw(".", remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 && chdir(home) == 0);
    return 0;
}

int __wrap_main(int argc, char **argv)
{
    const char *parent = getenv("TMPDIR");
    snprintf(stage, sizeof stage, "%s/rt-fuzz-XXXXXX", parent ? parent : "/tmp");
    RT_CHECK(getcwd(home, sizeof home) && mkdtemp(stage) && atexit(remove_stage) == 0 &&
             setenv("RINGTRACE_RING_DIR", RT_RECIPE_RINGS, 1) == 0);
    return LLVMFuzzerRunDriver(&argc, &argv, test);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
