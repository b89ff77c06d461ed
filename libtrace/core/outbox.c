#include "outbox.h"

#include "common/ownership.h"
#include "formats/node_file.h"
#include "ring_file.h"
#include "state.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define ATTEMPTS 3
#define FIRST_HELD_BYTES 8192

static struct rt_membership own;
static struct rt_outbox *_Atomic joined;
static char path[PATH_MAX + 192];
static struct rt_descriptor descriptor;
static ino_t inode;
static bool has_ring;

static bool reserve(uint64_t offset, size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size <= limit.rlim_cur &&
           rt_ring_file_can_spare(size) && rt_descriptor_is_ours(descriptor) &&
           posix_fallocate(descriptor.number, (off_t)offset, (off_t)size) == 0;
}

/* NULL after a failure. */
static void *map(uint64_t offset, size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor.number, (off_t)offset);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    madvise(memory, size, MADV_DONTDUMP);
    return memory;
}

static void close_file(void)
{
    if (rt_descriptor_is_ours(descriptor))
        close(descriptor.number);
    descriptor = (struct rt_descriptor){0};
}

/* Its name can be guessed, and it may be just being removed. */
static bool open_file(int flags)
{
    struct flock member = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
    struct stat file;
    if ((lstat(path, &file) == 0 && !rt_node_file_is_own(&file)) ||
        rt_descriptor_open(&descriptor, path, O_RDWR | O_NONBLOCK | O_NOCTTY | flags, 0600))
        return false;
    if (fcntl(descriptor.number, F_OFD_SETLK, &member) == 0 &&
        fstat(descriptor.number, &file) == 0 && rt_node_file_is_own(&file) && file.st_nlink &&
        (flags & O_CREAT || file.st_ino == inode)) {
        inode = file.st_ino;
        return true;
    }
    close_file();
    return false;
}

static bool count_ring(struct rt_outbox *box)
{
    uint32_t rings = box->rings;
    while (rings != RT_OUTBOX_CLOSED &&
           !atomic_compare_exchange_weak(&box->rings, &rings, rings + 1))
        ;
    return has_ring = rings != RT_OUTBOX_CLOSED;
}

static bool join_shared(void)
{
    if (!open_file(O_CREAT))
        return false;
    own.box = reserve(0, RT_OUTBOX_HEADER_BYTES) ? map(0, RT_OUTBOX_HEADER_BYTES) : NULL;
    if (own.box && count_ring(own.box)) {
        uint32_t slot = own.box->slots_used++;
        if (slot < RT_OUTBOX_SLOTS && (own.parcel = map(rt_parcel_offset(slot), RT_SLOT_BYTES))) {
            own.slot = &own.box->slots[slot];
            return true;
        }
        rt_outbox_release();
    }
    struct stat file;
    if (own.box)
        munmap(own.box, RT_OUTBOX_HEADER_BYTES);
    else if (fstat(descriptor.number, &file) == 0 && !file.st_size)
        unlink(path);
    close_file();
    return false;
}

const struct rt_membership *rt_outbox_join(void)
{
    char folder[PATH_MAX];
    if (rt_ring_file_descriptor() && !rt_folder_resolve(rt_state.texts[RT_SET_ring_dir], folder)) {
        snprintf(path, sizeof path, RT_OUTBOX_NAME, folder, geteuid(), rt_state.ring->stem);
        for (int attempt = 0; attempt < ATTEMPTS && !own.shared; attempt++)
            own.shared = join_shared();
    }
    if (!own.shared) {
        void *memory = mmap(NULL, rt_parcel_offset(1), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return NULL;
        own.box = memory;
        own.slot = &own.box->slots[own.box->slots_used++];
        own.parcel = (uint8_t *)memory + rt_parcel_offset(0);
    }
    own.slot->process = rt_state.ring->process;
    own.box->members++;
    joined = own.box;
    return &own;
}

struct rt_outbox *rt_outbox_get(void)
{
    return rt_state.recording ? joined : NULL;
}

uint32_t rt_outbox_slot_count(const struct rt_outbox *box)
{
    uint32_t used = box->slots_used;
    return used < RT_OUTBOX_SLOTS ? used : RT_OUTBOX_SLOTS;
}

bool rt_outbox_hold(uint32_t offset, size_t size)
{
    static size_t held_bytes[RT_SLOT_BYTES / RT_SLOT_STATE_BYTES];
    size_t *held = &held_bytes[offset / RT_SLOT_STATE_BYTES], to = FIRST_HELD_BYTES;
    if (size <= *held || !own.shared)
        return true;
    while (to < size)
        to *= 2;
    uint64_t start = rt_parcel_offset((uint32_t)(own.slot - own.box->slots)) + offset;
    if ((!rt_descriptor_is_ours(descriptor) && !open_file(0)) ||
        !reserve(start + *held, to - *held))
        return false;
    *held = to;
    return true;
}

/* Others' slots are read and not mapped, since `ulimit -v` would count them all. */
bool rt_outbox_fetch(uint32_t slot, uint32_t offset, uint32_t size, struct rt_buffer *out)
{
    if (&own.box->slots[slot] == own.slot)
        return rt_buffer_append(out, own.parcel + offset, size);
    if (!rt_buffer_reserve(out, size) || (!rt_descriptor_is_ours(descriptor) && !open_file(0)) ||
        pread(descriptor.number, out->data + out->size, size,
              (off_t)(rt_parcel_offset(slot) + offset)) != (ssize_t)size)
        return false;
    /* Keeps the copy before the caller's second look at its stamp. */
    atomic_thread_fence(memory_order_acquire);
    out->size += size;
    return true;
}

void rt_outbox_release(void)
{
    uint32_t none = 0;
    if (has_ring && !--own.box->rings &&
        atomic_compare_exchange_strong(&own.box->rings, &none, RT_OUTBOX_CLOSED))
        unlink(path);
    has_ring = false;
}

bool rt_outbox_leave(void)
{
    if (own.shared)
        madvise(own.parcel, RT_SLOT_BYTES, MADV_REMOVE);
    close_file();
    return !--own.box->members;
}
