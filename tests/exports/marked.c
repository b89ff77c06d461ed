/* Named regions, numbered ones that cross them, a timer and a counter. */
#include <mpi.h>
#include <ringtrace.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Pcontrol(1);
    ringtrace_region_begin("solve");
    for (int step = 0; step < 3; step++) {
        struct ringtrace_timer timer;
        ringtrace_timer_start(&timer, "step");
        ringtrace_region_begin("halo");
        MPI_Barrier(MPI_COMM_WORLD);
        ringtrace_region_end("halo");
        ringtrace_counter_add("cells", step + 0.5);
        ringtrace_timer_stop(&timer);
    }
    MPI_Pcontrol(2);
    ringtrace_region_end("solve");
    MPI_Pcontrol(0);
    MPI_Finalize();
    return 0;
}
