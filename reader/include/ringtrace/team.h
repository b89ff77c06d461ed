/* Reads one run with a team of processes, which may see different files and rings.
 *
 * Member 0 leads: it opens the run and asks the questions. Each member checks and sums a share of
 * the files, and the answers are those that one process would give if it saw them all. All members
 * must use the same release. The rules of <ringtrace/reader.h> apply. */
#ifndef RINGTRACE_TEAM_H
#define RINGTRACE_TEAM_H

#include <ringtrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* How members reach each other. Set `size` to sizeof the structure.
 *
 * Messages go only to and from member 0, and must arrive in order. The functions may block, and are
 * called by one thread at a time. If one fails, it must end the whole team instead of returning. */
struct ringtrace_team {
    size_t size;
    uint32_t members;
    void (*send)(uint32_t to, const void *bytes, size_t size, void *argument);
    void *(*receive)(uint32_t from, size_t *size, void *argument); /* Returns memory from malloc. */
    void *argument;
};

/* For member 0, as ringtrace_run_open. Each member looks up `path` for itself, and the run is the
 * newest that any of them finds. Of the files that have one name, the longest is read.
 *
 * A team's runs serve one caller at a time. Totals and regions are summed where the files are.
 * Whatever is read event by event, as when the clocks of several nodes are aligned, brings the
 * events to member 0 a block at a time, which is slow. */
enum ringtrace_status ringtrace_team_open(const struct ringtrace_team *team, const char *path,
                                          const struct ringtrace_open_options *options,
                                          struct ringtrace_run **run,
                                          struct ringtrace_error *error);

/* For every other member: works for member 0, which hears of any error, until it is dismissed. */
void ringtrace_team_serve(const struct ringtrace_team *team);

/* For member 0, once it has closed the team's runs. */
void ringtrace_team_dismiss(const struct ringtrace_team *team);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
