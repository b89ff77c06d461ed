/* A fuzzer's input is a recipe for files. It holds blocks without their LZ4 and checksums, which
 * would turn nearly every change into "damaged" before a parser saw it. Marks divide it into parts,
 * so a part may grow or shrink without upsetting those after it. */
#ifndef RT_RECIPE_H
#define RT_RECIPE_H

#include "formats/block.h"

#define RT_RECIPE_MARK "\xf5\xa7\xc1"
#define RT_RECIPE_MARK_SIZE (sizeof RT_RECIPE_MARK - 1)
#define RT_RECIPE_MOST_ZEROS (256U << 10) /* A smaller file is not opened by its index. */
#define RT_RECIPE_STEM "0"                /* Of the rings' trace file and outbox. */

/* The byte after a mark. Other parts are skipped. */
enum rt_recipe_part {
    RT_PART_FILE = 'F',   /* Begins a trace file or merged file, with its header. */
    RT_PART_STATE = 'S',  /* Begins the state file that goes with the trace file before it. */
    RT_PART_TEXT = 'T',   /* Begins a .prof file, with these bytes. */
    RT_PART_HEADER = 'H', /* Begins a block: its header, up to `sections`. */
    RT_PART_FIRST = '0',  /* The sections of that block. */
    RT_PART_SECOND = '1',
    /* Its kind as a u32, its id and its bytes. These make the block's first section, and place it
     * after the file's earlier definitions. */
    RT_PART_DEFINITION = 'D',
    RT_PART_BYTES = 'B', /* Go into the file as they are. */
    RT_PART_ZEROS = 'Z', /* A u32: so many go into the file, up to RT_RECIPE_MOST_ZEROS. */
    /* Begins the outbox of the rings, with its first slots. The blocks that follow are the first
     * slot's parcel, and go on from those of the trace file before it. */
    RT_PART_OUTBOX = 'O',
    RT_PART_RING = 'R' /* A ring without its `output`, which no input may choose. */
};

/* Takes the next part off `rest`, and returns its type; or -1 at the end. */
int rt_recipe_next(struct rt_bytes *rest, struct rt_bytes *part);

/* Where files go, in the current folder. The trace files are 0.rt, 1.rt and so on. */
#define RT_RECIPE_PATH "T"
#define RT_RECIPE_RINGS "rings"

enum rt_recipe_kind {
    RT_RECIPE_TRACE,  /* Trace files and state files. */
    RT_RECIPE_MERGED, /* One file, in the place of the folder. */
    RT_RECIPE_RING,   /* The same as a trace, with a ring. */
    RT_RECIPE_PROF
};

/* Makes RT_RECIPE_PATH and RT_RECIPE_RINGS. Aborts if it cannot. */
void rt_recipe_follow(enum rt_recipe_kind kind, const uint8_t *recipe, size_t size);

#endif
