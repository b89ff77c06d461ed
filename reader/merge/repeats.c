/* A piece is a repeat if another of its kind holds all of its blocks: the same file again, a copy,
 * an earlier copy, or a copy that was damaged on the way. */
#include "reader/merge/merge.h"

#include <stdlib.h>
#include <string.h>

static unsigned kind_of(const struct rt_piece *piece)
{
    return piece->note.flags & (RT_PIECE_STATE | RT_PIECE_RING);
}

static bool measure(struct ringtrace_merge *merge, struct rt_merge_input *input,
                    struct ringtrace_error *error)
{
    struct rt_piece_scan scan;
    struct rt_scanned block;
    rt_piece_scan_open(&scan, &input->piece, &merge->windows[0]);
    while (rt_piece_scan_next(&scan, &block))
        input->valid_bytes += rt_block_size(&block.header);
    bool done = rt_piece_scan_close(&scan, error);
    input->damaged = scan.file.failure || scan.file.bad_bytes || scan.file.tail_bytes;
    return done;
}

/* A header stands for its block, since it holds the checksums of the sections. */
static bool find_whether_within(struct ringtrace_merge *merge, const struct rt_piece *part,
                                const struct rt_piece *whole, bool *within,
                                struct ringtrace_error *error)
{
    struct rt_piece_scan scans[2];
    struct rt_scanned wanted;
    struct rt_scanned found;
    rt_piece_scan_open(&scans[0], part, &merge->windows[0]);
    rt_piece_scan_open(&scans[1], whole, &merge->windows[1]);
    *within = true;
    while (*within && rt_piece_scan_next(&scans[0], &wanted)) {
        do
            *within = rt_piece_scan_next(&scans[1], &found);
        while (*within && memcmp(&wanted.header, &found.header, sizeof found.header) != 0);
    }
    bool done = rt_piece_scan_close(&scans[0], error);
    return rt_piece_scan_close(&scans[1], error) && done;
}

/* State files first, as they are read; of a kind, the best first. */
static int compare_worth(const void *left, const void *right)
{
    const struct rt_merge_input *a = left;
    const struct rt_merge_input *b = right;
    unsigned a_order = kind_of(&a->piece) ^ RT_PIECE_STATE;
    unsigned b_order = kind_of(&b->piece) ^ RT_PIECE_STATE;
    if (a_order != b_order)
        return RT_COMPARE(a_order, b_order);
    if (a->valid_bytes != b->valid_bytes)
        return RT_COMPARE(b->valid_bytes, a->valid_bytes);
    if (a->damaged != b->damaged)
        return RT_COMPARE(a->damaged, b->damaged);
    return a->operand != b->operand ? RT_COMPARE(a->operand, b->operand)
                                    : rt_piece_compare(&a->piece, &b->piece);
}

bool rt_merge_choose(struct ringtrace_merge *merge, struct rt_merge_input *inputs, size_t count,
                     struct rt_buffer *pieces, struct ringtrace_error *error)
{
    size_t of_kind[(RT_PIECE_STATE | RT_PIECE_RING) + 1] = {0};
    for (size_t i = 0; i < count; i++)
        of_kind[kind_of(&inputs[i].piece)] += !inputs[i].ring_stem;
    for (size_t i = 0; i < count; i++)
        if (!inputs[i].ring_stem && of_kind[kind_of(&inputs[i].piece)] > 1 &&
            !measure(merge, &inputs[i], error))
            return false;
    qsort(inputs, count, sizeof *inputs, compare_worth);

    for (size_t i = 0; i < count; i++) {
        const struct rt_piece *piece = &inputs[i].piece;
        if (inputs[i].ring_stem)
            continue;
        bool repeated = false;
        RT_EACH (const struct rt_piece, kept, *pieces)
            if (!repeated && kind_of(kept) == kind_of(piece) &&
                !find_whether_within(merge, piece, kept, &repeated, error))
                return false;
        merge->info.repeated_files += repeated;
        if (!repeated && !RT_PUSH(*pieces, *piece))
            return rt_fail_memory(error);
    }
    return true;
}
