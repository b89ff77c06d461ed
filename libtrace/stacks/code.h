/* The programs and libraries whose code may be on a stack. Only the sampling thread uses these. */
#ifndef RT_STACKS_CODE_H
#define RT_STACKS_CODE_H

#include "formats/block.h"
#include "unwind/walk.h"

enum rt_role {
    RT_ROLE_OTHER,
    RT_ROLE_LIBC,
    RT_ROLE_VDSO,
    RT_ROLE_OPENMP,
    RT_ROLE_BINDING /* Turns another language's MPI calls into C's. */
};

struct rt_loaded {
    struct rt_code code; /* First, so that a walk's frames lead back here. */
    uint64_t bias;
    uint64_t identity; /* A hash that tells it from what may later be at its address. */
    uint32_t number;
    uint32_t order; /* In the loader's list. */
    uint8_t role;
    bool is_program;
    bool is_new;
};

static inline struct rt_loaded *rt_loaded_of(const struct rt_code *code)
{
    return (struct rt_loaded *)code;
}

/* Asks the loader again, which ends the life of all struct rt_loaded. True if a module was unloaded
 * since the last time. Then another may have been where a new one is now, so the new ones stay
 * hidden until the next time. */
bool rt_code_refresh(void);

/* NULL if the address is in none. */
const struct rt_code *rt_code_find(uint64_t address);

/* Its number in the trace, where it is defined on first use. 0 if it cannot be. */
uint32_t rt_code_number(struct rt_loaded *loaded);

/* That definition. `is_program` is set for the program itself. */
struct rt_bytes rt_code_definition(uint32_t number, bool *is_program);

#endif
