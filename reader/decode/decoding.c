#include "reader/decode/decoding.h"

#include "formats/calls/calls.h"
#include "reader/decode/numbering.h"

#include <stdlib.h>

void rt_decoding_open(struct rt_decoding *decoding, const struct ringtrace_run *run)
{
    *decoding = (struct rt_decoding){0};
    rt_loader_open(&decoding->loader, run);
}

void rt_decoding_close(struct rt_decoding *decoding)
{
    rt_loader_close(&decoding->loader);
    rt_decoder_close(decoding->decoder);
    free(decoding->totals.data);
    free(decoding->events.data);
    free(decoding->rows.data);
    free(decoding->sorting);
}

static bool make_room(struct rt_decoding *decoding, bool with_events)
{
    const struct rt_block_header *header = &decoding->loader.header;
    size_t events = with_events ? header->count : 0;
    if (with_events && !decoding->decoder && !(decoding->decoder = rt_decoder_open()))
        return false;
    return rt_buffer_resize(&decoding->totals, (header->rows + events) * sizeof(struct rt_total)) &&
           rt_buffer_resize(&decoding->events, events * sizeof(struct rt_decoded));
}

bool rt_decoding_load(struct rt_decoding *decoding, const struct rt_process *process,
                      const struct rt_block *block, bool with_events, struct ringtrace_error *error)
{
    struct rt_loader *loader = &decoding->loader;
    const struct rt_block_header *header = &loader->header;
    if (!rt_loader_load(loader, process, block, RT_LOAD_FIRST | (with_events ? RT_LOAD_SECOND : 0),
                        error))
        return false;
    if (!make_room(decoding, with_events))
        return rt_fail_memory(error);
    struct rt_total *totals = RT_ITEMS(decoding->totals, struct rt_total);
    size_t rows = header->rows;
    bool done = rt_totals_decode(header, loader->sections[0].data, totals) &&
                (!with_events ||
                 rt_events_decode(decoding->decoder, header, loader->sections[1].data, totals,
                                  RT_ITEMS(decoding->events, struct rt_decoded), &rows));
    decoding->totals.size = rows * sizeof *totals;
    for (size_t i = 0; done && rt_rare(process)->numbering && i < rows; i++)
        rt_signature_renumber(rt_rare(process)->numbering, &totals[i].sig);
    return done || rt_loader_refuse(loader, process, block, error);
}

struct rt_row rt_row_make(const struct ringtrace_run *run, const struct rt_selection *selection,
                          const struct rt_process *process, const struct rt_signature *sig)
{
    struct rt_row row = {
        .subject = {.process = &process->view,
                    .site = rt_site_alone(sig->site),
                    .region = sig->region,
                    .scope = sig->scope,
                    .phase = sig->phase,
                    .peer = sig->peer,
                    .tag = sig->tag,
                    .detail = rt_site_detail(sig->site),
                    .call = sig->call,
                    .kind = sig->kind,
                    .flags = sig->flags & ~(RT_HAS_VALUE | RT_SAME_TIME)},
        .bytes = sig->bytes,
        .poll_ns = -1,
        .traits = (uint16_t)rt_call_traits(sig->call),
    };
    if (sig->kind == RINGTRACE_POLLS) {
        row.subject.peer = row.subject.tag = RINGTRACE_NONE;
        row.bytes = 0;
        row.poll_ns = rt_clock_duration(process->clock, sig->poll_ticks);
    } else if (!rt_kind_is_mpi(sig->kind)) {
        row.subject.item = sig->comm;
    } else {
        row.subject.comm = sig->comm ? rt_process_comm(process, sig->comm) : NULL;
        /* Callers may index by peer, whatever the file says. */
        if (sig->peer < RINGTRACE_OUTSIDE || sig->peer >= (int64_t)run->info.ranks)
            row.subject.peer = RINGTRACE_OUTSIDE;
    }
    row.selected = rt_selection_has_subject(selection, &row.subject);
    return row;
}

bool rt_decoding_load_rows(struct rt_decoding *decoding, const struct rt_selection *selection,
                           const struct rt_process *process, const struct rt_block *block,
                           struct ringtrace_error *error)
{
    if (!rt_decoding_load(decoding, process, block, true, error))
        return false;
    size_t rows = RT_COUNT(decoding->totals, struct rt_total);
    if (!rt_buffer_resize(&decoding->rows, rows * sizeof(struct rt_row)))
        return rt_fail_memory(error);
    struct rt_row *row = RT_ITEMS(decoding->rows, struct rt_row);
    RT_EACH (const struct rt_total, total, decoding->totals)
        *row++ = rt_row_make(decoding->loader.run, selection, process, &total->sig);
    if (decoding->on_rows)
        decoding->on_rows(decoding, process, block);
    return true;
}
