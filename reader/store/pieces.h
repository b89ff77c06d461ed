/* A piece is what one trace or state file holds: either that file, or its copy in a merged one. */
#ifndef RT_PIECES_H
#define RT_PIECES_H

#include "formats/merged.h"
#include "reader/store/scan.h"

struct rt_piece {
    char *path;                /* Of the original. */
    char *container;           /* The merged file that holds it, or NULL. */
    struct rt_piece_note note; /* Without a container, only its flags are set. */
};

/* These two add to an array of struct rt_piece, which is to be closed after failure too. */

/* The files of a run's folder, or the one file that `path` is. Merged files are not looked into. */
bool rt_pieces_add_files(struct rt_buffer *pieces, const char *path, struct ringtrace_error *error);

/* The pieces of a merged file: by its index or, if that is damaged, by reading all of it. Bytes
 * that no note accounts for become pieces that are named after the merged file. */
bool rt_pieces_add_merged(struct rt_buffer *pieces, const char *path,
                          struct ringtrace_error *error);

void rt_piece_close(struct rt_piece *piece);
void rt_pieces_close(struct rt_buffer *pieces);

/* By path. */
int rt_piece_compare(const void *a, const void *b);

/* Must not be moved while it is open. */
struct rt_piece_scan {
    const struct rt_piece *piece;
    struct rt_scan scan;
    struct rt_source file;
    bool merged; /* The scan stopped, as the piece has turned out to be a merged file. */
};

void rt_piece_scan_open(struct rt_piece_scan *scan, const struct rt_piece *piece,
                        struct rt_buffer *window);
bool rt_piece_scan_next(struct rt_piece_scan *scan, struct rt_scanned *block);

/* Leaves in scan->file what is wrong with the piece, in the original or since; its path is the
 * piece's own. Fails only for want of memory or descriptors, which must not pass for damage. */
bool rt_piece_scan_close(struct rt_piece_scan *scan, struct ringtrace_error *error);

#endif
