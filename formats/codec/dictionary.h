/* The rows of the block being encoded. Finding them is much of the drain's time, which is why this
 * is its own fixed table and not the general one.
 *
 * A row starts as one exact signature. Once a block's signatures prove not to repeat, new ones get
 * varied rows, which take any tag and size. A varied row sums the events of one size bin, and has
 * siblings, which no event names, for the others. */
#ifndef RT_DICTIONARY_H
#define RT_DICTIONARY_H

#include "formats/codec.h"

#define RT_DICTIONARY_SLOT_BITS 14
#define RT_SIZE_BINS 65

enum rt_row_trait {
    RT_ROW_IS_VARIED = 1,
    RT_ROW_IS_ODD = 2,        /* It sums folded polls, or nothing. */
    RT_ROW_NEEDS_RECORDS = 4, /* Its events have both times and a value, or are parts with times. */
    RT_ROW_HAS_VALUE = RT_HAS_VALUE,
    RT_ROW_SHARES_TIMES = RT_SAME_TIME
};

struct rt_open_row {
    struct rt_total total;
    struct rt_open_row *follower; /* The row that came next, last time. */
    uint64_t masks[5];            /* The bits of an event's signature that must equal the row's. */
    uint64_t last_value;
    uint64_t last_bytes; /* These two start at 0, and only a varied row has them. */
    uint32_t last_tag;
    uint16_t number;
    uint8_t traits;
};

struct rt_dictionary {
    uint32_t count;
    uint32_t exact_count;
    bool varying;
    struct rt_open_row nobody; /* Comes before the first row, and takes no signature. */
    uint64_t kind_values[256]; /* The last value of each kind. */
    uint16_t slots[1 << RT_DICTIONARY_SLOT_BITS]; /* 1 + a row, or 0. */
    struct rt_open_row rows[RT_BLOCK_MAX_SIGNATURES];
    uint16_t siblings[RT_BLOCK_MAX_SIGNATURES][RT_SIZE_BINS]; /* Of a varied row, likewise. */
};

void rt_dictionary_clear(struct rt_dictionary *dictionary);

/* Here and below, `first` takes the place of the signature's first word, `events` is how many the
 * block has so far, and NULL means that the row is new and the dictionary is full. */
struct rt_open_row *rt_dictionary_search(struct rt_dictionary *dictionary,
                                         const struct rt_signature *sig, uint64_t first,
                                         size_t events);

struct rt_open_row *rt_dictionary_add_sibling(struct rt_dictionary *dictionary,
                                              const struct rt_open_row *row, uint64_t bytes);

static inline bool rt_row_takes(const struct rt_open_row *row, const struct rt_signature *sig,
                                uint64_t first)
{
    const struct rt_signature *held = &row->total.sig;
    return !((rt_word_at(held, 0) ^ first) | (rt_word_at(held, 1) ^ rt_word_at(sig, 1)) |
             (rt_word_at(held, 2) ^ rt_word_at(sig, 2)) |
             ((rt_word_at(held, 3) ^ rt_word_at(sig, 3)) & row->masks[3]) |
             ((held->bytes ^ sig->bytes) & row->masks[4]));
}

/* Programs loop, so the row that followed the `previous` one last time is tried first. */
static inline struct rt_open_row *rt_dictionary_find(struct rt_dictionary *dictionary,
                                                     struct rt_open_row *previous,
                                                     const struct rt_signature *sig, uint64_t first,
                                                     size_t events)
{
    struct rt_open_row *row = previous->follower;
    if (__builtin_expect(rt_row_takes(row, sig, first), 1))
        return row;
    row = rt_dictionary_search(dictionary, sig, first, events);
    previous->follower = row ? row : previous;
    return row;
}

/* The row that sums a varied row's events of this size. */
static inline struct rt_open_row *rt_dictionary_sibling(struct rt_dictionary *dictionary,
                                                        const struct rt_open_row *row,
                                                        uint64_t bytes)
{
    uint16_t slot = dictionary->siblings[row->number][rt_size_bin(bytes)];
    return __builtin_expect(slot != 0, 1) ? &dictionary->rows[slot - 1]
                                          : rt_dictionary_add_sibling(dictionary, row, bytes);
}

#endif
