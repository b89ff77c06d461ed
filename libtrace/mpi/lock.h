/* The MPI module's locks. Their holder counts as busy, so that a signal handler's MPI calls pass
 * through instead of waiting for it. Nothing may be appended to a lane while one is held. */
#ifndef RT_MPI_LOCK_H
#define RT_MPI_LOCK_H

#include "core/guest.h"

#include <pthread.h>

static inline void rt_mpi_lock(pthread_mutex_t *lock)
{
    rt_busy++;
    pthread_mutex_lock(lock);
}

static inline void rt_mpi_unlock(pthread_mutex_t *lock)
{
    pthread_mutex_unlock(lock);
    rt_busy--;
}

#endif
