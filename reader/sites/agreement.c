/* Each reader lists the binaries that it has looked for, and the first looks for them too. */
#include "reader/sites/agreement.h"

#include "reader/support/support.h"

#include <stdlib.h>

struct comparison {
    struct rt_resolver *resolver; /* NULL but in the first reader. */
    bool differs;
};

static uint64_t detail_of(const struct rt_open_binary *open)
{
    return open->binary ? 1 + rt_binary_detail(open->binary) : 0;
}

/* Each is its detail, and then its module as in a trace. */
static bool list_findings(const struct rt_resolver *resolver, struct rt_buffer *out)
{
    RT_EACH_ENTRY (const struct rt_open_binary, open, resolver->binaries) {
        const struct rt_binary_name *name = &open->key;
        const struct rt_module_entry entry = {.identity_kind = name->identity_kind,
                                              .identity_size = name->identity_size,
                                              .path_size = strlen(name->path)};
        const uint64_t detail = detail_of(open);
        if (!RT_PUSH(*out, detail) || !RT_PUSH(*out, entry) ||
            !rt_buffer_append(out, name->identity, entry.identity_size) ||
            !rt_buffer_append(out, name->path, entry.path_size))
            return false;
    }
    return true;
}

static void compare(const void *bytes, size_t size, void *argument)
{
    struct comparison *comparison = argument;
    for (size_t at = 0; comparison->resolver && !comparison->differs && at < size;) {
        uint64_t detail;
        struct rt_module_entry entry;
        struct rt_binary_name name;
        memcpy(&detail, (const char *)bytes + at, sizeof detail);
        at += sizeof detail;
        size_t length = rt_resolver_module(comparison->resolver, (const char *)bytes + at,
                                           size - at, &entry, &name);
        const struct rt_open_binary own =
            length ? rt_resolver_binary(comparison->resolver, &name) : (struct rt_open_binary){0};
        comparison->differs = !length || detail != detail_of(&own);
        at += length;
    }
}

static void hear_verdict(const void *bytes, size_t size, void *argument)
{
    (void)bytes;
    ((struct comparison *)argument)->differs |= size != 0;
}

enum ringtrace_status rt_resolver_agree(struct rt_resolver *resolver, struct ringtrace_share *share,
                                        struct ringtrace_error *error)
{
    struct comparison comparison = {share->number ? NULL : resolver, false};
    struct rt_buffer findings = {0};
    pthread_mutex_lock(&resolver->lock);
    bool done =
        (!share->number || list_findings(resolver, &findings) || rt_fail_memory(error)) &&
        !ringtrace_share_gather(share, findings.data, findings.size, compare, &comparison, error) &&
        !ringtrace_share_gather(share, "", comparison.differs, hear_verdict, &comparison, error) &&
        (!comparison.differs ||
         RT_FAIL(error, RINGTRACE_ERROR_NOT_FOUND, "the readers do not see the same binaries"));
    pthread_mutex_unlock(&resolver->lock);
    free(findings.data);
    return done ? RINGTRACE_OK : error->status;
}
