#include "model/stacks/frames.h"

#include "model/core/message.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const char *rt_state_name(unsigned kind)
{
    static const char *const names[RT_STATE_COUNT] = {"running", "mpi",    "io",
                                                      "starved", "asleep", "thread-wait"};
    return RT_STATE_INDEX(kind) < RT_STATE_COUNT ? names[RT_STATE_INDEX(kind)] : NULL;
}

bool rt_state_is_waiting(unsigned kind)
{
    return kind == RINGTRACE_STATE_ASLEEP || kind == RINGTRACE_STATE_THREAD_WAIT;
}

/* Of the selected processes. */
struct census {
    uint32_t selected;
    uint32_t sampled;
    uint32_t incomplete; /* Of those: some or all of their running threads have no stacks. */
    const char *why;     /* The first one's. */
};

static struct census count_sampled(const struct rt_trace *trace)
{
    struct census census = {0};
    const struct ringtrace_process *process;
    for (size_t i = 0; (process = ringtrace_run_process(trace->run, i)); i++) {
        if (!rt_trace_selects(trace, process->rank))
            continue;
        const char *method = ringtrace_process_property(process, "stacks");
        const char *why = ringtrace_process_property(process, "stacks.missing");
        census.selected++;
        census.sampled += method != NULL;
        census.incomplete += method && (why || strcmp(method, "none") == 0);
        census.why = census.why ? census.why : why;
    }
    return census;
}

const char *rt_stacks_absence(const struct rt_trace *trace)
{
    if (trace->info->level == RINGTRACE_LEVEL_COUNTS)
        return "the level counts keeps no stack samples; record the run with --level profile";
    struct census census = count_sampled(trace);
    return census.sampled ? NULL
           : census.why   ? census.why
           : census.selected
               ? "this run has no stack samples: they were turned off, or an earlier release "
                 "recorded it; record it again"
               : "none of the selected ranks is in the trace";
}

bool rt_stacks_are_whole(const struct rt_trace *trace)
{
    struct census census = count_sampled(trace);
    return census.sampled && census.sampled == census.selected && !census.incomplete;
}

const struct ringtrace_stack rt_no_stack = {
    .index = UINT32_MAX,
    .function = &(const struct ringtrace_function){UINT32_MAX, RINGTRACE_FRAME_UNKNOWN,
                                                   "[no stack]", "[no stack]", NULL}};

/* Before another share's stacks. */
struct heading {
    const struct ringtrace_stack *no_stack; /* NULL if that share has the same objects. */
    const struct ringtrace_function *no_function;
    size_t size;
};

struct rt_stacks {
    struct ringtrace_stacks *found;
    atomic_bool failed;
    struct ringtrace_error first_error;
    struct heading far; /* Of the last that were got. */
};

struct rt_stacks *rt_stacks_open(const struct rt_trace *trace)
{
    struct rt_stacks *stacks = rt_allocate(1, sizeof *stacks);
    ringtrace_stacks_open(trace->run, &stacks->found, &stacks->first_error);
    rt_must(stacks->found);
    return stacks;
}

struct rt_stacks *rt_stacks_open_names(const struct rt_trace *trace)
{
    struct rt_stacks *stacks = rt_stacks_open(trace);
    ringtrace_stacks_ignore_binaries(stacks->found);
    return stacks;
}

static void check(struct rt_stacks *stacks, enum ringtrace_status status,
                  const struct ringtrace_error *error)
{
    if (status != RINGTRACE_OK && !atomic_exchange(&stacks->failed, true))
        stacks->first_error = *error;
}

const struct ringtrace_stack *rt_stacks_find(struct rt_stacks *stacks,
                                             const struct ringtrace_subject *sample)
{
    const struct ringtrace_stack *stack;
    struct ringtrace_error error;
    check(stacks,
          ringtrace_stacks_find(stacks->found, sample->process, sample->item, &stack, &error),
          &error);
    return stack ? stack : &rt_no_stack;
}

struct ringtrace_sampled_thread
rt_stacks_thread(struct rt_stacks *stacks, const struct ringtrace_process *process, int32_t thread)
{
    const struct ringtrace_sampled_thread *found;
    struct ringtrace_error error;
    check(stacks, ringtrace_stacks_thread(stacks->found, process, thread, &found, &error), &error);
    return found ? *found : (struct ringtrace_sampled_thread){.name = ""};
}

const struct ringtrace_stack *rt_stacks_newest(struct rt_stacks *stacks,
                                               const struct ringtrace_present *present)
{
    const struct ringtrace_subject sample = {.process = present->process, .item = present->stack};
    const struct ringtrace_stack *frame = rt_stack_blamed(rt_stacks_find(stacks, &sample));
    rt_stacks_forget(stacks, present->process);
    /* Nothing is sampled during a pause. */
    return frame->function->module && !present->paused ? frame : NULL;
}

