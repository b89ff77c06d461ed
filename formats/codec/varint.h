/* Numbers of seven bits a byte, low bits first; the top bit says that more follows. */
#ifndef RT_VARINT_H
#define RT_VARINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RT_VARINT_MAX 10

static inline uint8_t *rt_varint_put(uint8_t *out, uint64_t value)
{
    for (; value > 127; value >>= 7)
        *out++ = (uint8_t)(value | 128);
    *out++ = (uint8_t)value;
    return out;
}

/* Untrusted bytes. Reading past the end gives zeros and sets `overrun`. */
struct rt_input {
    const uint8_t *at;
    const uint8_t *end;
    bool overrun;
};

static inline uint8_t rt_input_byte(struct rt_input *input)
{
    if (__builtin_expect(input->at < input->end, 1))
        return *input->at++;
    input->overrun = true;
    return 0;
}

/* Splits off the next `size` bytes: none, if there are fewer. */
static inline struct rt_input rt_input_take(struct rt_input *input, size_t size)
{
    if (size > (size_t)(input->end - input->at)) {
        input->overrun = true;
        size = 0;
    }
    input->at += size;
    return (struct rt_input){input->at - size, input->at, input->overrun};
}

static inline bool rt_input_used_exactly(const struct rt_input *input)
{
    return !input->overrun && input->at == input->end;
}

static inline uint64_t rt_varint_get(struct rt_input *input)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = rt_input_byte(input);
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return value;
    }
    input->overrun = true;
    return 0;
}

/* Maps differences 0, -1, 1, -2, ... to 0, 1, 2, 3, ... */
static inline uint64_t rt_zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t rt_unzigzag(uint64_t code)
{
    return code >> 1 ^ -(code & 1);
}

#endif
