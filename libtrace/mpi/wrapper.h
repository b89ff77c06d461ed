/* What the generated wrappers are made of. They are compact, and take any case. The commonest calls
 * have quick wrappers in front of them: see quick.h. */
#ifndef RT_WRAPPER_H
#define RT_WRAPPER_H

#ifndef RT_INLINE
#define RT_INLINE static inline
#endif

#include "mpi/collectives.h"
#include "mpi/completion.h"
#include "mpi/files.h"
#include "mpi/p2p.h"
#include "mpi/pcontrol.h"
#include "mpi/windows.h"
#include "mpi/world.h"

#define RT_LIST(...) __VA_ARGS__

/* The empty asm keeps an entry point from jumping to its body, since a sampled stack tells the call
 * by it. */
#define RT_ENTRY_POINT(symbol, by_pmpi, body, parameters)                          \
    int symbol parameters;                                                         \
    int symbol parameters                                                          \
    {                                                                              \
        struct rt_entry entry = {(uintptr_t)__builtin_return_address(0), by_pmpi}; \
        int result = body;                                                         \
        __asm__ volatile("");                                                      \
        return result;                                                             \
    }

#define RT_GENERAL_BODY(name, parameters) \
    __attribute__((noinline)) int rt_general_##name(RT_LIST parameters, struct rt_entry entry)

#define RT_NEXT(name, parameters) ((int(*) parameters)rt_mpi.next[2 * RT_##name + entry.by_pmpi])

/* Opens the one body behind MPI_X and PMPI_X. In it, `next` is where the call goes on to. */
#define RT_WRAPPER(name, parameters, arguments)                                                    \
    static inline __attribute__((always_inline)) int wrap_##name(                                  \
        RT_LIST parameters, struct rt_entry entry, int(*next) parameters);                         \
    RT_GENERAL_BODY(name, parameters);                                                             \
    RT_GENERAL_BODY(name, parameters)                                                              \
    {                                                                                              \
        return wrap_##name(RT_LIST arguments, entry, RT_NEXT(name, parameters));                   \
    }                                                                                              \
    RT_ENTRY_POINT(rt_wrap_##name, false, rt_general_##name(RT_LIST arguments, entry), parameters) \
    RT_ENTRY_POINT(rt_wrap_P##name, true, rt_general_##name(RT_LIST arguments, entry), parameters) \
    static inline int wrap_##name(RT_LIST parameters, struct rt_entry entry, int(*next) parameters)

#define RT_WRAPPER_OF_VOID(name)                                                                \
    static __attribute__((noinline)) int wrap_##name(struct rt_entry entry, int (*next)(void)); \
    RT_ENTRY_POINT(rt_wrap_##name, false, wrap_##name(entry, RT_NEXT(name, (void))), (void))    \
    RT_ENTRY_POINT(rt_wrap_P##name, true, wrap_##name(entry, RT_NEXT(name, (void))), (void))    \
    static int wrap_##name(struct rt_entry entry, int (*next)(void))

#endif
