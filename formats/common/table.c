#include "common/table.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    state ^= state >> 32;
    state *= UINT64_C(0xd1b54a32d192ed03);
    return state ^ state >> 29;
}

uint64_t rt_hash(uint64_t seed, const void *bytes, size_t size)
{
    const char *at = bytes;
    uint64_t state = mix(seed + 1, size);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        state = mix(state, word);
    }
    if (size) {
        /* In a register: loading a word that memcpy has just filled in part would stall. */
        for (word = 0; size--;)
            word = word << 8 | (unsigned char)at[size];
        state = mix(state, word);
    }
    return state;
}

/* Keys are short and mostly whole words of 32 bits, so this and the next are quicker than rt_hash
 * and memcmp. */
static inline size_t home_slot(const struct rt_table *table, const void *key)
{
    const char *at = key;
    size_t size = table->key_size;
    uint64_t state = 0, word;
    uint32_t half;
    if (size % sizeof half)
        return rt_hash(0, key, size) & (table->slot_count - 1);
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        state ^= state >> 32;
    }
    if (size)
        memcpy(&half, at, sizeof half);
    return mix(state, size ? half : 0) & (table->slot_count - 1);
}

static inline bool are_equal(const char *left, const char *right, size_t size)
{
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t))
        if (memcmp(left + size - sizeof(uint64_t), right + size - sizeof(uint64_t),
                   sizeof(uint64_t)) != 0)
            return false;
    return size == sizeof(uint32_t) ? memcmp(left, right, sizeof(uint32_t)) == 0
                                    : !size || memcmp(left, right, size) == 0;
}

/* The slot that holds the key, or the empty one where it would go. A slot is 1 + an index. */
static size_t probe(const struct rt_table *table, const void *key)
{
    size_t slot = home_slot(table, key);
    while (table->slots[slot] &&
           !are_equal(rt_table_at(table, table->slots[slot] - 1), key, table->key_size))
        slot = (slot + 1) & (table->slot_count - 1);
    return slot;
}

void *rt_table_find(const struct rt_table *table, const void *key)
{
    uint32_t held = table->count ? table->slots[probe(table, key)] : 0;
    return held ? rt_table_at(table, held - 1) : NULL;
}

static bool grow(struct rt_table *table)
{
    size_t slot_count = table->slot_count ? table->slot_count * 2 : 16;
    if (slot_count > UINT32_MAX)
        return false;
    void *entries = realloc(table->entries, slot_count / 2 * table->entry_size);
    if (!entries)
        return false;
    table->entries = entries;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    for (size_t i = 0; i < table->count; i++)
        slots[probe(table, rt_table_at(table, i))] = (uint32_t)i + 1;
    return true;
}

void *rt_table_insert(struct rt_table *table, const void *key)
{
    size_t slot = table->slot_count ? probe(table, key) : 0;
    if (table->slot_count && table->slots[slot])
        return rt_table_at(table, table->slots[slot] - 1);
    if (table->count == table->slot_count / 2) {
        if (!grow(table))
            return NULL;
        slot = probe(table, key);
    }
    char *entry = rt_table_at(table, table->count);
    memcpy(entry, key, table->key_size);
    memset(entry + table->key_size, 0, table->entry_size - table->key_size);
    table->slots[slot] = (uint32_t)++table->count;
    return entry;
}

bool rt_table_remove(struct rt_table *table, const void *key)
{
    size_t gap = table->count ? probe(table, key) : 0;
    if (!table->count || !table->slots[gap])
        return false;
    uint32_t held = table->slots[gap];

    /* Pull back the entries that probed past the gap, so that no tombstone is needed. */
    size_t mask = table->slot_count - 1;
    for (size_t slot = (gap + 1) & mask; table->slots[slot]; slot = (slot + 1) & mask) {
        size_t home = home_slot(table, rt_table_at(table, table->slots[slot] - 1));
        if (((slot - home) & mask) >= ((slot - gap) & mask)) {
            table->slots[gap] = table->slots[slot];
            gap = slot;
        }
    }
    table->slots[gap] = 0;

    if (held != table->count) {
        const void *last = rt_table_at(table, table->count - 1);
        table->slots[probe(table, last)] = held;
        memcpy(rt_table_at(table, held - 1), last, table->entry_size);
    }
    table->count--;
    return true;
}

void rt_table_clear(struct rt_table *table)
{
    if (table->count)
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->count = 0;
}

void rt_table_close(struct rt_table *table)
{
    free(table->entries);
    free(table->slots);
    *table = (struct rt_table){.key_size = table->key_size, .entry_size = table->entry_size};
}
