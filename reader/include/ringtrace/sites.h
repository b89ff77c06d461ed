/* Turns the sites in a trace into functions, files and lines. */
#ifndef RINGTRACE_SITES_H
#define RINGTRACE_SITES_H

#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* One place in the source, and one object for all processes and addresses that share it, so
 * pointers can be compared. What is unknown is NULL, or line 0. */
struct ringtrace_site {
    /* The best of "halo.c:42", "lmp+0x1f20" (the return address in that file) and "0x7f10c2". */
    const char *label;
    const char *function;
    const char *file;
    const char *module; /* The path of the program or library; NULL for a line of Python. */
    uint32_t line;
};

struct ringtrace_sites;

/* Reads nothing yet. The run must outlive the result, which owns all that it hands out. */
enum ringtrace_status ringtrace_sites_open(const struct ringtrace_run *run,
                                           struct ringtrace_sites **sites,
                                           struct ringtrace_error *error);
void ringtrace_sites_close(struct ringtrace_sites *sites);

/* For a new one: it reads no binary, so its sites have only a module and an address in that. Each
 * address of each build is then an object of its own. */
void ringtrace_sites_ignore_binaries(struct ringtrace_sites *sites);

/* Sets *site for a subject's `site`; to NULL if that is 0. A binary is read only if it is the one
 * that ran, at its path then or in the current folder. Any thread may call this; it takes a lock.
 */
enum ringtrace_status ringtrace_sites_find(struct ringtrace_sites *sites,
                                           const struct ringtrace_process *process,
                                           uint64_t address, const struct ringtrace_site **site,
                                           struct ringtrace_error *error);

/* Why sites found so far lack a line, and the way out. NULL past the last. */
const char *ringtrace_sites_problem(struct ringtrace_sites *sites, size_t index);

/* For the readers of a parallel run, each with sites of its own, as ringtrace_share_gather. All get
 * RINGTRACE_ERROR_NOT_FOUND if one has looked for a binary in which reader 0 finds more, or less.
 */
struct ringtrace_share;
enum ringtrace_status ringtrace_sites_agree(struct ringtrace_sites *sites,
                                            struct ringtrace_share *share,
                                            struct ringtrace_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
