/* Takes its locale from the environment before MPI starts, as many programs do. Prints one and a
 * half in that locale before and after a report, and sends one message of 8 bytes. */
#include <locale.h>
#include <mpi.h>
#include <ringtrace.h>

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    int rank;
    double value = 1.5;
    struct ringtrace_timer timer;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    ringtrace_timer_start(&timer, "INIT");
    if (rank == 0) {
        MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
        printf("%.1f\n", value);
        ringtrace_report_timer(NULL, RINGTRACE_REPORT_MEMORY | RINGTRACE_REPORT_TIME, &timer);
    } else {
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    ringtrace_report_nodes(NULL, RINGTRACE_REPORT_SYSTEM_MEMORY, MPI_COMM_WORLD);
    ringtrace_counter_add("share", value);
    if (rank == 0)
        printf("%.1f\n", value);
    return MPI_Finalize();
}