void rt_stacks_forget(struct rt_stacks *stacks, const struct ringtrace_process *process)
{
    ringtrace_stacks_forget(stacks->found, process);
}

bool rt_stacks_agree(struct rt_stacks *stacks, const struct rt_trace *trace,
                     struct ringtrace_share *share)
{
    struct ringtrace_error error;
    return rt_trace_check(trace, ringtrace_stacks_agree(stacks->found, share, &error), &error);
}

void rt_stacks_carry_failure(struct rt_stacks *stacks, struct rt_message *message)
{
    struct ringtrace_error error = {0};
    if (stacks && stacks->failed)
        error = stacks->first_error;
    RT_CARRY(message, error);
    if (stacks)
        check(stacks, error.status, &error);
}

void rt_stacks_put(struct rt_stacks *stacks, struct rt_message *message)
{
    struct heading heading = {0};
    void *bytes = NULL;
    if (stacks) {
        heading = (struct heading){&rt_no_stack, rt_no_stack.function, 0};
        if (ringtrace_stacks_export(stacks->found, &bytes, &heading.size,
                                    &(struct ringtrace_error){0}))
            rt_must(NULL);
    }
    RT_CARRY(message, heading);
    rt_stacks_carry_failure(stacks, message);
    rt_message_put(message, bytes, heading.size);
    free(bytes);
}

void rt_stacks_get(struct rt_stacks *stacks, struct rt_message *message)
{
    struct ringtrace_error error = {0};
    RT_CARRY(message, stacks->far);
    rt_stacks_carry_failure(stacks, message);
    if (ringtrace_stacks_import(stacks->found, rt_message_get(message, stacks->far.size),
                                stacks->far.size, &error))
        rt_must(NULL);
}

const void *rt_stacks_adopted(const struct rt_stacks *stacks, const void *theirs)
{
    if (!theirs || !stacks->far.no_stack)
        return theirs;
    if (theirs == stacks->far.no_stack)
        return &rt_no_stack;
    return theirs == stacks->far.no_function ? rt_no_stack.function
                                             : ringtrace_stacks_imported(stacks->found, theirs);
}

void rt_stacks_warn(const struct rt_stacks *stacks, const struct rt_trace *trace)
{
    struct census census = count_sampled(trace);
    const char *why = census.why ? census.why : "running threads were not sampled";
    if (census.incomplete == census.selected && census.selected)
        rt_trace_warn(trace, "this is no full profile: %s", why);
    else if (census.incomplete)
        rt_trace_warn(trace, "this is no full profile of %u of the %u ranks: %s", census.incomplete,
                      census.selected, why);
    if (census.sampled && census.sampled < census.selected)
        rt_trace_warn(trace, "%u of the %u ranks have no stack samples, and are left out",
                      census.selected - census.sampled, census.selected);
    if (stacks->failed)
        rt_trace_warn(trace, "some stacks are unknown: %s", stacks->first_error.message);
}

void rt_stacks_report(const struct rt_stacks *stacks, const struct rt_trace *trace)
{
    if (!stacks)
        return;
    rt_stacks_warn(stacks, trace);
    const char *problem = ringtrace_stacks_problem(stacks->found);
    if (problem)
        rt_trace_note(trace, "%s", problem);
}

void rt_stacks_close(void *stacks)
{
    if (stacks)
        ringtrace_stacks_close(((struct rt_stacks *)stacks)->found);
    free(stacks);
}

static const char *file_name(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

const char *rt_function_module_name(const struct ringtrace_function *function)
{
    return file_name(function->module);
}

/* `text` may be NULL. */
#define STARTS_WITH_ANY(text, ...) starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++) {
        size_t same = 0;
        while (text[same] && text[same] == (*prefixes)[same])
            same++;
        if (!(*prefixes)[same])
            return true;
    }
    return false;
}

static bool is_openmp(const struct ringtrace_function *function)
{
    return function->kind == RINGTRACE_FRAME_NATIVE &&
           (STARTS_WITH_ANY(rt_function_module_name(function), "libgomp", "libomp.", "libomp5",
                            "libiomp", "libnvomp", "libcraymp") ||
            STARTS_WITH_ANY(function->name, "GOMP_", "gomp_", "__kmp"));
}

static bool is_in_libc(const struct ringtrace_function *function)
{
    return STARTS_WITH_ANY(rt_function_module_name(function), "libc.so", "libc-2", "libpthread",
                           "ld-");
}

