#include "unwind/walk.h"

#include "unwind/cache.h"
#include "unwind/calls.h"
#include "unwind/memory.h"

#include <stdlib.h>
#include <string.h>

#define RULE_BITS 11
#define CALLEE_BITS 9
#define STRETCH_BITS 8 /* A sample may be at any instruction, and so is looked up by these too. */
#define FETCH_BYTES 1024
#define SEARCH_BYTES 16384
#define MOST_TRIES 32
#if defined(__aarch64__)
#define WAYS_TO_TRY 10
#else
#define WAYS_TO_TRY 2
#endif

struct rt_walker {
    const struct rt_code *(*find_code)(uint64_t address);
    struct rt_read_cache cache;
    /* Rules are kept in the order in which they were met, so that few of them take few pages. The
     * first matches nothing, and the newest replaces the oldest. */
    uint16_t rule_slots[2 << RULE_BITS];
    uint16_t newest_rule;
    struct known_rule {
        uint64_t address;
        enum rt_rule_search search;
        struct rt_rule rule;
    } rules[1 << RULE_BITS];
    struct known_callee {
        uint64_t address;
        uint64_t callee;
    } callees[1 << CALLEE_BITS];
    struct rt_walk trial;
    struct rt_stack stack;
    size_t fetched;
    uint8_t bytes[RT_STACK_BYTES];
};

/* Why a walk has stopped. */
enum stop {
    GOING,
    COMPLETE,
    BROKEN,
    NO_ENTRY,
    NO_REGISTER
};

struct rt_walker *rt_walker_open(const struct rt_code *(*find_code)(uint64_t address))
{
    struct rt_walker *walker = calloc(1, sizeof *walker);
    if (walker)
        walker->find_code = find_code;
    return walker;
}

void rt_walker_forget(struct rt_walker *walker)
{
    memset(&walker->cache, 0, sizeof walker->cache);
    memset(walker->rule_slots, 0, sizeof walker->rule_slots);
    walker->newest_rule = 0;
    memset(walker->callees, 0, sizeof walker->callees);
}

