/* Works out, with no message between the ranks, which launch this process belongs to. */
#include "common/table.h"
#include "state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? rt_hash(hash, text, strlen(text)) : rt_hash(hash, "", 0);
}

static long parent_of(long pid)
{
    char path[64], stat[1024];
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    rt_read_small_file(path, stat, sizeof stat);
    const char *name_end = strrchr(stat, ')');
    return name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
}

/* Hydra exports no job id, but its proxy's command line names mpiexec's socket and the world. */
static bool hash_hydra_proxy(uint64_t *hash)
{
    if (!getenv("PMI_FD") && !getenv("PMI_PORT"))
        return false;
    long pid = getppid();
    for (int depth = 0; pid > 0 && depth < 32; depth++, pid = parent_of(pid)) {
        char path[64], words[4096];
        snprintf(path, sizeof path, "/proc/%ld/cmdline", pid);
        const char *end = words + rt_read_small_file(path, words, sizeof words);
        if (!strstr(words, "pmi_proxy"))
            continue;
        bool found = false;
        for (const char *word = words, *next; word < end; word = next) {
            next = word + strlen(word) + 1;
            if (next < end && (!strcmp(word, "--control-port") || !strcmp(word, "--pgid"))) {
                *hash = hash_text(*hash, next);
                found |= !strcmp(word, "--control-port");
            }
        }
        return found;
    }
    return false;
}

/* The first variable shows that the launcher started this process; the others tell its launches
 * apart. A launcher that can run inside another's job comes before it. */
static const char *const launchers[][5] = {
    /* The namespace alone repeats from one container to the next. */
    {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "SLURM_JOB_ID",
     "SLURM_RESTART_COUNT"},
    {"OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"},
    {"FLUX_JOB_ID", "FLUX_KVS_NAMESPACE"},
    {"PALS_APID"},
    {"ALPS_APP_ID"},
    {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_CLUSTER_NAME"},
    {"PMI_JOBID"},
};

static bool hash_launcher_variables(uint64_t *hash)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *first = getenv(launchers[i][0]);
        if (!first)
            continue;
        /* Slurm's batch, extern and interactive steps, numbered from 2^32 down, are shells. */
        if (!strcmp(launchers[i][0], "SLURM_STEP_ID") && strtoull(first, NULL, 10) >= 0xfffffff0)
            continue;
        for (const char *const *name = launchers[i]; *name; name++)
            *hash = hash_text(*hash, getenv(*name));
        return true;
    }
    return false;
}

void rt_run_id_make(const char *label, uint64_t process, char id[17])
{
    uint64_t hash = hash_text(0, getenv(RT_NONCE_VARIABLE));
    if (*label)
        hash = hash_text(hash, label);
    else if (!hash_hydra_proxy(&hash) && !hash_launcher_variables(&hash))
        hash = process;
    snprintf(id, 17, "%016" PRIx64, hash);
}
