#include "formats/calls/calls.h"

#include <stddef.h>

static const struct {
    const char *name;
    unsigned traits;
} calls[RT_CALL_LIMIT] = {
#define RT_CALL(id, name, traits) [id] = {#name, traits},
#include "formats/calls/calls.def"
#undef RT_CALL
};

const char *rt_call_name(uint16_t call)
{
    return call < RT_CALL_LIMIT ? calls[call].name : NULL;
}

unsigned rt_call_traits(uint16_t call)
{
    return call < RT_CALL_LIMIT ? calls[call].traits : 0;
}
