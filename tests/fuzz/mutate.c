/* Changes one part of a recipe at a time. Left alone, libFuzzer would spend most changes on the
 * longest texts, and seldom make a number as large as its type allows. */
#include "recipe.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROOM_TO_GROW 32

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static size_t below(unsigned *seed, size_t count)
{
    return (size_t)rand_r(seed) % count;
}

/* A power of two or its neighbour, often at the edge of a type. */
static uint64_t extreme(unsigned *seed, unsigned bits)
{
    size_t shift = below(seed, 2) ? below(seed, bits) : bits - 1 - below(seed, 3);
    uint64_t number = (UINT64_C(1) << shift) - below(seed, 2);
    return below(seed, 6) ? number : -below(seed, 5);
}

/* These take a part with ROOM_TO_GROW bytes behind it, and return its new size. */

static size_t replace(uint8_t *part, size_t size, size_t from, size_t to, const void *bytes,
                      size_t count)
{
    memmove(part + from + count, part + to, size - to);
    memcpy(part + from, bytes, count);
    return size - (to - from) + count;
}

static size_t set_word(uint8_t *part, size_t size, unsigned *seed)
{
    size_t width = (size_t)1 << below(seed, 4);
    uint64_t word = extreme(seed, 8 * (unsigned)width);
    if (size >= width)
        memcpy(part + below(seed, size / width) * width, &word, width);
    return size;
}

static size_t set_varint(uint8_t *part, size_t size, unsigned *seed)
{
    uint8_t bytes[ROOM_TO_GROW];
    size_t count = 0;
    uint64_t number = extreme(seed, 64);
    for (; number > 127; number >>= 7)
        bytes[count++] = (uint8_t)(number | 128);
    bytes[count++] = (uint8_t)number;
    size_t from = below(seed, size);
    size_t to = from + 1;
    while (to < size && part[to - 1] > 127)
        to++;
    return replace(part, size, from, to, bytes, count);
}

static size_t set_numeral(uint8_t *part, size_t size, unsigned *seed)
{
    size_t from = below(seed, size);
    while (from < size && !isdigit(part[from]))
        from++;
    if (from == size)
        return set_word(part, size, seed);
    size_t to = from;
    while (to < size && isdigit(part[to]))
        to++;
    char text[ROOM_TO_GROW];
    unsigned long long number = extreme(seed, 8U << below(seed, 4));
    return replace(part, size, from, to, text, (size_t)snprintf(text, sizeof text, "%llu", number));
}

/* Parts are about equally likely, but a definition is less so: they are many, and mostly text.
 * After the zeros comes the index, which a change of any other block's size makes useless. */
static struct rt_bytes choose_part(struct rt_bytes rest, unsigned *seed)
{
    struct rt_bytes chosen = {0};
    struct rt_bytes part;
    size_t total = 0, usual = 4;
    for (int type; (type = rt_recipe_next(&rest, &part)) >= 0;) {
        usual = type == RT_PART_ZEROS ? 40 : usual;
        size_t weight = type == RT_PART_RING ? 200 : type == RT_PART_DEFINITION ? 1 : usual;
        total += part.size ? weight : 0;
        if (part.size && below(seed, total) < weight)
            chosen = part;
    }
    return chosen;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct rt_bytes part = choose_part((struct rt_bytes){data, size}, &seed);
    size_t way = below(&seed, 16);
    if (!part.size || max_size < size + ROOM_TO_GROW || way < 2)
        return LLVMFuzzerMutate(data, size, max_size);
    if (way == 2) {
        data[0] = (uint8_t)below(&seed, 256);
        return size;
    }
    uint8_t *start = data + ((const uint8_t *)part.data - data);
    size_t after = size - (size_t)(start - data) - part.size;
    memmove(start + part.size + ROOM_TO_GROW, start + part.size, after);
    size_t changed = way < 8    ? set_word(start, part.size, &seed)
                     : way < 10 ? set_varint(start, part.size, &seed)
                     : way < 12 ? set_numeral(start, part.size, &seed)
                                : LLVMFuzzerMutate(start, part.size, part.size + ROOM_TO_GROW);
    memmove(start + changed, start + part.size + ROOM_TO_GROW, after);
    return size - part.size + changed;
}
