/* The parts of reports about time, CPU, memory and GPU usage. */
#include "api/core/gpu_timer.h"
#include "api/core/report.h"
#include "api/core/timers.h"

#include <inttypes.h>
#include <math.h>

static struct rt_sampler_origin first_call = {.site = {"the first call to ringtrace"}};

void rt_report_prepare(void)
{
    first_call.baseline = rt_baseline_take();
}

static struct rt_amount spell(double value, const char *unit)
{
    struct rt_amount out = {"unknown"};
    if (isfinite(value))
        RT_PRINT(out.text, "%.1f%s", value, unit);
    return out;
}

struct rt_amount rt_amount_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    struct rt_amount out = {"unknown"};
    if (isfinite(bytes))
        RT_PRINT(out.text, "%.*f %s", unit ? 3 : 0, bytes, units[unit]);
    return out;
}

/* With its sign. */
static struct rt_amount amount_change(double bytes)
{
    struct rt_amount out;
    RT_PRINT(out.text, "%s%s", bytes >= 0 ? "+" : "", rt_amount_bytes(bytes).text);
    return out;
}

static struct rt_amount spell_metric(enum ringtrace_metric metric, double value)
{
    switch (metric) {
    case RINGTRACE_CPU_PERCENT:
    case RINGTRACE_GPU_PERCENT:
    case RINGTRACE_GPU_MEMORY_PERCENT:
        return spell(value, "%");
    case RINGTRACE_GPU_WATTS:
        return spell(value, " W");
    default:
        return rt_amount_bytes(value);
    }
}

/* Ends a line. False if there are no samples, and then it writes nothing. */
static bool write_statistics(FILE *out, struct ringtrace_sampler *sampler,
                             enum ringtrace_metric metric, int gpu)
{
    struct ringtrace_statistics each;
    if (!sampler || !rt_user_sampler_read(sampler, metric, gpu, &each))
        return false;
    fprintf(out, "mean %s, std %s, min %s, max %s, samples %" PRIu64 "\n",
            spell_metric(metric, each.mean).text, spell_metric(metric, each.std).text,
            spell_metric(metric, each.min).text, spell_metric(metric, each.max).text, each.samples);
    return true;
}

static void write_sampled(FILE *out, const char *label, struct ringtrace_sampler *sampler,
                          enum ringtrace_metric metric)
{
    if (!sampler)
        return;
    fprintf(out, "%s, sampled: ", label);
    if (!write_statistics(out, sampler, metric, 0))
        fputs("no samples yet\n", out);
}

static double change_since(_Atomic uint64_t *before, uint64_t now)
{
    uint64_t earlier = atomic_exchange(before, now);
    return earlier ? (double)now - (double)earlier : NAN;
}

bool rt_memory_use_read(_Atomic uint64_t before[2], struct rt_memory_use *use)
{
    if (!rt_process_memory_read(&use->now))
        return false;
    use->virtual_change = change_since(&before[0], use->now.virtual_bytes);
    use->resident_change = change_since(&before[1], use->now.resident_bytes);
    return true;
}

static void write_size(FILE *out, const char *label, uint64_t now, uint64_t peak, double change)
{
    fprintf(out, "%s %s (peak %s%s%s)", label, rt_amount_bytes((double)now).text,
            rt_amount_bytes((double)peak).text, isnan(change) ? "" : ", change ",
            isnan(change) ? "" : amount_change(change).text);
}

void rt_report_memory_use(FILE *out, const struct rt_memory_use *use)
{
    if (!use) {
        fputs("unavailable: /proc/self/status cannot be read\n", out);
        return;
    }
    write_size(out, "resident", use->now.resident_bytes, use->now.peak_resident_bytes,
               use->resident_change);
    write_size(out, ", virtual", use->now.virtual_bytes, use->now.peak_virtual_bytes,
               use->virtual_change);
    fputc('\n', out);
}

void rt_report_node_memory(FILE *out, const struct rt_node_memory *memory)
{
    if (!memory)
        fputs("unavailable: /proc/meminfo cannot be read\n", out);
    else
        fprintf(out, "total %s, used %s, free %s, shared %s, cache %s, available %s\n",
                rt_amount_bytes((double)memory->total_bytes).text,
                rt_amount_bytes((double)memory->used_bytes).text,
                rt_amount_bytes((double)memory->free_bytes).text,
                rt_amount_bytes((double)memory->shared_bytes).text,
                rt_amount_bytes((double)memory->cache_bytes).text,
                rt_amount_bytes((double)memory->available_bytes).text);
}

