/* Opens the named libraries once MPI has started, and prints which files it got. */
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < argc && rank == 0; i++) {
        struct link_map *map;
        void *library = dlopen(argv[i], RTLD_NOW);
        puts(library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : dlerror());
    }
    return MPI_Finalize();
}
