/* How the public functions of the front library reach the recorder, which it does not link. */
#ifndef RT_FRONT_CORE_H
#define RT_FRONT_CORE_H

/* Loads the recorder, without starting it, and finds one of its symbols. NULL, after one warning,
 * if the installation is broken. Thread-safe, and leaves errno alone; keep the result. */
void *rt_front_core_symbol(const char *name);

#endif
