/* Ends as a signal handler might: inside the Nth lock that the tracer takes in this thread. Its
 * exit handler then comes back into the tracer by every way there is. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <ringtrace.h>
#include <stdlib.h>
#include <string.h>

static __thread long locks_left;

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    static int (*next)(pthread_mutex_t *);
    Dl_info caller;
    if (locks_left && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "/lib/ringtrace/") && !--locks_left)
        exit(3);
    if (!next)
        next = (int (*)(pthread_mutex_t *))dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    return next(mutex);
}

static void unload_a_library(void)
{
    dlclose(dlopen("libm.so.6", RTLD_NOW));
}

static void exchange_on_a_new_communicator(void)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, comm, &request);
    MPI_Send(NULL, 0, MPI_INT, 0, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

static void tidy_up(void)
{
    struct ringtrace_timer timer;
    ringtrace_timer_start(&timer, "tidying");
    unload_a_library();
    ringtrace_region_end("named");
    ringtrace_region_begin("last");
    ringtrace_counter_add("exits", 1);
    ringtrace_monitor_comms(NULL, 0);
    ringtrace_monitor_flush("end");
    exchange_on_a_new_communicator();
    MPI_Pcontrol(0);
    for (int i = 0; i < 200; i++)
        MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_SELF);
    ringtrace_report_timer(NULL, RINGTRACE_REPORT_TIME | RINGTRACE_REPORT_MEMORY, &timer);
    ringtrace_sampler_stop(ringtrace_sampler_start(1));
    ringtrace_timer_stop(&timer);
    ringtrace_monitor_pause();
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
    atexit(tidy_up);
    locks_left = strtol(argv[1], NULL, 10);
    MPI_Pcontrol(2);
    ringtrace_region_begin("named");
    ringtrace_monitor_comms(NULL, 0);
    unload_a_library();
    exchange_on_a_new_communicator();
    for (int i = 0; i < 200; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    locks_left = 0;
    return 0;
}
