#include "model/core/sites.h"

#include "model/core/message.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct rt_sites {
    struct ringtrace_sites *found;
    atomic_bool failed;
    struct ringtrace_error first_error;
};

struct rt_sites *rt_sites_open(const struct rt_trace *trace)
{
    struct rt_sites *sites = rt_allocate(1, sizeof *sites);
    ringtrace_sites_open(trace->run, &sites->found, &sites->first_error);
    rt_must(sites->found);
    return sites;
}

const struct ringtrace_site *
rt_sites_find(struct rt_sites *sites, const struct ringtrace_process *process, uint64_t address)
{
    const struct ringtrace_site *site;
    struct ringtrace_error error;
    if (ringtrace_sites_find(sites->found, process, address, &site, &error) != RINGTRACE_OK &&
        !atomic_exchange(&sites->failed, true))
        sites->first_error = error;
    return site;
}

const char *rt_site_spell(const struct ringtrace_site *site)
{
    if (!site || site->line || !site->function)
        return site ? site->label : NULL;
    /* C++'s parameters are in the last pair of brackets. */
    const char *name = site->function, *end = strrchr(name, ')');
    for (int depth = 1; end && end > name && depth;) {
        end--;
        depth += (*end == ')') - (*end == '(');
    }
    return end && end > name ? rt_format("%.*s", (int)(end - name), name) : name;
}

struct rt_cell rt_cell_site(const struct ringtrace_site *site)
{
    return rt_cell_text(site ? site->label : NULL);
}

struct rt_cell rt_cell_site_file(const struct ringtrace_site *site)
{
    return rt_cell_text(site ? site->file : NULL);
}

struct rt_cell rt_cell_site_line(const struct ringtrace_site *site)
{
    return site && site->line ? rt_cell_integer(site->line) : rt_cell_unknown();
}

static int compare_texts(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) : !left - !right;
}

int rt_site_compare(const struct ringtrace_site *left, const struct ringtrace_site *right)
{
    if (!left || !right)
        return !left - !right;
    int order = compare_texts(left->file, right->file);
    order = order ? order : RT_COMPARE(left->line, right->line);
    order = order ? order : compare_texts(left->label, right->label);
    order = order ? order : compare_texts(left->function, right->function);
    return order ? order : compare_texts(left->module, right->module);
}

void rt_sites_carry_failure(struct rt_sites *sites, struct rt_message *message)
{
    struct ringtrace_error error = {0};
    if (sites && sites->failed)
        error = sites->first_error;
    RT_CARRY(message, error);
    if (sites && error.status && !atomic_exchange(&sites->failed, true))
        sites->first_error = error;
}

void rt_sites_warn(const struct rt_sites *sites, const struct rt_trace *trace)
{
    if (sites && sites->failed)
        rt_trace_warn(trace, "some sites are unknown: %s", sites->first_error.message);
}

void rt_sites_report(const struct rt_sites *sites, const struct rt_trace *trace)
{
    rt_sites_warn(sites, trace);
    const char *problem;
    for (size_t i = 0; sites && (problem = ringtrace_sites_problem(sites->found, i)); i++)
        rt_trace_note(trace, "%s", problem);
}

bool rt_sites_agree(struct rt_sites *sites, const struct rt_trace *trace,
                    struct ringtrace_share *share)
{
    struct ringtrace_error error;
    return rt_trace_check(trace, ringtrace_sites_agree(sites->found, share, &error), &error);
}

void rt_sites_close(void *sites)
{
    if (sites)
        ringtrace_sites_close(((struct rt_sites *)sites)->found);
    free(sites);
}
