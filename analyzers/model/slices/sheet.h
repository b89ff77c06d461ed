/* Amounts over time, in a bounded number of entries. A sheet keeps each stretch of time as it is
 * given for as long as they fit. Then it sums them in equal slices, and doubles their length
 * whenever it overflows again. Sums stay exact either way, and what it comes to depends on no
 * order, so sheets can be filled apart and merged. */
#ifndef RT_SLICES_SHEET_H
#define RT_SLICES_SHEET_H

#include "model/core/table.h"

/* What a sheet does not use is 0. */
struct rt_entry {
    struct rt_entry_key {
        int64_t from_ns;
        int64_t to_ns;
        /* These two are given up with the exact times. The second is the sheet's own. */
        uint64_t detail;
        int64_t each_ns; /* Of each of the like stretches that it sums. */
        const void *group;
        uint32_t what;
        uint32_t other;
        uint16_t row;
        uint16_t regions; /* A bit for each that holds it. */
        uint16_t kind;
        uint16_t sheet;
    } key;
    rt_sum ns;    /* Is spread evenly over the stretch. */
    rt_sum count; /* These two belong to its start. */
    rt_sum bytes;
};

struct rt_sheet {
    int64_t from_ns;
    int64_t to_ns;
    size_t most;      /* Entries. One slice may hold more. */
    uint32_t rows;    /* How many are expected. */
    int64_t slice_ns; /* 0 while times are exact. */
    struct rt_table *entries;
};

static inline bool rt_entry_is_empty(const struct rt_entry *entry)
{
    return !entry->ns && !entry->count && !entry->bytes;
}

/* An rt_analysis's `merge`. */
void rt_entry_merge(void *entry, const void *other);

/* Takes the part of it that lies within the sheet's time. */
void rt_sheet_add(struct rt_sheet *sheet, struct rt_entry entry);

/* Takes the entries of a sheet that began like it. */
void rt_sheet_merge(struct rt_sheet *sheet, const struct rt_sheet *other);

/* These two go further if the entries do not fit. The first is false if it has only one slice. The
 * second takes a length that a like sheet has. */
bool rt_sheet_coarsen(struct rt_sheet *sheet);
void rt_sheet_coarsen_to(struct rt_sheet *sheet, int64_t slice_ns);

#endif
