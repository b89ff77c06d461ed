/* How to get from a frame to its caller's, according to a module's .eh_frame. The tables may be
 * damaged, or be unloaded meanwhile. Nothing here allocates, locks or changes errno. */
#ifndef RT_UNWIND_RULES_H
#define RT_UNWIND_RULES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Registers, by their numbers in DWARF. Besides the stack pointer, only three are followed from
 * frame to frame, since compilers find frames by no others. */
enum {
#if defined(__aarch64__)
    RT_REG_BASE = 19,
    RT_REG_FRAME = 29,
    RT_REG_RETURN = 30,
    RT_REG_STACK = 31,
    RT_REG_PC = 32,
#else
    RT_REG_BASE = 3,
    RT_REG_FRAME = 6,
    RT_REG_STACK = 7,
    RT_REG_RETURN = 16,
    RT_REG_PC = 16,
#endif
    RT_REG_COUNT = RT_REG_PC + 1,
    RT_REG_CFA = 255 /* Stands for the caller's stack pointer. */
};

enum rt_how {
    RT_UNCHANGED,
    RT_UNDEFINED, /* For the return address: this is the thread's first frame. */
    RT_UNKNOWN,   /* The table says something that cannot be followed. */
    RT_SUM,       /* The value of `reg`, plus `offset`. */
    RT_STORED     /* The word at that sum. */
};

struct rt_recipe {
    int32_t offset;
    uint8_t reg;
    uint8_t how;
};

/* The caller's registers, in terms of the frame's own. */
struct rt_rule {
    uint64_t function; /* Where the code that has this entry in the table starts. */
    uint32_t from;     /* The rule holds from this offset in it, */
    uint32_t to;       /* and up to this one. */
    struct rt_recipe cfa;
    struct rt_recipe return_address;
    struct rt_recipe frame;
    struct rt_recipe base;
    bool interrupted; /* A signal's frame: what it returns to made no call. */
};

enum rt_rule_search {
    RT_RULE_FOUND,
    RT_RULE_ABSENT, /* The table has no entry for the address. */
    RT_RULE_UNREADABLE
};

/* Where a module's table is in memory, or 0. */
static inline uint64_t rt_rule_table(uint64_t bias, const ElfW(Phdr) * segments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            return bias + segments[i].p_vaddr;
    return 0;
}

/* For a return address, pass 1 less. It takes about ten system calls, so keep the result. */
enum rt_rule_search rt_rule_find(uint64_t table, uint64_t address, struct rt_rule *rule);

/* The same in about three, since all searches of a table begin alike. Empty the cache when a module
 * is unloaded. */
struct rt_read_cache;
enum rt_rule_search rt_rule_find_cached(struct rt_read_cache *cache, uint64_t table,
                                        uint64_t address, struct rt_rule *rule);

#endif
