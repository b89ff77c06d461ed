/* sampled STEP[=ARGUMENT]...: spends its time in known ways, and prints for each step its name, the
 * seconds that passed, and those of the main thread's CPU time. */
#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <ringtrace.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STEP __attribute__((noinline)) static void
#define NO_TAIL_CALL __asm__ volatile("")

static double amount = 0.2;
static volatile double sink;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* A macro, so that the time is in the function that uses it. */
#define WORK(rounds)                        \
    for (int i_ = 0; i_ < (rounds); i_++) { \
        sink = sink * 0.5 + __LINE__;       \
    }
#define FOR_CPU_TIME(length)                                          \
    for (double until_ = seconds(CLOCK_THREAD_CPUTIME_ID) + (length); \
         seconds(CLOCK_THREAD_CPUTIME_ID) < until_;)
#define BURN(length) FOR_CPU_TIME(length) WORK(50000)

STEP compute(const char *unused){BURN(amount)}

STEP inner_work(void){BURN(amount)}

/* Its frame can only be found by the frame pointer, which a blocked thread does not show. */
STEP with_frame_pointer(const char *argument, void (*inner)(void))
{
    volatile char *room = alloca(64 + strlen(argument));
    room[0] = 1;
    inner();
    NO_TAIL_CALL;
}

STEP nested(const char *argument)
{
    with_frame_pointer(argument, inner_work);
    NO_TAIL_CALL;
}

STEP inner_sleep(void)
{
    usleep((useconds_t)(amount * 1e6));
    NO_TAIL_CALL;
}

STEP nap(const char *argument)
{
    with_frame_pointer(argument, inner_sleep);
    NO_TAIL_CALL;
}

STEP write_output(const char *unused)
{
    static char bytes[4 << 20];
    int file = open("output.bin", O_WRONLY | O_CREAT, 0600);
    FOR_CPU_TIME(amount)
    if (pwrite(file, bytes, sizeof bytes, 0) < 0)
        abort();
    close(file);
}

static void *helper_work(void *unused)
{
    BURN(amount)
    return NULL;
}

STEP wait_for_thread(const char *unused)
{
    pthread_t thread;
    pthread_create(&thread, NULL, helper_work, NULL);
    pthread_join(thread, NULL);
    NO_TAIL_CALL;
}

static void *brief_work(void *unused)
{
    BURN(amount / 200)
    return NULL;
}

STEP brief_threads(const char *unused)
{
    for (int i = 0; i < 200; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief_work, NULL);
        pthread_join(thread, NULL);
    }
}

STEP lopsided(const char *unused)
{
    ringtrace_region_begin("parallel");
#pragma omp parallel for num_threads(2) schedule(static, 1)
    for (int i = 0; i < 2; i++)
        if (i)
            inner_work();
    ringtrace_region_end("parallel");
}

STEP share_core(const char *unused)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pid_t self = getpid(), rival = fork();
    while (rival == 0 && getppid() == self)
        WORK(50000)
    if (rival == 0)
        _exit(0);
    BURN(amount)
    kill(rival, SIGKILL);
    waitpid(rival, NULL, 0);
}

STEP meet(const char *unused)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank)
        inner_sleep();
    MPI_Barrier(MPI_COMM_WORLD);
    NO_TAIL_CALL;
}

STEP in_odd(void){WORK(1500)}

STEP in_even(void){WORK(1500)}

STEP quick_regions(const char *unused)
{
    FOR_CPU_TIME(amount)
    for (int i = 0; i < 50; i++) {
        ringtrace_region_begin("odd");
        in_odd();
        ringtrace_region_end("odd");
        ringtrace_region_begin("even");
        in_even();
        ringtrace_region_end("even");
    }
}

STEP huge_frame(const char *unused)
{
    volatile char room[200000];
    room[0] = 1;
    inner_work();
    room[1] = room[0];
}

STEP plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*work)(void) = (void (*)(void))dlsym(library, "plugin_entry");
    FOR_CPU_TIME(amount)
    work();
    dlclose(library);
}

/* Takes a new way through 2^16 each time. */
STEP wander(unsigned way, int depth)
{
    if (!depth) {
        WORK(3000)
    } else if (way & 1) {
        wander(way / 2, depth - 1);
        sink = 1;
    } else {
        wander(way / 2, depth - 1);
        sink = 2;
    }
}

STEP many_paths(const char *unused)
{
    unsigned way = 0;
    FOR_CPU_TIME(amount)
    for (int i = 0; i < 20; i++)
        wander(way += 40503, 16);
}

/* Fails if anything has interrupted it or taken a signal. */
STEP undisturbed(const char *unused)
{
    sigset_t all, pending;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    FOR_CPU_TIME(amount)
    {
        WORK(50000)
        sigemptyset(&all);
        if (ppoll(NULL, 0, &(struct timespec){0, 1000}, &all) != 0)
            abort();
    }
    struct sigaction action;
    sigpending(&pending);
    sigaction(SIGURG, NULL, &action);
    if (!sigisemptyset(&pending) || action.sa_handler != SIG_DFL ||
        (waitpid(-1, NULL, WNOHANG | __WALL) != -1 || errno != ECHILD))
        abort();
}

