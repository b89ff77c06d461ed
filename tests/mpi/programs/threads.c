/* On 1 rank: 8 threads each exchange 10,000 messages with themselves, of a size that is their tag.
 * Some are completed by the next thread, and the last receives by the main one. */
#include "scenario.h"

#include <pthread.h>
#include <string.h>

enum {
    THREADS = 8
};

static MPI_Request left_over[THREADS];

static MPI_Request passed[THREADS][2];
static pthread_barrier_t barrier;

static void *work(void *argument)
{
    int tag = (int)((MPI_Request *)argument - left_over);
    for (int i = 0; i < 10000; i++) {
        MPI_Request pair[2];
        int indices[2];
        MPI_Irecv(in + 10 * tag, 10, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &pair[0]);
        MPI_Isend(out, tag, MPI_INT, 0, tag, WORLD, &pair[1]);
        if (i % 100 == 0) {
            memcpy(passed[tag], pair, sizeof pair);
            pthread_barrier_wait(&barrier);
            memcpy(pair, passed[(tag + 1) % THREADS], sizeof pair);
            MPI_Wait(&pair[i / 100 % 2], MPI_STATUS_IGNORE);
            MPI_Waitall(2, pair, IGNORE_ALL);
            pthread_barrier_wait(&barrier);
        }
        for (int count = 0; count != MPI_UNDEFINED;)
            MPI_Testsome(2, pair, &count, indices, IGNORE_ALL);
    }
    MPI_Irecv(in + 10 * tag, 10, MPI_INT, 0, tag, WORLD, &left_over[tag]);
    MPI_Send(out, tag, MPI_INT, 0, tag, WORLD);
    return NULL;
}

int main(int argc, char **argv)
{
    int level;
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    CHECK(level == MPI_THREAD_MULTIPLE);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &left_over[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Waitall(THREADS, left_over, IGNORE_ALL);
    return MPI_Finalize();
}
