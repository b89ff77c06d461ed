/* The numbered regions of the process, and the other meanings of MPI_Pcontrol. */
#include "api/core/names.h"
#include "api/core/visits.h"
#include "core/guest.h"
#include "core/regions.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum convention {
    REGIONS,
    SWITCH,
    IPM
};

#define IPM_NAME_SIZE 1024
#define SMALLEST_PAGE 4096

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct rt_record visit; /* The open one, unless its kind is 0. */
static atomic_bool numbered;
static bool over;
static _Atomic uint64_t ready_ticks;

static void open_region(struct rt_producer *producer, int32_t region, uint64_t ticks)
{
    struct rt_signature sig = {.region = region, .peer = RINGTRACE_NONE};
    sig.phase = producer->ring->phase;
    visit = rt_visit_begin(producer, sig, ticks);
}

/* After the `last` change region 0 has no visit: it ends where the program's use of MPI does. */
static void change_region(int32_t region, bool last)
{
    struct rt_producer *producer = rt_producer_get();
    if (!producer)
        return;
    RT_BUSY;
    pthread_mutex_lock(&lock);
    bool changes = region || producer->ring->region;
    uint64_t ticks = rt_clock_ticks();
    if (region && !numbered) {
        numbered = true;
        rt_define_property(RT_KEY_NUMBERED_REGIONS, "1");
        if (ready_ticks)
            open_region(producer, 0, ready_ticks);
    }
    over |= last;
    if (changes || last) {
        if (visit.sig.kind)
            rt_visit_end(producer, visit, ticks, true);
        visit.sig.kind = 0;
        if (region || !over)
            open_region(producer, region, ticks);
        producer->ring->region = region;
    }
    pthread_mutex_unlock(&lock);
    if (changes)
        rt_recorder_announce(RT_REGION_CHANGED);
}

/* Fortran's bindings, and C calls without a name, leave any bits at all in the argument. The kernel
 * copies up to the first piece that is not mapped, where reading it ourselves would crash. */
static bool copy_name(const char *address, char name[IPM_NAME_SIZE])
{
    size_t first = SMALLEST_PAGE - (uintptr_t)address % SMALLEST_PAGE;
    first = first < IPM_NAME_SIZE ? first : IPM_NAME_SIZE;
    struct iovec to = {name, IPM_NAME_SIZE};
    struct iovec from[] = {{(void *)address, first},
                           {(void *)(address + first), IPM_NAME_SIZE - first}};
    ssize_t size = process_vm_readv(getpid(), &to, 1, from, 2, 0);
    return size > 0 && memchr(name, '\0', (size_t)size);
}

static void follow_ipm(int level, const void *extra)
{
    static atomic_bool said;
    char name[IPM_NAME_SIZE];
    if (level != 1 && level != -1)
        return;
    if (!extra || !copy_name(extra, name))
        rt_caveat(&said, RT_KEY_CAVEAT "region-ipm",
                  "calls of MPI_Pcontrol whose name could not be read were ignored; pcontrol=ipm "
                  "needs a C string of under %d bytes as second argument",
                  IPM_NAME_SIZE);
    else if (level == 1)
        rt_region_begin(name);
    else
        rt_region_end(name);
}

void rt_regions_pcontrol(int level, const void *extra)
{
    static atomic_bool said;
    RT_KEEP_ERRNO;
    uint64_t convention = rt_recorder_number(RT_SET_pcontrol);
    if (!rt_recorder_ring())
        return;
    if (convention == IPM)
        follow_ipm(level, extra);
    else if (level < 0)
        rt_caveat(&said, RT_KEY_CAVEAT "region-negative",
                  "calls of MPI_Pcontrol with a negative level were ignored; if they name regions, "
                  "record with --set pcontrol=ipm");
    else if (convention == SWITCH)
        rt_recorder_pause(level == 0);
    else
        change_region(level, false);
}

static void notice(enum rt_moment moment)
{
    if (moment == RT_MPI_READY)
        ready_ticks = rt_clock_ticks();
    else if (moment == RT_MPI_ENDING || (moment == RT_EXITING && numbered))
        change_region(0, true);
}

__attribute__((constructor)) static void attach(void)
{
    static struct rt_extension extension = {.notice = notice};
    rt_recorder_extend(&extension);
}
