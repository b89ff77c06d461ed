/* A loaded program or library, as its dynamic section describes it. Nothing here calls the loader,
 * so all of it may be used under dl_iterate_phdr. */
#ifndef RT_IMAGE_H
#define RT_IMAGE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Valid while the file stays loaded. */
struct rt_image {
    const char *path; /* "" for the program. */
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const ElfW(Dyn) * dynamic;
    const ElfW(Sym) * symbols;
    const char *strings;
};

/* False if it has no dynamic symbols. */
bool rt_image_open(const struct dl_phdr_info *info, struct rt_image *image);

bool rt_image_holds(const struct rt_image *image, const void *address);

/* "" if it has none. */
const char *rt_image_soname(const struct rt_image *image);

/* What other files call it: its soname, or else its file's name. */
const char *rt_image_name(const struct rt_image *image);

/* Whether that name is among the libraries that it needs. */
bool rt_image_needs(const struct rt_image *image, const char *name);

size_t rt_image_symbol_count(const struct rt_image *image);

/* Its own definition of a name, or NULL. */
const ElfW(Sym) * rt_image_definition(const struct rt_image *image, const char *name);

/* The address of that; NULL also if only the loader can tell it. */
void *rt_image_find(const struct rt_image *image, const char *name);

struct rt_hashed {
    uint32_t hash; /* From rt_image_hash. */
    uint32_t number;
};

uint32_t rt_image_hash(const char *name);

/* Takes the names that it may define out of a list, and returns how many are left. */
size_t rt_image_rule_out(const struct rt_image *image, struct rt_hashed *names, size_t count);

/* False only if it has no weak, undefined symbol for whose name `is_wanted` gives other than 0. */
bool rt_image_may_need_weakly(const struct rt_image *image, size_t (*is_wanted)(const char *name));

/* Whether it defines a name or refers to it. */
bool rt_image_mentions(const struct rt_image *image, const char *name);

/* A place in which the loader has put the address of a symbol, or will at the first call. */
struct rt_reference {
    void **slot;
    const ElfW(Sym) * symbol;
    bool for_calls; /* Only; the file does not take the address from here. */
};

/* Calls `visit` for each whose slot now holds an address from `from` up to `to`, until that gives
 * false. False if it did. */
typedef bool rt_reference_visitor(struct rt_reference reference, void *context);
bool rt_image_each_reference(const struct rt_image *image, uintptr_t from, uintptr_t to,
                             rt_reference_visitor *visit, void *context);

/* These three change what the loader has made read-only, so the loader must be done with the file.
 * They are thread-safe, and false if the system refuses. */

bool rt_image_bind(const struct rt_image *image, struct rt_reference reference, void *address);

/* Makes later look-ups of a symbol give another address. */
bool rt_image_redefine(const struct rt_image *image, const ElfW(Sym) * symbol, void *address);

/* Makes dlsym find a symbol, or pass over it as one of the file's first version that is not the
 * default. References without a version bind to it either way. */
bool rt_image_show(const struct rt_image *image, const ElfW(Sym) * symbol, bool visible);

/* What a dynamic section points to: the loader relocates one only where it is writable. */
static inline const void *rt_image_address(uintptr_t bias, uintptr_t pointer)
{
    return (const void *)(pointer < bias ? pointer + bias : pointer);
}

#endif
