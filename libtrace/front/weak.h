/* A program may test a weak reference to learn whether its MPI has a function. The loader binds it
 * to this library's stub even if the MPI has none. */
#ifndef RT_WEAK_H
#define RT_WEAK_H

/* Makes such references NULL again, in all that is loaded. `library` is the MPI, or NULL if only
 * the global scope counts. It may change errno and dlerror. */
void rt_weak_references_correct(void *library);

#endif
