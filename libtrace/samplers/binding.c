#include "binding.h"

#include "common/table.h"
#include "core/file_io.h"
#include "formats/samples.h"
#include "sensors/threads.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREADS 1024

struct thread {
    int32_t key;
    struct rt_thread_entry entry;
    char name[16];
    char *cpus;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rt_table threads = {.key_size = sizeof(int32_t), .entry_size = sizeof(struct thread)};

/* `openmp` is NULL, or the thread's number and level. */
static void remember(const struct rt_thread_binding *binding, void *openmp)
{
    pthread_mutex_lock(&lock);
    struct thread *thread = rt_table_find(&threads, &binding->tid);
    if (!thread && threads.count < MAX_THREADS &&
        (thread = rt_table_insert(&threads, &binding->tid)))
        thread->entry = (struct rt_thread_entry){binding->tid, -1, -1, -1, 0};
    if (thread) {
        thread->entry.last_cpu = binding->last_cpu;
        thread->entry.cpu_ns = binding->cpu_ns;
        memcpy(thread->name, binding->name, sizeof thread->name);
        if (!thread->cpus || strcmp(thread->cpus, binding->cpus) != 0) {
            free(thread->cpus);
            thread->cpus = strdup(binding->cpus);
        }
        if (openmp) {
            thread->entry.omp_thread = ((const int *)openmp)[0];
            thread->entry.omp_level = ((const int *)openmp)[1];
        }
    }
    pthread_mutex_unlock(&lock);
}

void rt_binding_scan(void)
{
    int32_t tids[2 * MAX_THREADS]; /* The tracer's are among them. */
    struct rt_thread_binding binding;
    for (size_t i = 0, count = rt_threads_list(tids, sizeof tids / sizeof *tids); i < count; i++)
        if (!rt_file_io_knows_thread(tids[i]) && rt_thread_binding_read(tids[i], &binding) &&
            !rt_thread_is_tracers(&binding))
            remember(&binding, NULL);
}

void rt_binding_note_thread(void)
{
    static __thread bool noted __attribute__((tls_model("initial-exec")));
    if (noted)
        return;
    noted = true;
    int (*get_thread)(void), (*get_level)(void);
    *(void **)&get_thread = dlsym(RTLD_DEFAULT, "omp_get_thread_num");
    *(void **)&get_level = dlsym(RTLD_DEFAULT, "omp_get_level");
    if (!get_thread || !get_level) {
        dlerror();
        return;
    }
    /* Asking for the level would start LLVM's runtime, where a number above 0 shows that it runs.
     * Threads that are not OpenMP's say 0 too. */
    int openmp[] = {get_thread(), -1}, cancel_state;
    if (openmp[0] > 0)
        openmp[1] = get_level();
    struct rt_thread_binding binding;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (rt_thread_binding_read(0, &binding))
        remember(&binding, openmp[0] > 0 || binding.tid == getpid() ? openmp : NULL);
    pthread_setcancelstate(cancel_state, NULL);
}

bool rt_binding_capture(struct rt_buffer *out)
{
    bool made = true;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; made && i < threads.count; i++) {
        const struct thread *thread = rt_table_at(&threads, i);
        made = !thread->cpus || (rt_buffer_append(out, &thread->entry, sizeof thread->entry) &&
                                 rt_buffer_append(out, thread->name, strlen(thread->name) + 1) &&
                                 rt_buffer_append(out, thread->cpus, strlen(thread->cpus) + 1));
    }
    pthread_mutex_unlock(&lock);
    return made;
}
