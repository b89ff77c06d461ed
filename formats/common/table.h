/* A hash table of fixed-size entries, each starting with its key. Keys are compared as bytes, so
 * they must have no uninitialised padding. Entries sit in one array, in order of insertion. Not
 * thread-safe. */
#ifndef RT_TABLE_H
#define RT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rt_table {
    size_t key_size;
    size_t entry_size;
    size_t count;
    void *entries; /* May be sorted in place, after which only rt_table_at, clear and close work. */
    uint32_t *slots;
    size_t slot_count;
};

/* An empty table of `type`, whose first member is called `key`. It allocates on first insert. */
#define RT_TABLE_OF(type) \
    ((struct rt_table){.key_size = sizeof(((type *)0)->key), .entry_size = sizeof(type)})

/* Entry pointers last until the next insert or remove. */
void *rt_table_find(const struct rt_table *table, const void *key);

/* Finds the entry, or adds one that is zero after its key. NULL without memory. */
void *rt_table_insert(struct rt_table *table, const void *key);

/* Moves the last entry into the gap. False if the key was absent. */
bool rt_table_remove(struct rt_table *table, const void *key);

static inline void *rt_table_at(const struct rt_table *table, size_t index)
{
    return (char *)table->entries + index * table->entry_size;
}

void rt_table_clear(struct rt_table *table);

/* Frees the memory and leaves an empty, usable table. */
void rt_table_close(struct rt_table *table);

/* The same on every machine and in every release: run and communicator ids are made with it. */
uint64_t rt_hash(uint64_t seed, const void *bytes, size_t size);

#endif
