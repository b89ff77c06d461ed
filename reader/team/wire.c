#include "reader/team/wire.h"

#include <stdlib.h>
#include <string.h>

void rt_message_close(struct rt_message *message)
{
    free(message->bytes.data);
    *message = (struct rt_message){0};
}

void rt_put_raw(struct rt_message *message, const void *value, size_t size)
{
    message->failed = message->failed || !rt_buffer_append(&message->bytes, value, size);
}

void rt_get_raw(struct rt_input *input, void *value, size_t size)
{
    struct rt_input part = rt_input_take(input, size);
    if (part.overrun)
        memset(value, 0, size);
    else
        memcpy(value, part.at, size);
}

void rt_put_number(struct rt_message *message, uint64_t number)
{
    uint8_t bytes[RT_VARINT_MAX];
    rt_put_raw(message, bytes, (size_t)(rt_varint_put(bytes, number) - bytes));
}

void rt_put_bytes(struct rt_message *message, const void *bytes, size_t size)
{
    rt_put_number(message, size);
    rt_put_raw(message, bytes, size);
}

struct rt_bytes rt_get_bytes(struct rt_input *input)
{
    struct rt_input part = rt_input_take(input, rt_get_number(input));
    return (struct rt_bytes){part.at, (size_t)(part.end - part.at)};
}

void rt_put_buffer(struct rt_message *message, const struct rt_buffer *buffer)
{
    rt_put_bytes(message, buffer->data, buffer->size);
}

bool rt_get_buffer(struct rt_input *input, struct rt_buffer *buffer)
{
    struct rt_bytes bytes = rt_get_bytes(input);
    uint8_t *copy = bytes.size ? malloc(bytes.size) : NULL;
    if (copy)
        *buffer = (struct rt_buffer){memcpy(copy, bytes.data, bytes.size), bytes.size, bytes.size};
    return copy || !bytes.size;
}

void rt_put_text(struct rt_message *message, const char *text)
{
    rt_put_bytes(message, text, text ? strlen(text) + 1 : 0);
}

const char *rt_get_text(struct rt_input *input)
{
    struct rt_bytes bytes = rt_get_bytes(input);
    return bytes.size ? bytes.data : NULL;
}

void rt_put_outcome(struct rt_message *message, const struct ringtrace_error *error)
{
    rt_put_number(message, error ? error->status : RINGTRACE_OK);
    if (error)
        rt_put_text(message, error->message);
}

/* An outcome that is missing could not be written. */
bool rt_get_outcome(struct rt_input *input, struct ringtrace_error *error)
{
    enum ringtrace_status status = (enum ringtrace_status)rt_get_number(input);
    if (input->overrun)
        return rt_fail_memory(error);
    return status == RINGTRACE_OK || RT_FAIL(error, status, "%s", rt_get_text(input));
}
