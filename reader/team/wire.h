/* The messages between a team's members. Both ends are one release, so structures go as they are.
 */
#ifndef RT_TEAM_WIRE_H
#define RT_TEAM_WIRE_H

#include "formats/codec/varint.h"
#include "reader/support/support.h"

/* Zero is empty. A lack of memory is noted, and reported when the message is to be sent. */
struct rt_message {
    struct rt_buffer bytes;
    bool failed;
};

void rt_message_close(struct rt_message *message);

static inline struct rt_input rt_input_of(struct rt_bytes bytes)
{
    const uint8_t *data = bytes.data;
    return (struct rt_input){data, bytes.size ? data + bytes.size : data, false};
}

static inline bool rt_input_goes_on(const struct rt_input *input)
{
    return input->at < input->end && !input->overrun;
}

/* Each has its reverse. What those return by pointer lies in the message, and is not aligned. */

void rt_put_number(struct rt_message *message, uint64_t number);
#define rt_get_number rt_varint_get

void rt_put_raw(struct rt_message *message, const void *value, size_t size);
void rt_get_raw(struct rt_input *input, void *value, size_t size);

void rt_put_bytes(struct rt_message *message, const void *bytes, size_t size);
struct rt_bytes rt_get_bytes(struct rt_input *input);

/* Fills an empty buffer. False without memory. */
void rt_put_buffer(struct rt_message *message, const struct rt_buffer *buffer);
bool rt_get_buffer(struct rt_input *input, struct rt_buffer *buffer);

/* The text may be NULL. */
void rt_put_text(struct rt_message *message, const char *text);
const char *rt_get_text(struct rt_input *input);

/* How some work ended: `error` is NULL, and the result true, if it was done. */
void rt_put_outcome(struct rt_message *message, const struct ringtrace_error *error);
bool rt_get_outcome(struct rt_input *input, struct ringtrace_error *error);

#endif
