/* The Fortran names of MPI_Init. The bindings behind them reach our PMPI_Init anyway; these exist
 * so that a Fortran program names one of this library's symbols, and --as-needed keeps it. */
#include "common/descriptors.h"
#include "front/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

static void *find_binding(const char *name, const void *caller, int *error)
{
    int saved_errno = errno;
    void *address = dlsym(RTLD_NEXT, name);
    void *library = address ? NULL : rt_object_defining(name, caller);
    if (library)
        address = dlsym(library, name);
    dlerror(); /* Our failed look-ups are not the program's. */
    if (!address) {
        rt_guest_warn("the program called %s, which no library has", name);
        if (error)
            *error = 1; /* Not MPI_SUCCESS. */
    }
    errno = saved_errno;
    return address;
}

#define FORWARD(name, parameters, arguments)                                             \
    __attribute__((visibility("default"))) void name parameters;                         \
    void name parameters                                                                 \
    {                                                                                    \
        __typeof__(name) *next =                                                         \
            (__typeof__(name) *)find_binding(#name, __builtin_return_address(0), error); \
        if (next)                                                                        \
            next arguments;                                                              \
    }

FORWARD(mpi_init_, (int *error), (error))
FORWARD(mpi_init_f08_, (int *error), (error))
FORWARD(mpi_init_thread_, (int *required, int *provided, int *error), (required, provided, error))
FORWARD(mpi_init_thread_f08_, (int *required, int *provided, int *error),
        (required, provided, error))