static void *busy_briefly(void *barrier)
{
    for (int i = 0; i < 20; i++) {
        WORK(5000)
        usleep(10000);
    }
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return NULL;
}

/* Starts that many threads, and prints the process's status while they are there. */
STEP crowd(const char *argument)
{
    unsigned count = (unsigned)strtoul(argument, NULL, 10);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count + 1);
    pthread_t *threads = calloc(count, sizeof *threads);
    for (unsigned i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, busy_briefly, &barrier);
    pthread_barrier_wait(&barrier);
    char status[8192] = "";
    if (read(open("/proc/self/status", O_RDONLY), status, sizeof status - 1) > 0)
        fputs(status, stderr);
    pthread_barrier_wait(&barrier);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

static void *outlive_main(void *unused)
{
    inner_sleep();
    exit(0);
}

STEP end_main(const char *unused)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}

STEP undumpable(const char *unused)
{
    prctl(PR_SET_DUMPABLE, 0);
}

STEP nap_without_descriptors(const char *argument)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    int last = -1;
    for (int next; (next = open("/dev/null", O_RDONLY)) >= 0;)
        last = next;
    nap(argument);
    for (int i = 0; i < 16; i++)
        close(last - i);
}

/* The number after the label in a thread's status, if that holds the words too; else -1. */
static long from_status(const char *path, const char *words, const char *label)
{
    char text[8192] = "";
    int file = open(path, O_RDONLY);
    const char *found = read(file, text, sizeof text - 1) > 0 ? strstr(text, label) : NULL;
    close(file);
    return found && strstr(text, words) ? strtol(found + strlen(label), NULL, 10) : -1;
}

/* On a busy machine it could be late for the first step. It sleeps after each round, and may block
 * once or twice on its way to the first. */
static void await_sampler(void)
{
    glob_t threads;
    if (glob("/proc/self/task/*/status", 0, NULL, &threads) != 0)
        return;
    for (char **path = threads.gl_pathv; *path; path++) {
        long sleeps;
        while ((sleeps = from_status(*path, "ringtrace-stack", "\nvoluntary_ctxt_switches:")) >=
                   0 &&
               sleeps < 3)
            usleep(10000);
    }
    globfree(&threads);
}

static int stop_during_round(struct dl_phdr_info *info, size_t size, void *unused)
{
    usleep(250000); /* The next round begins, and waits for the loader's lock. */
    return raise(SIGSTOP) == 0;
}

/* As if a batch system suspended it; with an argument, while the sampler is at work. It naps as
 * soon as it goes on. */
STEP suspended(const char *argument)
{
    pid_t self = getpid();
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", self);
    if (fork() == 0) {
        while (from_status(path, "(stopped)", "\nPid:") < 0 && getppid() == self)
            usleep(1000);
        usleep(1500000);
        for (; kill(self, SIGCONT) == 0; usleep(10000))
            ;
        _exit(0);
    }
    if (*argument)
        dl_iterate_phdr(stop_during_round, NULL);
    else
        raise(SIGSTOP);
    nap(argument);
}

STEP pause_recording(const char *argument)
{
    MPI_Pcontrol(*argument == '0');
}

STEP set_amount(const char *argument)
{
    amount = strtod(argument, NULL);
}

STEP forever(const char *unused)
{
    for (;;) {
        WORK(500000)
        usleep(1);
    }
}

#define NAMED(function)     \
    {                       \
#function, function \
    }
static const struct {
    const char *name;
    void (*run)(const char *argument);
} steps[] = {NAMED(compute),         NAMED(nested),          NAMED(nap),
             NAMED(write_output),    NAMED(wait_for_thread), NAMED(brief_threads),
             NAMED(lopsided),        NAMED(share_core),      NAMED(meet),
             NAMED(quick_regions),   NAMED(huge_frame),      NAMED(plugin),
             NAMED(many_paths),      NAMED(undisturbed),     NAMED(crowd),
             NAMED(end_main),        NAMED(undumpable),      NAMED(nap_without_descriptors),
             NAMED(suspended),       NAMED(forever),         NAMED(pause_recording),
             {"seconds", set_amount}};

int main(int argc, char **argv)
{
    /* Without MPI it starts much sooner. */
    int with_mpi = getenv("OMPI_COMM_WORLD_RANK") || getenv("PMI_RANK");
    if (with_mpi)
        MPI_Init(&argc, &argv);
    ringtrace_region_begin("begun");
    ringtrace_region_end("begun");
    await_sampler();
    for (char **word = argv + 1; *word; word++) {
        char *argument = *word;
        const char *name = strsep(&argument, "=");
        size_t index = 0;
        while (strcmp(steps[index].name, name) != 0)
            index++;
        double start = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_THREAD_CPUTIME_ID);
        steps[index].run(argument ? argument : "");
        printf("%s %f %f\n", name, seconds(CLOCK_MONOTONIC) - start,
               seconds(CLOCK_THREAD_CPUTIME_ID) - cpu);
        fflush(stdout);
    }
    if (with_mpi)
        MPI_Finalize();
    return 0;
}
