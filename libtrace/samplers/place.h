/* The regions that the process is in: its MPI_Pcontrol region, and the main thread's named ones. */
#ifndef RT_SAMPLERS_PLACE_H
#define RT_SAMPLERS_PLACE_H

#include <stdint.h>

#define RT_PLACE_DEPTH 64

/* The labels that a sample counts towards: RT_LABEL_ALL, the number, then names from the outside.
 */
struct rt_place {
    unsigned count;
    int32_t labels[RT_PLACE_DEPTH + 2];
};

enum rt_move {
    RT_MOVE_NONE,
    RT_MOVE_NAMED,
    RT_MOVE_NUMBERED
};

/* How the recorder's regions, as this thread sees them, differ from the place. */
enum rt_move rt_place_compare(void);

/* Makes them the same. */
void rt_place_follow(void);

/* Any thread may ask. During a move, it gets some of the old labels and some of the new. */
void rt_place_get(struct rt_place *place);

#endif
