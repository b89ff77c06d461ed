/* Call sites for any answer. */
#ifndef RT_MODEL_SITES_H
#define RT_MODEL_SITES_H

#include "model/core/table.h"
#include "model/core/trace.h"

#include <ringtrace/sites.h>

struct rt_sites;

/* Never NULL. */
struct rt_sites *rt_sites_open(const struct rt_trace *trace);

/* NULL for address 0, or if the trace cannot be read. Any thread may call it. */
const struct ringtrace_site *
rt_sites_find(struct rt_sites *sites, const struct ringtrace_process *process, uint64_t address);

/* The cell of a `site` column, such as "halo.c:42"; unknown for NULL. */
struct rt_cell rt_cell_site(const struct ringtrace_site *site);

/* Those of the columns `file` and `line`. */
struct rt_cell rt_cell_site_file(const struct ringtrace_site *site);
struct rt_cell rt_cell_site_line(const struct ringtrace_site *site);

/* By file and line, then by label; NULL is last. */
int rt_site_compare(const struct ringtrace_site *left, const struct ringtrace_site *right);

/* Says why sites that were looked for are unknown, or lack a line. These two take NULL. */
void rt_sites_report(const struct rt_sites *sites, const struct rt_trace *trace);
void rt_sites_close(void *sites);

/* Says only what could not be read. */
void rt_sites_warn(const struct rt_sites *sites, const struct rt_trace *trace);

/* As those for stacks. */
struct ringtrace_share;
struct rt_message;
void rt_sites_carry_failure(struct rt_sites *sites, struct rt_message *message);
bool rt_sites_agree(struct rt_sites *sites, const struct rt_trace *trace,
                    struct ringtrace_share *share);

/* For people: its line, or else its function, or else its address; owned. NULL for no site. */
const char *rt_site_spell(const struct ringtrace_site *site);

#endif
