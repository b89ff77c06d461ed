#include "reader/store/assembly.h"

#include "reader/store/blocks.h"
#include "reader/store/scan.h"
#include "reader/support/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ringtrace_run *rt_run_make(unsigned threads)
{
    struct ringtrace_run *run = calloc(1, sizeof *run);
    if (run) {
        rt_pool_open(&run->pool);
        run->info.threads = rt_workers_count(threads);
    }
    return run;
}

struct rt_process *rt_process_add(struct ringtrace_run *run, uint64_t id)
{
    struct rt_process *process = calloc(1, sizeof *process);
    if (!process || !RT_PUSH(run->processes, process)) {
        free(process);
        return NULL;
    }
    process->id = id;
    return process;
}

bool rt_source_add(struct ringtrace_run *run, const char *folder, const char *stem,
                   const char *suffix)
{
    struct rt_source source = {.is_state = strcmp(suffix, RT_STATE_SUFFIX) == 0};
    if (asprintf(&source.path, "%s/%s%s", folder, stem, suffix) < 0)
        return false;
    if (RT_PUSH(run->sources, source))
        return true;
    free(source.path);
    return false;
}

bool rt_source_index(struct ringtrace_run *run, uint32_t index, struct rt_process *process)
{
    struct rt_source *source = &RT_ITEMS(run->sources, struct rt_source)[index];
    struct rt_buffer window = {0};
    struct rt_scan scan;
    struct rt_scanned block;
    bool done = true;
    rt_scan_open(&scan, source, &window);
    while (done && rt_scan_next(&scan, &block)) {
        if (block.header.process != process->id)
            continue;
        uint64_t offset = source->is_state ? source->held.size : block.offset;
        done = rt_index_add(process, &block.header, index, offset) &&
               (!source->is_state ||
                rt_buffer_append(&source->held, block.bytes, rt_block_size(&block.header)));
    }
    rt_scan_close(&scan);
    free(window.data);
    return done;
}
