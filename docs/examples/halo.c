/* Heat spreading through a box that is split among the ranks in three dimensions. At each step a
 * rank swaps faces, edges and corners with up to 26 neighbours, so messages come in three sizes.
 *
 *   mpicc -O2 -o halo halo.c
 *   ringtrace run -o trace -- mpirun -n 24 ./halo */
#include <mpi.h>
#include <stdio.h>

enum {
    CELLS = 24,       /* Along each side of a rank's block. */
    SIDE = CELLS + 2, /* With the halo. */
    STEPS = 100,
    DIRECTIONS = 27 /* Direction d is the offset (d / 9, d / 3 % 3, d % 3) - 1. */
};

struct neighbour {
    int rank;
    int direction;
    MPI_Datatype border; /* Our cells that it needs. */
    MPI_Datatype halo;   /* Where its cells go. */
};

typedef double block[SIDE][SIDE][SIDE];

/* The cells on one side of a block, `depth` layers in from the outermost. */
static MPI_Datatype side_type(const int offset[3], int depth)
{
    int sides[3] = {SIDE, SIDE, SIDE}, sizes[3], starts[3];
    for (int axis = 0; axis < 3; axis++) {
        sizes[axis] = offset[axis] ? 1 : CELLS;
        starts[axis] = offset[axis] == 0 ? 1 : offset[axis] < 0 ? depth : SIDE - 1 - depth;
    }
    MPI_Datatype type;
    MPI_Type_create_subarray(3, sides, sizes, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

static int find_neighbours(MPI_Comm grid, struct neighbour *neighbours)
{
    int dims[3], periods[3], own[3], count = 0;
    MPI_Cart_get(grid, 3, dims, periods, own);
    for (int d = 0; d < DIRECTIONS; d++) {
        int offset[3] = {d / 9 - 1, d / 3 % 3 - 1, d % 3 - 1}, place[3];
        int exists = d != DIRECTIONS / 2;
        for (int axis = 0; axis < 3; axis++) {
            place[axis] = own[axis] + offset[axis];
            exists &= place[axis] >= 0 && place[axis] < dims[axis];
        }
        if (!exists)
            continue;
        struct neighbour *next = &neighbours[count++];
        MPI_Cart_rank(grid, place, &next->rank);
        next->direction = d;
        next->border = side_type(offset, 1);
        next->halo = side_type(offset, 0);
    }
    return count;
}

static void exchange(block heat, const struct neighbour *neighbours, int count, MPI_Comm grid)
{
    MPI_Request requests[2 * DIRECTIONS];
    MPI_Status statuses[2 * DIRECTIONS];
    for (int i = 0; i < count; i++) {
        const struct neighbour *other = &neighbours[i];
        int opposite = DIRECTIONS - 1 - other->direction;
        MPI_Irecv(heat, 1, other->halo, other->rank, opposite, grid, &requests[2 * i]);
        MPI_Isend(heat, 1, other->border, other->rank, other->direction, grid,
                  &requests[2 * i + 1]);
    }
    MPI_Waitall(2 * count, requests, statuses);
}

/* Makes each cell the mean of the 27 around it, and returns their sum. */
static double smooth(block from, block to)
{
    double total = 0;
    for (int x = 1; x <= CELLS; x++)
        for (int y = 1; y <= CELLS; y++)
            for (int z = 1; z <= CELLS; z++) {
                double sum = 0;
                for (int i = x - 1; i <= x + 1; i++)
                    for (int j = y - 1; j <= y + 1; j++)
                        sum += from[i][j][z - 1] + from[i][j][z] + from[i][j][z + 1];
                to[x][y][z] = sum / DIRECTIONS;
                total += to[x][y][z];
            }
    return total;
}

int main(int argc, char **argv)
{
    static block heat[2];
    int rank, ranks, dims[3] = {0}, periods[3] = {0};
    MPI_Comm grid;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 3, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims, periods, 0, &grid);
    MPI_Comm_set_name(grid, "grid");
    MPI_Comm_rank(grid, &rank);

    struct neighbour neighbours[DIRECTIONS];
    int count = find_neighbours(grid, neighbours);
    heat[0][SIDE / 2][SIDE / 2][SIDE / 2] = 1.0 / ranks;

    for (int step = 1; step <= STEPS; step++) {
        exchange(heat[(step - 1) % 2], neighbours, count, grid);
        double own = smooth(heat[(step - 1) % 2], heat[step % 2]), total;
        if (step % 25 == 0) {
            MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, grid);
            if (rank == 0)
                printf("step %3d: %.2f%% of the heat is left\n", step, 100 * total);
        }
    }

    for (int i = 0; i < count; i++) {
        MPI_Type_free(&neighbours[i].border);
        MPI_Type_free(&neighbours[i].halo);
    }
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return 0;
}
