#include "ring_file.h"

#include "address_space.h"
#include "common/ownership.h"
#include "state.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LARGE_LANES 4
#define MIN_LANE_BYTES 4096
#define SHARED_LANE_BYTES 65536
#define DEFINITIONS_BYTES 262144
#define FIRST_TALLY_ROWS 1024
#define FIRST_LANE_HEADERS 8
#define FIRST_LANE_BYTES 16384
#define POPULATE_WRITE 23 /* madvise's, since Linux 5.14. */
#define LEFT_FREE (UINT64_C(256) << 20)

static struct {
    char path[PATH_MAX + 64]; /* Empty for a ring in private memory. */
    struct rt_descriptor descriptor;
    uint64_t lane_bytes;
    uint64_t small_lane_bytes;
    uint64_t shared_offset;
    uint64_t next_offset; /* Of the next lane's records. */
    unsigned large_lanes;
    bool is_private;
    /* What cannot raise SIGBUS. A page costs microseconds to reserve and to free, and a short run
     * uses few, so most are reserved only as they are needed. */
    uint32_t lane_headers;
    uint32_t tally_rows; /* In each of its copies. */
    uint32_t held_bytes[RT_MAX_LANES];
} file;

static uint64_t allot(uint64_t *offset, uint64_t bytes)
{
    uint64_t start = *offset;
    *offset += (bytes + 4095) & ~UINT64_C(4095);
    return start;
}

/* Of the repeats that go with so many bytes of records, and follow them. */
static uint64_t repeat_bytes(uint64_t record_bytes)
{
    return record_bytes / sizeof(struct rt_record) * sizeof(struct rt_repeat);
}

static uint64_t allot_lane(uint64_t *offset, uint64_t record_bytes)
{
    return allot(offset, record_bytes + repeat_bytes(record_bytes));
}

static uint64_t tally_bytes(const struct rt_ring *ring, uint32_t rows)
{
    return sizeof(struct rt_tally_header) + ring->lane_count * sizeof(struct rt_span) +
           rows * sizeof(struct rt_total);
}

static void lay_out(uint64_t lane_bytes, struct rt_ring *ring)
{
    ring->lane_count = (uint32_t)rt_state.numbers[RT_SET_lanes];
    ring->tally_capacity = (uint32_t)rt_state.numbers[RT_SET_tally_rows];
    ring->definitions_capacity = DEFINITIONS_BYTES;

    uint64_t offset = 0;
    allot(&offset, sizeof *ring);
    ring->lanes_offset = allot(&offset, ring->lane_count * sizeof(struct rt_lane));
    ring->definitions_offset = allot(&offset, DEFINITIONS_BYTES);
    ring->requests_offset = allot(&offset, RT_REQUEST_SLOTS * sizeof(struct rt_record));
    for (int copy = 0; copy < 2; copy++)
        ring->tally_offset[copy] = allot(&offset, tally_bytes(ring, ring->tally_capacity));
    file.shared_offset = allot_lane(&offset, SHARED_LANE_BYTES);
    file.lane_bytes = lane_bytes;
    /* Few processes use these lanes, but they are most of the mapping. */
    uint64_t small = lane_bytes / (rt_address_space_is_limited() ? 32 : 8);
    file.small_lane_bytes = small > MIN_LANE_BYTES ? small : MIN_LANE_BYTES;
    file.next_offset = offset;
    for (unsigned lane = 0; lane < LARGE_LANES + ring->lane_count; lane++)
        allot_lane(&offset, lane < LARGE_LANES ? lane_bytes : file.small_lane_bytes);
    ring->size = offset;
}

/* MPI keeps its own shared memory in the same place, and dies without it. So one ring takes only a
 * little of what is free, and all of them together leave half of a small file system. */
bool rt_ring_file_can_spare(uint64_t bytes)
{
    struct statvfs space;
    if (fstatvfs(file.descriptor.number, &space) != 0 || !space.f_blocks)
        return true;
    uint64_t available = (uint64_t)space.f_bavail * space.f_frsize;
    uint64_t half = (uint64_t)space.f_blocks * space.f_frsize / 2;
    return bytes <= available / 8 && available - bytes >= (half < LEFT_FREE ? half : LEFT_FREE);
}