static void write_gpu(FILE *out, struct ringtrace_sampler *sampler, int index)
{
    static const char *const labels[] = {[RINGTRACE_GPU_PERCENT] = "usage",
                                         [RINGTRACE_GPU_MEMORY_BYTES] = "memory",
                                         [RINGTRACE_GPU_MEMORY_PERCENT] = "share of memory",
                                         [RINGTRACE_GPU_WATTS] = "power"};
    for (enum ringtrace_metric each = RINGTRACE_GPU_PERCENT; each <= RINGTRACE_GPU_WATTS; each++) {
        fprintf(out, "GPU %d %s: ", index, labels[each]);
        if (write_statistics(out, sampler, each, index))
            continue;
        char reason[RT_REASON_SIZE] = "its reading makes no sense";
        double value = rt_gpu_metric_read(rt_visible_gpu(index), each, reason);
        if (isfinite(value))
            fprintf(out, "%s\n", spell_metric(each, value).text);
        else
            fprintf(out, "unavailable: %s\n", reason);
    }
    struct ringtrace_statistics energy;
    if (sampler && rt_user_sampler_read(sampler, RINGTRACE_GPU_JOULES, index, &energy))
        fprintf(out, "GPU %d energy: %.3f J\n", index, energy.last);
    else
        fprintf(out, "GPU %d energy: unavailable: %s\n", index,
                sampler ? "it could not be followed from the sampler's start"
                        : "it is counted from the start of a sampler");
}

static void write_gpus(FILE *out, struct ringtrace_sampler *sampler)
{
    const char *problem = rt_gpus_get()->nvml_problem;
    if (!rt_visible_gpu(0))
        fprintf(out, "GPU: unavailable: none is visible%s%s\n", *problem ? "; " : "", problem);
    for (int index = 0; rt_visible_gpu(index); index++)
        write_gpu(out, sampler, index);
}

void rt_report_usage(FILE *out, int what, struct ringtrace_sampler *sampler)
{
    static _Atomic uint64_t before[2];
    const struct rt_sampler_origin *origin = sampler ? rt_sampler_origin(sampler) : &first_call;
    const char *site = *origin->site.text ? origin->site.text : "the sampler's start";
    struct rt_baseline now = rt_baseline_take();
    if (what & RINGTRACE_REPORT_TIME)
        fprintf(out, "time: %.6f s since %s\n",
                (double)(now.time_ns - origin->baseline.time_ns) / 1e9, site);
    if (what & RINGTRACE_REPORT_CPU) {
        fprintf(out, "CPU: %s of one core since %s\n",
                spell(rt_baseline_cpu_percent(origin->baseline, now), "%").text, site);
        write_sampled(out, "CPU", sampler, RINGTRACE_CPU_PERCENT);
    }
    if (what & RINGTRACE_REPORT_MEMORY) {
        struct rt_memory_use use;
        fputs("memory: ", out);
        rt_report_memory_use(out, rt_memory_use_read(before, &use) ? &use : NULL);
        write_sampled(out, "resident memory", sampler, RINGTRACE_RESIDENT_BYTES);
        write_sampled(out, "virtual memory", sampler, RINGTRACE_VIRTUAL_BYTES);
    }
    if (what & RINGTRACE_REPORT_SYSTEM_MEMORY) {
        struct rt_node_memory memory;
        fputs("system memory: ", out);
        rt_report_node_memory(out, rt_node_memory_read(NULL, &memory) ? &memory : NULL);
    }
    if (what & RINGTRACE_REPORT_GPU)
        write_gpus(out, sampler);
}

void rt_report_timer(FILE *out, struct ringtrace_timer *timer, struct rt_site site)
{
    double seconds = rt_timer_read(timer, 0, site.function, site.file, site.line);
    const struct rt_timer *inside = (const struct rt_timer *)timer;
    const struct rt_name *start = inside->origin ? inside->origin->owner : NULL;
    fprintf(out, "timer%s%s: ", start ? " " : "", start ? inside->origin->text : "");
    if (isnan(seconds))
        fputs("unavailable: it is not running, or its GPU failed\n", out);
    else
        fprintf(out, "%.9f s on %s since %s\n", seconds, rt_device_spell(inside->device).text,
                start && start->length ? start->text : "its start");
}
