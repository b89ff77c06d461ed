#include "base/memory.h"
#include "cli/command.h"
#include "cli/run_options.h"
#include "common/settings.h"
#include "node/launch/attempt.h"
#include "node/launch/child.h"
#include "node/launch/closing.h"
#include "node/launch/environment.h"
#include "node/launch/folder.h"
#include "node/launch/position.h"
#include "node/launch/program.h"
#include "node/recover/sweep.h"
#include "views/output/install.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct plan {
    struct rt_position position;
    char *typed_folder;
    char *folder;
    char *front;
    bool folder_is_new;
};

static void set_setting(enum rt_setting_id id, const char *value)
{
    char variable[RT_VARIABLE_SIZE];
    rt_setting_variable(&rt_setting_table[id], variable);
    rt_environment_set(variable, value);
}

static bool is_switched_off(void)
{
    const struct rt_setting *level = &rt_setting_table[RT_SET_level];
    uint64_t number;
    char problem[RT_PROBLEM_SIZE];
    return rt_setting_parse(level, rt_setting_text(level), &number, problem) &&
           number == RT_LEVEL_OFF;
}

/* False, after a warning, if the program must run untraced. */
static bool prepare(struct plan *plan)
{
    if (!rt_environment_plain_path(&plan->front)) {
        if (plan->position.speaks)
            rt_warn("running untraced: LD_PRELOAD cannot hold the path '%s', and no link to it "
                    "can be made (%s); set XDG_CACHE_HOME to a writable folder with a plain name",
                    plan->front, strerror(errno));
        return false;
    }
    plan->typed_folder = rt_format("%s", rt_setting_text(&rt_setting_table[RT_SET_output]));
    plan->folder = rt_folder_absolute(plan->typed_folder);
    plan->folder_is_new = plan->folder && !plan->position.inside && access(plan->folder, F_OK) != 0;
    if (!plan->folder || !rt_folder_prepare(plan->folder)) {
        if (plan->position.speaks)
            rt_warn(
                "running untraced: cannot write to the folder '%s' (%s); choose another with -o",
                plan->typed_folder, strerror(errno));
        return false;
    }
    set_setting(RT_SET_output, plan->folder);
    rt_environment_preload(plan->front);
    rt_rings_sweep(NULL); /* Earlier runs' rings take memory from this one. */
    return true;
}

static _Noreturn void supervise(const struct plan *plan, char *const *command)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *nonce =
        rt_format("%llx%08lx%x", (long long)now.tv_sec, now.tv_nsec, (unsigned)getpid());
    rt_environment_set(RT_NONCE_VARIABLE, nonce);
    unsetenv(RT_ANNOUNCE_VARIABLE);
    rt_environment_forward(plan->front);

    struct rt_attempt attempt = rt_attempt_begin(plan->folder, nonce);
    struct rt_launch launch = {.command = command,
                               .folder = plan->folder,
                               .typed_folder = plan->typed_folder,
                               .nonce = nonce};
    stat(plan->folder, &launch.folder_before);
    launch.end = rt_child_run(command);
    if (launch.end.started) {
        rt_rings_sweep(launch.end.status ? plan->folder : NULL);
        rt_closing_print(&launch);
    }
    rt_attempt_end(&attempt, launch.end.status);
    if (plan->folder_is_new)
        rmdir(plan->folder); /* Fails if anything was recorded. */
    rt_child_imitate(launch.end);
}

/* Inside a launcher, with no `run` around it that could have the last word. */
static void hand_over(const struct plan *plan, char *const *command)
{
    rt_environment_set(RT_ANNOUNCE_VARIABLE, "1");
    if (!plan->position.speaks)
        return;
    rt_attempt_begin(plan->folder, "");
    const char *obstacle = rt_program_static_mpi(command);
    if (obstacle)
        rt_warn("%s", obstacle);
}

static int launch(struct plan *plan, char *const *command)
{
    if (is_switched_off())
        return rt_child_exec(command);
    plan->front = rt_keep(rt_install_path("lib/libringtrace.so"));
    if (!plan->front)
        return RT_EXIT_FAILED;
    if (!prepare(plan))
        set_setting(RT_SET_level, "off"); /* For a program that is linked with the tracer. */
    else if (!plan->position.inside)
        supervise(plan, command);
    else if (!getenv(RT_NONCE_VARIABLE))
        hand_over(plan, command);
    return rt_child_exec(command);
}

static int run(const struct rt_arguments *arguments)
{
    struct plan plan = {.position = rt_position_find(arguments->operands[0])};
    if (!rt_options_export(arguments, plan.position.speaks))
        return RT_EXIT_FAILED;
    return launch(&plan, arguments->operands);
}

const struct rt_command rt_command_run = {
    .name = "run",
    .group = RT_GROUP_RECORDING,
    .summary = "Trace a command",
    .usage = "[OPTION]... -- COMMAND...",
    .details = "Traces every MPI process that COMMAND starts, and exits as COMMAND did. It can "
               "stand outside the launcher, or inside it. Runs that share a folder are kept apart.",
    .example = "ringtrace run -o melt -- mpirun -n 4 lmp -in in.melt\n"
               "srun ringtrace run -o melt --level profile -- lmp -in in.melt",
    .takes = RT_TAKES_PROGRAM,
    .options =
        (const struct rt_option[]){
            {"output", "T", "The trace folder (default: ringtrace-out)", 'o'},
            {"level", "trace|profile|counts",
             "Keep every call (the default); totals and times; "
             "or totals alone",
             0},
            {"max-size", "SIZE", "The most to write, such as 2G; near it, keep fewer events", 0},
            {"internal", NULL, "On Open MPI, also count what collectives really send", 0},
            {"set", "KEY=VALUE", "Any setting that `ringtrace config` lists; can be repeated", 0},
            {0},
        },
    .run = run,
    .min_operands = 1,
    .max_operands = RT_ANY_NUMBER,
};
