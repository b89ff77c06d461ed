#include "file_io.h"

#include "guest.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MOST_THREADS 64
#define ATTEMPTS 20
#define PAUSE_NS 250000 /* Reading a large table of symbols takes a few of these. */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t threads[MOST_THREADS];
/* Their counts when they had last been on a CPU for this long. A clock is read ten times faster. */
static struct reading {
    clockid_t clock;
    struct timespec cpu;
    struct rt_file_io counts;
} readings[MOST_THREADS];
static struct rt_file_io settled; /* Of ended threads, and of what the program's have read here. */

static pid_t *slot_of(pid_t tid)
{
    for (size_t i = 0; i < MOST_THREADS; i++)
        if (threads[i] == tid)
            return &threads[i];
    return NULL;
}

static uint64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

size_t rt_file_io_read(int32_t tid, struct rt_file_io *io, uint64_t *calls)
{
    char path[48], text[256];
    snprintf(path, sizeof path, tid ? "/proc/self/task/%d/io" : "/proc/self/io", tid);
    size_t size = rt_read_small_file(path, text, sizeof text);
    *io = (struct rt_file_io){number_after(text, "rchar:"), number_after(text, "wchar:")};
    *calls = number_after(text, "syscr:") + number_after(text, "syscw:");
    return strstr(text, "wchar:") ? size : 0;
}

/* This reading is not yet in the counts, and adds its own size to `spent`. */
static bool add_counts(pid_t tid, struct rt_file_io *io, uint64_t *spent)
{
    struct rt_file_io counts;
    size_t size = rt_file_io_read(tid, &counts, &(uint64_t){0});
    *spent += size;
    io->read_bytes += counts.read_bytes;
    io->written_bytes += counts.written_bytes;
    return size;
}

void rt_file_io_thread_begins(void)
{
    pthread_mutex_lock(&lock);
    pid_t *slot = slot_of(0);
    if (slot) {
        *slot = (pid_t)syscall(SYS_gettid);
        readings[slot - threads].cpu = (struct timespec){0};
        pthread_getcpuclockid(pthread_self(), &readings[slot - threads].clock);
    }
    pthread_mutex_unlock(&lock);
}

void rt_file_io_thread_ends(void)
{
    pthread_mutex_lock(&lock);
    pid_t *slot = slot_of((pid_t)syscall(SYS_gettid));
    if (slot) {
        add_counts(*slot, &settled, &settled.read_bytes);
        *slot = 0;
    }
    pthread_mutex_unlock(&lock);
}

static bool add_others(pid_t self, struct rt_file_io *io, uint64_t *spent)
{
    for (size_t i = 0; i < MOST_THREADS; i++) {
        if (!threads[i] || threads[i] == self)
            continue;
        struct reading *last = &readings[i], now = {.clock = last->clock};
        if (clock_gettime(now.clock, &now.cpu) != 0 || !now.cpu.tv_nsec ||
            memcmp(&now.cpu, &last->cpu, sizeof now.cpu) != 0) {
            if (!add_counts(threads[i], &now.counts, spent))
                return false;
            *last = now;
        }
        io->read_bytes += last->counts.read_bytes;
        io->written_bytes += last->counts.written_bytes;
    }
    return true;
}

bool rt_file_io_knows_thread(int32_t tid)
{
    pthread_mutex_lock(&lock);
    bool known = slot_of(tid);
    pthread_mutex_unlock(&lock);
    return known;
}

enum outcome {
    KNOWN,
    UNREADABLE,
    DISTURBED
};

/* The other threads are read before and after the process, to see that they did nothing between. */
static enum outcome attempt(pid_t self, struct rt_file_io *io)
{
    bool is_ours = slot_of(self) != NULL;
    uint64_t unused = 0;
    uint64_t *spent = is_ours ? &unused : &settled.read_bytes;
    struct rt_file_io before = {0}, after = {0}, own = {0}, all = {0};
    if (!add_others(self, &before, spent) || (is_ours && !add_counts(self, &own, &own.read_bytes)))
        return UNREADABLE;
    own.read_bytes += settled.read_bytes + before.read_bytes;
    own.written_bytes += settled.written_bytes + before.written_bytes;
    if (!add_counts(0, &all, spent) || !add_others(self, &after, spent))
        return UNREADABLE;
    if (memcmp(&before, &after, sizeof before) != 0 || all.read_bytes < own.read_bytes ||
        all.written_bytes < own.written_bytes)
        return DISTURBED;
    *io =
        (struct rt_file_io){all.read_bytes - own.read_bytes, all.written_bytes - own.written_bytes};
    return KNOWN;
}

bool rt_file_io_of_program(struct rt_file_io *io)
{
    pid_t self = (pid_t)syscall(SYS_gettid);
    for (int attempts = 1;; attempts++) {
        pthread_mutex_lock(&lock);
        enum outcome outcome = attempt(self, io);
        pthread_mutex_unlock(&lock);
        if (outcome != DISTURBED || attempts == ATTEMPTS)
            return outcome == KNOWN;
        nanosleep(&(struct timespec){0, PAUSE_NS}, NULL);
    }
}

/* A child has none of these threads, but the API may start some in it. */
static void forget_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    memset(threads, 0, sizeof threads);
}

__attribute__((constructor)) static void follow_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}
