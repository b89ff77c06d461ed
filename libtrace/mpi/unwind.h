/* Finds the program's own call behind a Fortran or C++ binding library. */
#ifndef RT_UNWIND_H
#define RT_UNWIND_H

#include <stdint.h>

/* Takes the return address of the wrapper that this thread is in, and gives it back unless it lies
 * in such a library. Leaves errno alone. */
__attribute__((visibility("hidden"))) uintptr_t rt_unwind_site(uintptr_t site);

#endif
