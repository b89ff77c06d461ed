/* MPI and OpenMP, with as many timer readings before MPI starts as its argument says. */
#include <mpi.h>
#include <ringtrace.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    struct ringtrace_timer timer;
    for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--) {
        ringtrace_timer_start(&timer, "before");
        ringtrace_timer_stop(&timer);
    }
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    ringtrace_region_begin("solve");
#pragma omp parallel num_threads(2)
    ringtrace_counter_add("threads", 1);
    ringtrace_region_begin("halo");
    MPI_Barrier(MPI_COMM_WORLD);
    ringtrace_region_end("halo");
    ringtrace_region_end("solve");

    ringtrace_report(stdout, RINGTRACE_REPORT_PARALLEL | RINGTRACE_REPORT_RANK_0);
    ringtrace_report(stdout, RINGTRACE_REPORT_BINDING);
    ringtrace_report_nodes(stdout, RINGTRACE_REPORT_MEMORY | RINGTRACE_REPORT_SYSTEM_MEMORY,
                           MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
