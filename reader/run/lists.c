/* Packs a process's lists of blocks into about a fifth of their size, for as long as nobody reads
 * them. Each block is a mask, and those of its numbers that are not what the block before it
 * suggests. */
#include "formats/codec/varint.h"
#include "reader/run/run.h"

#define NUMBERS 12
#define LOCKS 64
#define USUAL_BYTES 4096
#define KEPT 0x8000 /* Among the borrowers: one that never returns the lists. */

static pthread_mutex_t *lock(const struct rt_process *process)
{
    static struct {
        _Alignas(64) pthread_mutex_t mutex;
    } locks[LOCKS] = {[0 ... LOCKS - 1] = {PTHREAD_MUTEX_INITIALIZER}};
    pthread_mutex_t *mutex = &locks[(uintptr_t)process / sizeof *process % LOCKS].mutex;
    pthread_mutex_lock(mutex);
    return mutex;
}

/* What the blocks so far suggest of the next. */
struct guess {
    uint64_t offset;
    uint64_t ticks;
    uint32_t source;
};

static void learn(struct guess *guess, const struct rt_block *block)
{
    guess->offset = block->offset + sizeof(struct rt_block_header) + block->stored_sizes[0] +
                    block->stored_sizes[1];
    guess->ticks = block->min_ticks ? block->min_ticks : guess->ticks;
    guess->source = block->source;
}

static uint8_t *put_block(uint8_t *out, int list, const struct rt_block *block, struct guess *guess)
{
    const uint64_t numbers[NUMBERS] = {rt_zigzag(block->offset - guess->offset),
                                       block->stored_sizes[0],
                                       block->count,
                                       block->first,
                                       block->lane,
                                       block->stored_sizes[1],
                                       block->max_ticks - block->min_ticks,
                                       block->min_ticks ? rt_zigzag(block->min_ticks - guess->ticks)
                                                        : 0,
                                       block->min_ticks && block->min_ticks == guess->ticks,
                                       block->source ^ guess->source,
                                       block->skip,
                                       (uint64_t)(block->kind ^ list) << 8 | block->shift};
    unsigned mask = 0;
    for (int i = 0; i < NUMBERS; i++)
        mask |= (unsigned)(numbers[i] != 0) << i;
    for (out = rt_varint_put(out, mask); mask; mask &= mask - 1)
        out = rt_varint_put(out, numbers[__builtin_ctz(mask)]);
    learn(guess, block);
    return out;
}

/* These bytes are the reader's own, so they need no checks. */
static uint64_t get_number(const uint8_t **at)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        number |= (uint64_t)(**at & 127) << shift;
        if (*(*at)++ < 128)
            return number;
    }
}

static struct rt_block get_block(const uint8_t **at, int list, struct guess *guess)
{
    uint64_t numbers[NUMBERS] = {0};
    for (unsigned mask = (unsigned)get_number(at); mask; mask &= mask - 1)
        numbers[__builtin_ctz(mask)] = get_number(at);
    uint64_t min_ticks = numbers[7] || numbers[8] ? guess->ticks + rt_unzigzag(numbers[7]) : 0;
    const struct rt_block block = {.offset = guess->offset + rt_unzigzag(numbers[0]),
                                   .stored_sizes = {(uint32_t)numbers[1], (uint32_t)numbers[5]},
                                   .count = (uint32_t)numbers[2],
                                   .first = numbers[3],
                                   .lane = (uint16_t)numbers[4],
                                   .max_ticks = min_ticks + numbers[6],
                                   .min_ticks = min_ticks,
                                   .source = (uint32_t)numbers[9] ^ guess->source,
                                   .skip = (uint32_t)numbers[10],
                                   .kind = (uint8_t)(numbers[11] >> 8 ^ (unsigned)list),
                                   .shift = (uint8_t)numbers[11]};
    learn(guess, &block);
    return block;
}

/* The status comes first, since it is looked up the most. */
static int list_at(int place)
{
    return (place + RT_BLOCK_STATUS) % RT_LISTS;
}

static size_t most_bytes(const struct rt_buffer *lists)
{
    size_t count = RT_LISTS;
    for (int list = 0; list < RT_LISTS; list++)
        count += (NUMBERS + 1) * RT_COUNT(lists[list], struct rt_block);
    return count * RT_VARINT_MAX;
}

void rt_block_renumber(struct rt_block *block, uint32_t first_source)
{
    if (block->source != RT_SOURCE_SALVAGED)
        block->source += first_source;
}

bool rt_lists_encode(const struct rt_buffer *lists, uint32_t first_source, struct rt_buffer *out)
{
    if (!rt_buffer_reserve(out, most_bytes(lists)))
        return false;
    uint8_t *end = out->data + out->size;
    struct guess guess = {0};
    for (int place = 0; place < RT_LISTS; place++) {
        int list = list_at(place);
        end = rt_varint_put(end, RT_COUNT(lists[list], struct rt_block));
        RT_EACH (const struct rt_block, block, lists[list]) {
            struct rt_block moved = *block;
            rt_block_renumber(&moved, first_source);
            end = put_block(end, list, &moved, &guess);
        }
    }
    out->size = (size_t)(end - out->data);
    return true;
}

