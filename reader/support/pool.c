#include "reader/support/pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct rt_pooled {
    struct rt_pooled *next;
    size_t size;
    char bytes[];
};

struct chain {
    uint64_t key; /* The hash. */
    struct rt_pooled *first;
};

void rt_pool_open(struct rt_pool *pool)
{
    *pool = (struct rt_pool){.chains = RT_TABLE_OF(struct chain)};
    pthread_mutex_init(&pool->lock, NULL);
}

void rt_pool_close(struct rt_pool *pool)
{
    for (size_t i = 0; i < pool->chains.count; i++) {
        const struct chain *chain = rt_table_at(&pool->chains, i);
        for (struct rt_pooled *copy = chain->first, *next; copy; copy = next) {
            next = copy->next;
            free(copy);
        }
    }
    rt_table_close(&pool->chains);
    pthread_mutex_destroy(&pool->lock);
}

static bool holds(const struct rt_pooled *copy, const void *bytes, size_t size)
{
    return copy->size == size && memcmp(copy->bytes, bytes, size) == 0;
}

static const void *add_to_chain(struct chain *chain, const void *bytes, size_t size,
                                const struct rt_pooled *_Atomic *shortcut)
{
    for (const struct rt_pooled *copy = chain->first; copy; copy = copy->next) {
        if (holds(copy, bytes, size)) {
            /* Publishes the copy; rt_pool_add acquires. */
            atomic_store_explicit(shortcut, copy, memory_order_release);
            return copy->bytes;
        }
    }
    struct rt_pooled *copy = malloc(sizeof *copy + size + 1);
    if (!copy)
        return NULL;
    copy->next = chain->first;
    copy->size = size;
    memcpy(copy->bytes, bytes, size);
    copy->bytes[size] = '\0';
    chain->first = copy;
    return copy->bytes;
}

const void *rt_pool_add(struct rt_pool *pool, const void *bytes, size_t size)
{
    uint64_t hash = rt_hash(0, bytes, size);
    const struct rt_pooled *_Atomic *shortcut = &pool->shortcuts[hash % RT_POOL_SHORTCUTS];
    /* add_to_chain releases. */
    const struct rt_pooled *known = atomic_load_explicit(shortcut, memory_order_acquire);
    if (known && holds(known, bytes, size))
        return known->bytes;
    pthread_mutex_lock(&pool->lock);
    struct chain *chain = rt_table_insert(&pool->chains, &hash);
    const void *held = chain ? add_to_chain(chain, bytes, size, shortcut) : NULL;
    pthread_mutex_unlock(&pool->lock);
    return held;
}