static int reserve(uint64_t offset, uint64_t bytes)
{
    int error;
    int cancel_state; /* An MPI call must not become a cancellation point. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    do
        error = posix_fallocate(file.descriptor.number, (off_t)offset, (off_t)bytes);
    while (error == EINTR);
    pthread_setcancelstate(cancel_state, NULL);
    return error;
}

static bool may_grow_by(uint64_t bytes)
{
    return file.is_private ||
           (rt_descriptor_is_ours(file.descriptor) && rt_ring_file_can_spare(bytes));
}

/* Of a lane at `offset` with `size` bytes of records: those `from` to `to`, and their repeats. */
static int reserve_slots(uint64_t offset, uint64_t size, uint64_t from, uint64_t to)
{
    int error = reserve(offset + from, to - from);
    return error ? error : reserve(offset + size + repeat_bytes(from), repeat_bytes(to - from));
}

static int reserve_tally(const struct rt_ring *ring, uint32_t rows)
{
    int error = 0;
    for (int copy = 0; copy < 2 && !error; copy++)
        error = reserve(ring->tally_offset[copy], tally_bytes(ring, rows));
    if (!error)
        file.tally_rows = rows;
    return error;
}

static uint64_t first_bytes(uint64_t lane_bytes)
{
    /* Where a full lane loses events, it must not turn out smaller than was asked for. */
    bool whole = rt_state.numbers[RT_SET_when_full] == RT_FULL_DROP ||
                 rt_state.numbers[RT_SET_when_full] == RT_FULL_OVERWRITE;
    if (whole || lane_bytes < FIRST_LANE_BYTES)
        return lane_bytes;
    /* It may never get more, and a thread with a very short lane keeps waiting for the drain. */
    return lane_bytes / 16 > FIRST_LANE_BYTES ? lane_bytes / 16 : FIRST_LANE_BYTES;
}

/* All that a recording cannot do without. */
static int reserve_start(const struct rt_ring *ring)
{
    file.lane_headers =
        ring->lane_count < FIRST_LANE_HEADERS ? ring->lane_count : FIRST_LANE_HEADERS;
    if (!rt_ring_file_can_spare(file.next_offset + file.lane_bytes + repeat_bytes(file.lane_bytes)))
        return ENOSPC;
    int error = reserve(0, ring->lanes_offset + file.lane_headers * sizeof(struct rt_lane));
    if (!error)
        error = reserve(ring->definitions_offset, DEFINITIONS_BYTES);
    if (!error)
        error = reserve(ring->requests_offset, RT_REQUEST_SLOTS * sizeof(struct rt_record));
    if (!error)
        error = reserve_tally(ring, FIRST_TALLY_ROWS);
    if (!error)
        error = reserve_slots(file.shared_offset, SHARED_LANE_BYTES, 0, SHARED_LANE_BYTES);
    return error
               ? error
               : reserve_slots(file.next_offset, file.lane_bytes, 0, first_bytes(file.lane_bytes));
}

/* Returns an error number, or 0. */
static int size_file(uint64_t lane_bytes, struct rt_ring *layout)
{
    struct rlimit limit; /* Passing it would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return errno;
    int error = 0;
    for (; lane_bytes >= MIN_LANE_BYTES; lane_bytes /= 2) {
        lay_out(lane_bytes, layout);
        error = layout->size > limit.rlim_cur ? EFBIG : reserve_start(layout);
        if (!error)
            return ftruncate(file.descriptor.number, (off_t)layout->size) == 0 ? 0 : errno;
    }
    return error;
}

/* The lock that says "alive" belongs to an open file that only the mapping refers to. So it lasts
 * exactly as long as the process: the program cannot close it, and a forked child has no share. */
static int map_locked(uint64_t lane_bytes, struct rt_ring *layout, void **memory)
{
    struct stat made, found;
    if (fstat(file.descriptor.number, &made) != 0)
        return errno;
    int descriptor = rt_file_open_own(file.path, O_RDWR, &found);
    if (descriptor < 0)
        return errno;
    if (found.st_ino != made.st_ino) { /* In a folder that is not sticky, anyone can rename. */
        close(descriptor);
        return EPERM;
    }
    struct flock alive = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    int error = fcntl(descriptor, F_OFD_SETLK, &alive) == 0 ? size_file(lane_bytes, layout) : errno;
    if (!error) {
        *memory = mmap(NULL, layout->size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        error = *memory == MAP_FAILED ? errno : 0;
    }
    close(descriptor);
    return error;
}

/* Returns an error number, or 0. */
static int map_file(uint64_t lane_bytes, struct rt_ring *layout, void **memory)
{
    char folder[PATH_MAX];
    int error = rt_folder_resolve(rt_state.texts[RT_SET_ring_dir], folder);
    if (error)
        return error;
    snprintf(file.path, sizeof file.path, "%s/" RT_RING_PREFIX "%u-%016" PRIx64 RT_RING_SUFFIX,
             folder, (unsigned)geteuid(), layout->process);
    error = rt_descriptor_open(&file.descriptor, file.path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (error)
        return error;

    error = map_locked(lane_bytes, layout, memory);
    if (error) {
        unlink(file.path);
        close(file.descriptor.number);
    }
    return error;
}

struct rt_ring *rt_ring_file_create(uint64_t process)
{
    struct rt_ring layout = {.version = RT_RING_VERSION, .process = process, .pid = getpid()};
    uint64_t lane_bytes = rt_size_bin_floor(rt_state.numbers[RT_SET_lane_size]);
    void *memory = MAP_FAILED;
    int error = map_file(lane_bytes, &layout, &memory);
    if (error) {
        file.path[0] = '\0';
        lay_out(lane_bytes, &layout);
        file.is_private = true;
        file.lane_headers = layout.lane_count;
        file.tally_rows = layout.tally_capacity;
        memory = mmap(NULL, layout.size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED)
            return NULL;
        rt_guest_warn(
            "cannot keep a ring in %s (%s): recording goes on, but a crash would lose its last "
            "moments. Set RINGTRACE_RING_DIR to a node-local folder of yours with room.",
            rt_state.texts[RT_SET_ring_dir], rt_ownership_explain(error));
    }
    madvise(memory, layout.size, MADV_DONTFORK);
    madvise(memory, layout.size, MADV_DONTDUMP);
    madvise(memory, layout.size, MADV_NOHUGEPAGE);
    return memcpy(memory, &layout, sizeof layout);
}

/* Reserves as reserve_slots does, if there is room for `room` bytes of records. */
static bool grow_lane(uint64_t offset, uint64_t size, uint64_t from, uint64_t to, uint64_t room)
{
    return may_grow_by(room + repeat_bytes(room)) &&
           (file.is_private || !reserve_slots(offset, size, from, to));
}

/* The most that there is room for, up to `bytes`, with its start reserved; or 0. */
static uint64_t reserve_records(uint64_t bytes)
{
    if (!rt_state.ring->lanes_used)
        return bytes; /* As reserve_start found. */
    for (; bytes >= MIN_LANE_BYTES; bytes /= 2)
        if (grow_lane(file.next_offset, bytes, 0, first_bytes(bytes), bytes))
            return bytes;
    return 0;
}

static bool hold_lane_headers(const struct rt_ring *ring, uint32_t count)
{
    uint64_t rest = (ring->lane_count - file.lane_headers) * sizeof(struct rt_lane);
    if (count > file.lane_headers && count <= ring->lane_count && may_grow_by(rest) &&
        !reserve(ring->lanes_offset + file.lane_headers * sizeof(struct rt_lane), rest))
        file.lane_headers = ring->lane_count;
    return count <= file.lane_headers;
}

struct rt_lane *rt_ring_file_add_lane(enum rt_lane_size size)
{
    struct rt_ring *ring = rt_state.ring;
    uint64_t offset = file.shared_offset;
    uint64_t bytes = SHARED_LANE_BYTES, held = bytes;
    if (size != RT_LANE_LAST) {
        bool large = size == RT_LANE_LARGE && file.large_lanes < LARGE_LANES;
        /* One lane is always left for the shared one. */
        if (!hold_lane_headers(ring, ring->lanes_used + 2))
            return NULL;
        bytes = reserve_records(large ? file.lane_bytes : file.small_lane_bytes);
        if (!bytes)
            return NULL;
        file.large_lanes += large;
        offset = allot_lane(&file.next_offset, bytes);
        held = first_bytes(bytes);
    }
    struct rt_lane *lane = rt_ring_lane(ring, ring->lanes_used);
    lane->records_offset = offset;
    lane->repeats_offset = offset + bytes;
    lane->capacity = (uint32_t)(bytes / sizeof(struct rt_record));
    file.held_bytes[ring->lanes_used] = (uint32_t)held;
    return lane;
}

/* No position has passed what is reserved, so each keeps its place in a lane that ends there. */
static void end_lane_at(struct rt_lane *lane, uint32_t capacity)
{
    pthread_mutex_lock(&rt_state.lock);
    lane->capacity = capacity;
    lane->tail = lane->summed; /* What was held back for the run's end could fill it. */
    pthread_mutex_unlock(&rt_state.lock);
}

/* Whether a quarter of the last pages of records before position `to` hold one. A loop that only
 * repeats its calls leaves them untouched. */
static bool wrote_many_pages(const struct rt_lane *lane, uint32_t to)
{
    const uint32_t page = 4096 / sizeof(struct rt_record),
                   from = to > 32 * page ? to - 32 * page : 0;
    const struct rt_repeat *repeats = rt_ring_at(rt_state.ring, lane->repeats_offset);
    uint32_t written = 0;
    for (uint32_t position = from; position < to; position++) {
        if (!repeats[position].back) {
            written += page;
            position |= page - 1;
        }
    }
    return written > (to - from) / 4;
}

uint64_t rt_ring_file_hold_records(unsigned number, uint64_t to)
{
    struct rt_lane *lane = rt_ring_lane(rt_state.ring, number);
    for (uint32_t *held = &file.held_bytes[number];;) {
        uint32_t records = *held / sizeof(struct rt_record);
        if (records == lane->capacity)
            return UINT64_MAX;
        if (to <= records)
            return records;
        RT_KEEP_ERRNO;
        RT_BUSY;
        uint64_t size = lane->repeats_offset - lane->records_offset;
        if (grow_lane(lane->records_offset, size, *held, 2 * (uint64_t)*held, *held)) {
            /* Mapping pages in one call costs a quarter of a fault for each. */
            if (wrote_many_pages(lane, records))
                madvise(rt_ring_at(rt_state.ring, lane->records_offset + *held), *held,
                        POPULATE_WRITE);
            madvise(rt_ring_at(rt_state.ring, lane->repeats_offset + repeat_bytes(*held)),
                    repeat_bytes(*held), POPULATE_WRITE);
            *held *= 2;
        } else {
            end_lane_at(lane, records);
        }
    }
}

bool rt_ring_file_show_requests(size_t count)
{
    uint32_t *capacity = &rt_state.ring->request_capacity;
    uint32_t seen = __atomic_load_n(capacity, __ATOMIC_RELAXED);
    while (seen < count && count <= RT_REQUEST_SLOTS &&
           !__atomic_compare_exchange_n(capacity, &seen, (uint32_t)count, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return count <= RT_REQUEST_SLOTS;
}

uint32_t rt_ring_file_hold_tally(size_t rows)
{
    const struct rt_ring *ring = rt_state.ring;
    uint64_t rest = 2 * sizeof(struct rt_total) * (ring->tally_capacity - file.tally_rows);
    if (rows > file.tally_rows && rest && may_grow_by(rest))
        reserve_tally(ring, ring->tally_capacity);
    return file.tally_rows;
}

int rt_ring_file_descriptor(void)
{
    return rt_descriptor_is_ours(file.descriptor) ? file.descriptor.number : 0;
}

void rt_ring_file_remove(void)
{
    if (file.path[0])
        unlink(file.path);
    file.path[0] = '\0';
}
