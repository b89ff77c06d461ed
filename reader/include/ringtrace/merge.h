/* Joins the files of a run into one, which ringtrace_run_open reads like the folder. The
 * conventions are those of <ringtrace/reader.h>. */
#ifndef RINGTRACE_MERGE_H
#define RINGTRACE_MERGE_H

#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct ringtrace_merge;

/* Finds the pieces of one run in trace folders, runs' folders, single files, merged files and this
 * node's rings, reading little of each. The run is options->run, or else the newest; a path that
 * does not hold it is RINGTRACE_ERROR_ARGUMENT. `options` may be NULL. */
enum ringtrace_status ringtrace_merge_open(const char *const *paths, size_t count,
                                           const struct ringtrace_open_options *options,
                                           struct ringtrace_merge **merge,
                                           struct ringtrace_error *error);
void ringtrace_merge_close(struct ringtrace_merge *merge);

/* True if the file is one of the inputs, and so must not be overwritten. */
bool ringtrace_merge_reads(const struct ringtrace_merge *merge, const char *path);

/* Writes the merged file, once, to a descriptor that need not be seekable, holding one process in
 * memory at a time. After a failure what was written is useless. */
enum ringtrace_status ringtrace_merge_write(struct ringtrace_merge *merge, int fd,
                                            struct ringtrace_error *error);

struct ringtrace_merge_info {
    const char *id;
    uint32_t runs_in_folder; /* The most that one of the paths holds. */
    /* The rest is known once the file is written. */
    uint32_t ranks;
    uint32_t processes;
    uint64_t repeated_files; /* Left out, because another holds all that they do. */
    uint64_t file_bytes;
    bool complete;
};

const struct ringtrace_merge_info *ringtrace_merge_info(const struct ringtrace_merge *merge);

/* What the written file lacks, in brief; opening it gives the details. NULL past the last. */
const struct ringtrace_problem *ringtrace_merge_problem(const struct ringtrace_merge *merge,
                                                        size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