bool rt_function_is_runtime(const struct ringtrace_function *function)
{
    if (function->kind == RINGTRACE_FRAME_PYTHON)
        return STARTS_WITH_ANY(function->module, "<frozen");
    if (function->kind != RINGTRACE_FRAME_NATIVE)
        return function->kind != RINGTRACE_FRAME_CALL;
    /* Templates, and runtimes that were linked statically, are in the program's own file. */
    return is_in_libc(function) || is_openmp(function) ||
           strstr(function->module, "/" RT_MODULE_DIR "/") ||
           STARTS_WITH_ANY(rt_function_module_name(function), "libm.so", "libm-2", "libmvec",
                           "librt.", "librt-", "libdl.", "libdl-", "[vdso]", "linux-vdso",
                           "libgcc_s", "libstdc++", "libc++", "libatomic", "libgfortran",
                           "libquadmath", "libifcore", "libifport", "libimf", "libsvml", "libintlc",
                           "libirc", "libflang", "libnvf.", "libnvc.", "libnvcpumath", "libpgmath",
                           "libamdlibm", "libalm.", "libpython", "python2", "python3", "libffi",
                           "libringtrace") ||
           STARTS_WITH_ANY(function->name, "std::", "__gnu_cxx::", "_gfortran_", "__intel_",
                           "_intel_fast_");
}

static bool is_in_library(const struct ringtrace_function *function)
{
    return function->module && strstr(rt_function_module_name(function), ".so");
}

/* A stripped library keeps the names of the functions by which it is entered, unless that is
 * through a pointer, as from Python. Then its caller has the nearest name. */
static const struct ringtrace_stack *nearest_named(const struct ringtrace_stack *stack)
{
    for (const struct ringtrace_stack *frame = stack; frame; frame = frame->caller) {
        if (rt_function_is_runtime(frame->function))
            continue;
        if (!strstr(frame->function->name, "+0x"))
            return frame;
        if (!is_in_library(frame->function))
            break;
    }
    return stack;
}

const struct ringtrace_stack *rt_stack_blamed(const struct ringtrace_stack *stack)
{
    for (const struct ringtrace_stack *frame = stack; frame; frame = frame->caller)
        if (!rt_function_is_runtime(frame->function))
            return nearest_named(frame);
    return !stack->function->module && stack->caller ? stack->caller : stack;
}

const struct ringtrace_stack *rt_stack_outlined(const struct ringtrace_stack *stack)
{
    while (stack->inlined)
        stack = stack->caller;
    return stack;
}

bool rt_stack_has_program(const struct ringtrace_stack *stack)
{
    for (; stack; stack = stack->caller) {
        const struct ringtrace_function *function = stack->function;
        if (function->kind == RINGTRACE_FRAME_CALL)
            return true;
        /* OpenBLAS is often linked statically. */
        if (function->module && !rt_function_is_runtime(function) && !is_in_library(function) &&
            !strstr(function->module, "/lib/python") &&
            strcmp(function->name, "blas_thread_server") != 0)
            return true;
    }
    return false;
}

bool rt_stack_has_openmp(const struct ringtrace_stack *stack)
{
    while (stack && !is_openmp(stack->function))
        stack = stack->caller;
    return stack;
}

bool rt_stack_formats(const struct ringtrace_stack *stack)
{
    for (; stack && rt_function_is_runtime(stack->function); stack = stack->caller) {
        const char *name = stack->function->name;
        if (strstr(name, "printf") || strstr(name, "scanf") ||
            STARTS_WITH_ANY(name, "_gfortran_transfer_", "_gfortran_st_", "for_write_", "for_read_",
                            "std::ostream::", "std::istream::", "strtod"))
            return true;
    }
    return false;
}

bool rt_stack_is_prelude(const struct ringtrace_stack *stack)
{
    /* The program's entry point calls that function, and may have no symbol. */
    for (; stack && is_in_libc(stack->function); stack = stack->caller)
        if (strcmp(stack->function->name, "__libc_start_main") == 0)
            return true;
    return !stack;
}

char *rt_stack_spell_line(const struct ringtrace_stack *stack)
{
    return stack->line ? rt_sprintf("%s:%u", file_name(stack->file), stack->line) : NULL;
}

int rt_function_compare(const struct ringtrace_function *left,
                        const struct ringtrace_function *right)
{
    if (left == right)
        return 0;
    int order = strcmp(left->full_name, right->full_name);
    order = order ? order
                  : strcmp(left->module ? left->module : "", right->module ? right->module : "");
    return order ? order : RT_COMPARE(left->kind, right->kind);
}
