#include "reader/support/pool.h"

#include <stdlib.h>
#include <string.h>

struct copy {
    struct copy *next;
    size_t size;
    char bytes[];
};

struct chain {
    uint64_t key; /* The hash. */
    struct copy *first;
};

void rt_pool_open(struct rt_pool *pool)
{
    pthread_mutex_init(&pool->lock, NULL);
    pool->chains = RT_TABLE_OF(struct chain);
}

void rt_pool_close(struct rt_pool *pool)
{
    for (size_t i = 0; i < pool->chains.count; i++) {
        const struct chain *chain = rt_table_at(&pool->chains, i);
        for (struct copy *copy = chain->first, *next; copy; copy = next) {
            next = copy->next;
            free(copy);
        }
    }
    rt_table_close(&pool->chains);
    pthread_mutex_destroy(&pool->lock);
}

static const void *add_to_chain(struct chain *chain, const void *bytes, size_t size)
{
    for (const struct copy *copy = chain->first; copy; copy = copy->next)
        if (copy->size == size && memcmp(copy->bytes, bytes, size) == 0)
            return copy->bytes;
    struct copy *copy = malloc(sizeof *copy + size + 1);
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
    pthread_mutex_lock(&pool->lock);
    struct chain *chain = rt_table_insert(&pool->chains, &hash);
    const void *held = chain ? add_to_chain(chain, bytes, size) : NULL;
    pthread_mutex_unlock(&pool->lock);
    return held;
}
