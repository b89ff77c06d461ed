#include "model/slices/sheet.h"

#include <math.h>

#define SHORTEST_SLICE_NS 1000
#define MOST_SLICES 16384

void rt_entry_merge(void *entry, const void *other)
{
    struct rt_entry *sum = entry;
    const struct rt_entry *term = other;
    sum->ns += term->ns;
    sum->count += term->count;
    sum->bytes += term->bytes;
}

/* How much of `ns` lies before a moment. Each piece of a stretch is a difference of two of these,
 * so the pieces of short slices add up to just those of long ones. */
static rt_sum time_before(const struct rt_entry_key *key, rt_sum ns, int64_t at_ns)
{
    if (at_ns >= key->to_ns || at_ns <= key->from_ns)
        return at_ns >= key->to_ns ? ns : 0;
    double share =
        ((double)at_ns - (double)key->from_ns) / ((double)key->to_ns - (double)key->from_ns);
    return (rt_sum)round((double)ns * share);
}

static void put(struct rt_sheet *sheet, const struct rt_entry *entry)
{
    rt_entry_merge(rt_table_get(sheet->entries, &entry->key), entry);
}

/* The entry is from a sheet whose slices are no longer. */
static void place(struct rt_sheet *sheet, const struct rt_entry *entry)
{
    if (!sheet->slice_ns) {
        put(sheet, entry);
        return;
    }
    const struct rt_entry_key *key = &entry->key;
    struct rt_entry piece = *entry;
    piece.key.detail = piece.key.each_ns = 0;
    piece.key.to_ns = key->from_ns - (key->from_ns - sheet->from_ns) % sheet->slice_ns;
    rt_sum before_ns = 0;
    for (bool is_first = true; is_first || piece.key.to_ns < key->to_ns; is_first = false) {
        piece.key.from_ns = piece.key.to_ns;
        piece.key.to_ns += RT_SMALLER(sheet->slice_ns, sheet->to_ns - piece.key.from_ns);
        rt_sum until_ns = piece.key.to_ns >= key->to_ns || !key->each_ns
                              ? entry->ns
                              : time_before(key, key->each_ns, piece.key.to_ns) *
                                    (entry->ns == key->each_ns ? 1 : entry->ns / key->each_ns);
        piece.ns = until_ns - before_ns;
        if (is_first || piece.ns)
            put(sheet, &piece);
        before_ns = until_ns;
        piece.count = piece.bytes = 0;
    }
}

/* The next that a sheet takes after this one. */
static int64_t longer_slice(const struct rt_sheet *sheet, int64_t slice_ns)
{
    int64_t length_ns = sheet->to_ns - sheet->from_ns;
    int64_t slices = (int64_t)RT_SMALLER(sheet->most / sheet->rows + 1, MOST_SLICES);
    do {
        slice_ns = slice_ns > length_ns / 2 ? length_ns
                   : slice_ns               ? 2 * slice_ns
                                            : SHORTEST_SLICE_NS;
    } while (slice_ns < length_ns / slices);
    return slice_ns;
}

static void place_and_fit(struct rt_sheet *sheet, const struct rt_entry *entry)
{
    place(sheet, entry);
    if (sheet->entries->count > sheet->most)
        rt_sheet_coarsen(sheet);
}

/* Exact times can make very many pieces, so a length is given up as soon as it overflows. */
void rt_sheet_coarsen_to(struct rt_sheet *sheet, int64_t slice_ns)
{
    if (slice_ns <= sheet->slice_ns)
        return;
    RT_SCOPE;
    struct rt_table *old = rt_table_new(*sheet->entries);
    *sheet->entries = RT_TABLE_OF(struct rt_entry);
    sheet->slice_ns = slice_ns;
    RT_EACH_ENTRY (struct rt_entry, entry, old)
        place_and_fit(sheet, entry);
}

bool rt_sheet_coarsen(struct rt_sheet *sheet)
{
    bool can = sheet->slice_ns < sheet->to_ns - sheet->from_ns;
    if (can)
        rt_sheet_coarsen_to(sheet, longer_slice(sheet, sheet->slice_ns));
    return can;
}

void rt_sheet_add(struct rt_sheet *sheet, struct rt_entry entry)
{
    struct rt_entry_key *key = &entry.key;
    if (key->from_ns >= sheet->to_ns || key->to_ns < key->from_ns ||
        (key->from_ns < sheet->from_ns && key->to_ns <= sheet->from_ns))
        return;
    if (key->from_ns < sheet->from_ns || key->to_ns > sheet->to_ns) {
        entry.ns =
            time_before(key, entry.ns, sheet->to_ns) - time_before(key, entry.ns, sheet->from_ns);
        if (key->from_ns < sheet->from_ns)
            entry.count = entry.bytes = 0;
        key->from_ns = RT_LARGER(key->from_ns, sheet->from_ns);
        key->to_ns = RT_SMALLER(key->to_ns, sheet->to_ns);
    }
    key->each_ns = key->to_ns > key->from_ns ? (int64_t)entry.ns : 0;
    if (!rt_entry_is_empty(&entry))
        place_and_fit(sheet, &entry);
}

void rt_sheet_merge(struct rt_sheet *sheet, const struct rt_sheet *other)
{
    rt_sheet_coarsen_to(sheet, other->slice_ns);
    RT_EACH_ENTRY (const struct rt_entry, entry, other->entries)
        place_and_fit(sheet, entry);
}
