/* What the generated wrappers are made of. */
#ifndef RT_WRAPPER_H
#define RT_WRAPPER_H

#include "mpi/collectives.h"
#include "mpi/completion.h"
#include "mpi/p2p.h"
#include "mpi/pcontrol.h"
#include "mpi/windows.h"
#include "mpi/world.h"

#define RT_HOT RT_INLINE
#define RT_COLD static __attribute__((noinline))
#define RT_LIST(...) __VA_ARGS__

/* A hot body is compiled twice, the second time without what the level `counts` has no use for. */
#define RT_HOT_UNTIMED (rt_this_producer && !rt_this_producer->timed && !rt_inside)
#define RT_COLD_UNTIMED false

#define RT_ENTRY_POINT(untimed, symbol, id, by_pmpi, body, parameters, ...)       \
    __attribute__((visibility("default"))) int rt_wrap_##symbol parameters;       \
    int rt_wrap_##symbol parameters                                               \
    {                                                                             \
        uintptr_t site = (uintptr_t)__builtin_return_address(0);                  \
        int(*next) parameters = (int(*) parameters)rt_mpi.next[2 * id + by_pmpi]; \
        if (untimed)                                                              \
            return body(__VA_ARGS__(struct rt_entry){site, by_pmpi, true}, next); \
        return body(__VA_ARGS__(struct rt_entry){site, by_pmpi, false}, next);    \
    }

/* Opens the one body behind MPI_X and PMPI_X. In it, `next` is where the call goes on to. */
#define RT_WRAPPER(speed, name, parameters, arguments)                                            \
    speed int wrap_##name(RT_LIST parameters, struct rt_entry entry, int(*next) parameters);      \
    RT_ENTRY_POINT(speed##_UNTIMED, name, RT_##name, false, wrap_##name, parameters,              \
                   RT_LIST arguments, )                                                           \
    RT_ENTRY_POINT(false, P##name, RT_##name, true, wrap_##name, parameters, RT_LIST arguments, ) \
    speed int wrap_##name(RT_LIST parameters, struct rt_entry entry, int(*next) parameters)

#define RT_WRAPPER_OF_VOID(name)                                           \
    RT_COLD int wrap_##name(struct rt_entry entry, int (*next)(void));     \
    RT_ENTRY_POINT(false, name, RT_##name, false, wrap_##name, (void), )   \
    RT_ENTRY_POINT(false, P##name, RT_##name, true, wrap_##name, (void), ) \
    RT_COLD int wrap_##name(struct rt_entry entry, int (*next)(void))

#endif