static void free_lists(struct rt_process *process)
{
    for (int list = 0; process->blocks && list < RT_LISTS; list++)
        free(process->blocks[list].data);
    free(process->blocks);
    process->blocks = NULL;
}

bool rt_lists_decode(const uint8_t *packed, struct rt_process *process)
{
    if (!(process->blocks = calloc(RT_LISTS, sizeof *process->blocks)))
        return false;
    struct guess guess = {0};
    for (int place = 0; packed && place < RT_LISTS; place++) {
        int list = list_at(place);
        size_t size = get_number(&packed) * sizeof(struct rt_block);
        process->blocks[list] = (struct rt_buffer){size ? malloc(size) : NULL, size, size};
        if (size && !process->blocks[list].data) {
            free_lists(process);
            return false;
        }
        RT_EACH (struct rt_block, block, process->blocks[list])
            *block = get_block(&packed, list, &guess);
    }
    return true;
}

/* In place of `packed`. */
static uint8_t away;

void rt_lists_leave(struct rt_process *process)
{
    process->packed = &away;
}

void rt_lists_arrive(struct rt_process *process, uint8_t *packed)
{
    pthread_mutex_t *mutex = lock(process);
    process->packed = packed;
    pthread_mutex_unlock(mutex);
}

bool rt_lists_are_away(const struct rt_process *process)
{
    if (!process->holder)
        return false;
    pthread_mutex_t *mutex = lock(process);
    bool are_away = process->packed == &away;
    pthread_mutex_unlock(mutex);
    return are_away;
}

bool rt_process_fetch(const struct rt_process *process)
{
    if (!rt_lists_are_away(process))
        return true;
    const struct ringtrace_run *run =
        (const void *)((const char *)process->shared->pool - offsetof(struct ringtrace_run, pool));
    return run->remote->complete(run->remote, process);
}

bool rt_lists_borrow(const struct rt_process *process)
{
    if (!rt_process_fetch(process))
        return false;
    struct rt_process *own = (struct rt_process *)process;
    pthread_mutex_t *mutex = lock(own);
    bool done = own->blocks || rt_lists_decode(own->packed, own);
    own->borrowers += done;
    pthread_mutex_unlock(mutex);
    return done;
}

void rt_lists_return(const struct rt_process *process)
{
    struct rt_process *own = (struct rt_process *)process;
    pthread_mutex_t *mutex = lock(own);
    if (!--own->borrowers && own->packed)
        free_lists(own);
    pthread_mutex_unlock(mutex);
}

static void replace_packed(struct rt_process *process, uint8_t *packed)
{
    pthread_mutex_t *mutex = lock(process);
    free(process->packed);
    process->packed = packed;
    if (packed && !process->borrowers)
        free_lists(process);
    pthread_mutex_unlock(mutex);
}

void rt_lists_keep(struct rt_process *process)
{
    pthread_mutex_t *mutex = lock(process);
    process->borrowers |= KEPT;
    pthread_mutex_unlock(mutex);
    replace_packed(process, NULL);
}

void rt_lists_pack(const struct ringtrace_run *run, struct rt_process *process)
{
    /* A copy, since shrinking in place would leave holes between those that stay. */
    uint8_t room[USUAL_BYTES];
    struct rt_buffer bytes = {0};
    if (most_bytes(process->blocks) < sizeof room)
        bytes = (struct rt_buffer){room, 0, sizeof room};
    uint8_t *packed =
        run->packs && rt_lists_encode(process->blocks, 0, &bytes) ? malloc(bytes.size) : NULL;
    replace_packed(process, packed ? memcpy(packed, bytes.data, bytes.size) : NULL);
    if (bytes.data != room)
        free(bytes.data);
}

void rt_lists_close(struct rt_process *process)
{
    free_lists(process);
    if (process->packed != &away)
        free(process->packed);
}

static bool find_packed(const uint8_t *packed, int wanted, int lane, struct rt_block *block)
{
    struct guess guess = {0};
    for (int place = 0, list = -1; list != wanted; place++) {
        list = list_at(place);
        for (uint64_t count = get_number(&packed); count--;) {
            *block = get_block(&packed, list, &guess);
            if (list == wanted && (lane < 0 || block->lane == lane))
                return true;
        }
    }
    return false;
}

const struct rt_block *rt_lists_find(const struct rt_process *process, int list, int lane,
                                     struct rt_block *room)
{
    if (!rt_process_fetch(process))
        return memset(room, 0, sizeof *room);
    pthread_mutex_t *mutex = lock(process);
    bool found =
        !process->blocks && process->packed && find_packed(process->packed, list, lane, room);
    if (process->blocks)
        RT_EACH (const struct rt_block, block, process->blocks[list])
            if (!found && (found = lane < 0 || block->lane == lane))
                *room = *block;
    pthread_mutex_unlock(mutex);
    return found ? room : NULL;
}
