/* Ends as a signal handler might: inside the Nth lock that the tracer takes in this thread. */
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
        strstr(caller.dli_fname, "/core.so") && !--locks_left)
        exit(3);
    if (!next)
        next = (int (*)(pthread_mutex_t *))dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    return next(mutex);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
    locks_left = strtol(argv[1], NULL, 10);
    MPI_Pcontrol(2);
    ringtrace_region_begin("named");
    ringtrace_monitor_comms(NULL, 0);
    for (int i = 0; i < 200; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    locks_left = 0;
    return MPI_Finalize();
}