static size_t slot_of(uint64_t address, unsigned bits)
{
    return address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static bool covers(const struct known_rule *known, uint64_t address)
{
    uint64_t offset = address - known->rule.function;
    return known->address == address || (known->search == RT_RULE_FOUND &&
                                         offset >= known->rule.from && offset < known->rule.to);
}

static const struct known_rule *rule_at(struct rt_walker *walker, const struct rt_code *code,
                                        uint64_t address)
{
    uint16_t *slot = &walker->rule_slots[slot_of(address, RULE_BITS + 1)];
    if (!covers(&walker->rules[*slot], address)) {
        uint16_t *near = &walker->rule_slots[slot_of(address >> STRETCH_BITS, RULE_BITS + 1)];
        if (!covers(&walker->rules[*near], address)) {
            *near = walker->newest_rule = walker->newest_rule % ((1 << RULE_BITS) - 1) + 1;
            struct known_rule *known = &walker->rules[*near];
            known->address = address;
            known->search = rt_rule_find_cached(&walker->cache, code->table, address, &known->rule);
        }
        *slot = *near;
    }
    return &walker->rules[*slot];
}

uint64_t rt_walker_function(struct rt_walker *walker, uint64_t address)
{
    const struct rt_code *code = walker->find_code(address);
    const struct known_rule *known = code ? rule_at(walker, code, address) : NULL;
    return known && known->search == RT_RULE_FOUND ? known->rule.function : 0;
}

static uint64_t callee_before(struct rt_walker *walker, uint64_t address)
{
    if (!walker->find_code(address - 1))
        return RT_NO_CALL;
    struct known_callee *known = &walker->callees[slot_of(address, CALLEE_BITS)];
    if (known->address != address)
        *known = (struct known_callee){address, rt_callee_before(address)};
    return known->callee;
}

static void open_stack(struct rt_walker *walker, const struct rt_stack *stack)
{
    walker->stack = *stack;
    walker->stack.size = stack->size < RT_STACK_BYTES ? stack->size : RT_STACK_BYTES;
}

/* A pointer that stayed in the copy would hide the program's leak from a leak checker. */
static void close_stack(struct rt_walker *walker)
{
    memset(walker->bytes, 0, walker->fetched);
    walker->fetched = 0;
}

static bool read_word(struct rt_walker *walker, uint64_t address, uint64_t *word)
{
    struct rt_stack *stack = &walker->stack;
    uint64_t offset = address - stack->address;
    if (offset > stack->size || stack->size - offset < sizeof *word)
        return false;
    if (offset + sizeof *word > walker->fetched) {
        size_t from = walker->fetched, to = offset + (stack->fetch ? FETCH_BYTES : 4 * FETCH_BYTES);
        size_t size = (to < stack->size ? to : stack->size) - from;
        size_t got = stack->fetch
                         ? stack->fetch(stack->source, from, walker->bytes + from, size)
                         : rt_memory_read(stack->address + from, walker->bytes + from, size);
        walker->fetched += got;
        if (got < size)
            stack->size = walker->fetched;
        if (offset + sizeof *word > walker->fetched)
            return false;
    }
    memcpy(word, walker->bytes + offset, sizeof *word);
    return true;
}

/* Arm64 may keep a signature in the high bits. */
static uint64_t code_address(uint64_t word)
{
#if defined(__aarch64__)
    return word & ((UINT64_C(1) << 48) - 1);
#else
    return word;
#endif
}

static bool knows(const struct rt_registers *registers, unsigned reg)
{
    return reg < RT_REG_COUNT && registers->known >> reg & 1;
}

static bool follow(struct rt_walker *walker, const struct rt_registers *registers,
                   struct rt_recipe recipe, uint64_t cfa, uint64_t *value)
{
    if ((recipe.how != RT_SUM && recipe.how != RT_STORED) ||
        (recipe.reg != RT_REG_CFA && !knows(registers, recipe.reg)))
        return false;
    *value = recipe.reg == RT_REG_CFA ? cfa : registers->values[recipe.reg];
    *value += (uint64_t)recipe.offset;
    return recipe.how == RT_SUM || read_word(walker, *value, value);
}

static bool restore(struct rt_walker *walker, const struct rt_registers *registers, unsigned reg,
                    struct rt_recipe recipe, uint64_t cfa, uint64_t *value)
{
    /* GCC does not say when an epilogue has taken a register back, from below the stack pointer. */
    bool popped = recipe.how == RT_STORED && recipe.reg == RT_REG_CFA &&
                  knows(registers, RT_REG_STACK) && reg != RT_REG_PC &&
                  cfa + (uint64_t)recipe.offset < registers->values[RT_REG_STACK];
    if (popped || (recipe.how == RT_UNCHANGED && reg != RT_REG_PC))
        recipe = (struct rt_recipe){.reg = (uint8_t)reg, .how = RT_SUM};
    return follow(walker, registers, recipe, cfa, value);
}

static enum stop step_out(struct rt_walker *walker, const struct rt_rule *rule,
                          struct rt_registers *registers)
{
    if (rule->return_address.how == RT_UNDEFINED)
        return COMPLETE;
    struct rt_recipe to_cfa = rule->cfa;
    /* After a search on Arm64, the frame pointer tells where its caller's is stored. */
    if (!knows(registers, RT_REG_STACK) && rule->frame.how == RT_STORED &&
        rule->frame.reg == RT_REG_CFA)
        to_cfa = (struct rt_recipe){-rule->frame.offset, RT_REG_FRAME, RT_SUM};
    if (to_cfa.how < RT_SUM || to_cfa.reg == RT_REG_CFA)
        return BROKEN;
    if (!knows(registers, to_cfa.reg))
        return NO_REGISTER;
    uint64_t cfa, pc, frame, base;
    if (!follow(walker, registers, to_cfa, 0, &cfa) ||
        (knows(registers, RT_REG_STACK) && cfa < registers->values[RT_REG_STACK]))
        return BROKEN;
    if (!restore(walker, registers, RT_REG_RETURN, rule->return_address, cfa, &pc))
        return rule->return_address.how == RT_UNCHANGED ? NO_REGISTER : BROKEN;
    bool has_frame = restore(walker, registers, RT_REG_FRAME, rule->frame, cfa, &frame);
    bool has_base = restore(walker, registers, RT_REG_BASE, rule->base, cfa, &base);

    registers->known = 0;
    registers->pc = code_address(pc);
    rt_register_set(registers, RT_REG_STACK, cfa);
    if (has_frame)
        rt_register_set(registers, RT_REG_FRAME, frame);
    if (has_base)
        rt_register_set(registers, RT_REG_BASE, base);
    return GOING;
}

/* Adds frames for as long as the tables lead on, and leaves the registers of the last. */
static enum stop follow_tables(struct rt_walker *walker, struct rt_registers *registers,
                               bool returns, struct rt_walk *walk)
{
    enum stop stop = GOING;
    while (stop == GOING) {
        uint64_t address = registers->pc - returns;
        const struct rt_code *code = walker->find_code(address);
        if (walk->count == RT_WALK_FRAMES || (!code && walk->count))
            return BROKEN;
        struct rt_walk_frame *frame = &walk->frames[walk->count++];
        *frame = (struct rt_walk_frame){.address = address, .code = code};
        const struct known_rule *known = code ? rule_at(walker, code, address) : NULL;
        if (known && known->search == RT_RULE_UNREADABLE)
            return BROKEN;
        if (!known || known->search == RT_RULE_ABSENT)
            return NO_ENTRY;
        frame->function = known->rule.function;
        returns = !known->rule.interrupted;
        stop = step_out(walker, &known->rule, registers);
    }
    walk->complete = stop == COMPLETE;
    walk->top = knows(registers, RT_REG_STACK) ? registers->values[RT_REG_STACK] : 0;
    return stop;
}

/* Adds the frames from the return address in `slot` on, if they reach the start of the thread.
 * `inner` has the registers of the function that would return there. */
static bool try_slot(struct rt_walker *walker, uint64_t slot, uint64_t return_address,
                     const struct rt_registers *inner, struct rt_walk *walk)
{
    unsigned count = walk->count;
    for (unsigned way = 0; way < WAYS_TO_TRY; way++) {
        struct rt_registers registers = {.pc = return_address};
        /* The caller's frame pointer was pushed next to it, or is still in its register. */
        uint64_t frame = inner->values[RT_REG_FRAME];
        if (way != 1 ? read_word(walker, slot - 8, &frame) : knows(inner, RT_REG_FRAME))
            rt_register_set(&registers, RT_REG_FRAME, frame);
#if defined(__aarch64__)
        /* A frame goes on above its return address. Without a frame pointer, try small sizes. */
        if (way >= 2)
            rt_register_set(&registers, RT_REG_STACK, slot / 16 * 16 + 16 * (uint64_t)(way - 1));
#else
        rt_register_set(&registers, RT_REG_STACK, slot + 8);
#endif
        if (follow_tables(walker, &registers, true, walk) == COMPLETE)
            return walk->searched = true;
        walk->count = count;
    }
    return false;
}

static bool may_lead_to(struct rt_walker *walker, uint64_t callee,
                        const struct rt_walk_frame *frame)
{
    if (callee == RT_NO_CALL || callee == RT_CALL_BY_POINTER)
        return callee == RT_CALL_BY_POINTER;
    if (frame->function)
        return callee == frame->function;
    return frame->code && callee >= frame->code->from && callee <= frame->address &&
           rule_at(walker, frame->code, callee)->search == RT_RULE_ABSENT;
}

static void search_caller(struct rt_walker *walker, const struct rt_registers *registers,
                          struct rt_walk *walk)
{
    struct rt_walk_frame last = walk->frames[walk->count - 1];
    uint64_t from = registers->values[RT_REG_STACK], word;
    unsigned tries = 0;
    for (uint64_t slot = from;
         slot - from < SEARCH_BYTES && tries < MOST_TRIES && read_word(walker, slot, &word);
         slot += 8) {
        word = code_address(word);
        uint64_t callee = callee_before(walker, word);
        /* On Arm64 the first return address is in a register, so a caller may be left out. */
        bool any = RT_REG_RETURN != RT_REG_PC && walk->count == 1 && callee != RT_NO_CALL;
        if (!any && !may_lead_to(walker, callee, &last))
            continue;
        if (try_slot(walker, slot, word, registers, walk))
            return;
        tries++;
    }
}

void rt_walk(struct rt_walker *walker, const struct rt_registers *registers,
             const struct rt_stack *stack, struct rt_walk *walk)
{
    open_stack(walker, stack);
    walk->count = 0;
    walk->complete = walk->searched = false;
    struct rt_registers last = *registers;
    enum stop stop = follow_tables(walker, &last, false, walk);
    if (stop == NO_ENTRY || stop == NO_REGISTER)
        search_caller(walker, &last, walk);
    close_stack(walker);
}

static int count_strangers(struct rt_walker *walker, const struct rt_walk *walk)
{
    int strangers = 0;
    for (unsigned i = 1; i < walk->count; i++)
        strangers += !may_lead_to(walker, callee_before(walker, walk->frames[i].address + 1),
                                  &walk->frames[i - 1]);
    return strangers;
}

int rt_walk_find(struct rt_walker *walker, const struct rt_stack *stack,
                 bool (*wanted)(uint64_t return_address, uint64_t callee), struct rt_walk *walk)
{
    open_stack(walker, stack);
    struct rt_walk *trial = &walker->trial;
    int fewest = -1;
    unsigned tries = 0;
    uint64_t word;
    for (uint64_t slot = stack->address;
         fewest && tries < MOST_TRIES && read_word(walker, slot, &word); slot += 8) {
        word = code_address(word);
        uint64_t callee = callee_before(walker, word);
        if (callee == RT_NO_CALL || !wanted(word, callee))
            continue;
        tries++;
        const struct rt_code *code = walker->find_code(callee);
        trial->frames[0] = (struct rt_walk_frame){callee, callee, code};
        trial->count = code != NULL;
        struct rt_registers registers = {.pc = word};
        if (!try_slot(walker, slot, word, &registers, trial)) {
#if !defined(__aarch64__)
            /* No frame pointer lay beside it, and a caller may need one. */
            rt_register_set(&registers, RT_REG_STACK, slot + 8);
            if (follow_tables(walker, &registers, true, trial) == NO_REGISTER)
                search_caller(walker, &registers, trial);
#endif
            if (!trial->complete)
                continue;
        }
        int strangers = count_strangers(walker, trial);
        if (fewest < 0 || strangers < fewest) {
            fewest = strangers;
            *walk = *trial;
        }
        trial->complete = false;
    }
    close_stack(walker);
    return fewest;
}
