/* Gives another reader the layout, in terms of its own stacks and processes. */
#include "model/slices/slicing.h"

/* All that rt_profile_counts looks at. */
struct thread {
    uint32_t process;
    int32_t thread;
    bool of_mpi;
    bool hardly_works;
};

static void carry_plain(struct rt_message *message, struct rt_slicing *slicing)
{
    size_t size = slicing->trace->info->ranks * sizeof(uint32_t);
    slicing->rows.of_rank = rt_message_carry(message, slicing->rows.of_rank, size);
    slicing->columns.of_rank = rt_message_carry(message, slicing->columns.of_rank, size);
    for (size_t i = 0; i < slicing->region_count; i++) {
        rt_carry_text(message, &slicing->regions[i].name);
        rt_carry_text(message, &slicing->regions[i].filter);
    }
}

void rt_layout_put(struct rt_slicing *slicing, struct rt_message *message)
{
    RT_SCOPE;
    const struct rt_profile *profile = slicing->profile;
    carry_plain(message, slicing);
    if (!profile)
        return;
    rt_stacks_put(profile->stacks, message);
    rt_carry_entries(message, slicing->paths);
    rt_carry_entries(message, slicing->lines);
    rt_message_put(message, (const void *)slicing->leaders, slicing->leader_count * sizeof(void *));
    size_t count = profile->thread_count;
    struct thread *threads = rt_new(count + 1, sizeof *threads);
    for (size_t i = 0; i < count; i++) {
        const struct rt_thread_time *time = &profile->threads[i];
        threads[i] =
            (struct thread){time->process->index, time->thread, time->of_mpi, time->hardly_works};
    }
    RT_CARRY_ARRAY(message, threads, count);
}

/* Both they and the part's processes are in order. */
static void get_threads(struct rt_profile *profile, const struct ringtrace_run *part,
                        struct rt_message *message)
{
    const struct thread *threads = NULL;
    size_t count = 0, at = 0;
    RT_CARRY_ARRAY(message, threads, count);
    RT_EACH_OF (process, ringtrace_run_process, part)
        for (; at < count && threads[at].process <= process->index; at++)
            if (threads[at].process == process->index)
                RT_PUSH(profile->threads, profile->thread_count,
                        (struct rt_thread_time){process, threads[at].thread, threads[at].of_mpi,
                                                .hardly_works = threads[at].hardly_works});
}

void rt_layout_get(struct rt_slicing *slicing, struct rt_message *message)
{
    carry_plain(message, slicing);
    if (!slicing->profile)
        return;
    struct rt_profile *profile = rt_new(1, sizeof *profile);
    struct rt_stacks *stacks = profile->stacks =
        rt_own(rt_stacks_open(slicing->trace), rt_stacks_close);
    slicing->profile = profile;
    rt_stacks_get(stacks, message);
    struct rt_table paths = {0}, lines = {0};
    rt_carry_entries(message, &paths);
    rt_carry_entries(message, &lines);
    slicing->paths = RT_TABLE_NEW(struct rt_call_branch);
    RT_EACH_ENTRY (const struct rt_call_branch, branch, &paths)
        rt_table_get(slicing->paths,
                     &(struct rt_call_branch_key){branch->key.caller,
                                                  rt_stacks_adopted(stacks, branch->key.function)});
    slicing->lines = RT_TABLE_NEW(struct rt_function_time);
    RT_EACH_ENTRY (const struct rt_function_time, line, &lines)
        rt_table_get(slicing->lines,
                     &(struct rt_function_key){rt_stacks_adopted(stacks, line->key.function),
                                               .file = rt_stacks_adopted(stacks, line->key.file),
                                               .line = line->key.line});
    const void *const *leaders =
        (const void *const *)rt_message_get(message, slicing->leader_count * sizeof(void *));
    slicing->leaders =
        (const struct ringtrace_function **)rt_new(slicing->leader_count + 1, sizeof(void *));
    for (size_t i = 0; i < slicing->leader_count; i++)
        slicing->leaders[i] = rt_stacks_adopted(stacks, leaders[i]);
    get_threads(profile, slicing->trace->run, message);
}
