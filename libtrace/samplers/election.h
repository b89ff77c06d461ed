/* Chooses the one process of a run that reads its node's sensors, through locks on a small file in
 * ring_dir. The last process to leave removes the file. Thread-safe. */
#ifndef RT_SAMPLERS_ELECTION_H
#define RT_SAMPLERS_ELECTION_H

#include "formats/block.h"

/* True if this process is the reader, or has just become it. Ask again and again: the reader may
 * end, and the program may close the file. */
bool rt_election_try(void);

/* Why this process cannot stand, as an error number; else 0. */
int rt_election_error(void);

/* For the reader: what it leaves to a successor, and what its predecessor left. */
void rt_election_bequeath(struct rt_bytes bytes);
size_t rt_election_inherit(void *bytes, size_t capacity);

/* Stands no more. A reader stays one until its process ends, unless it `resigns`. */
void rt_election_leave(bool resigns);

#endif
