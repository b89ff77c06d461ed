/* The layouts are those of the Linux Standard Base ("Exception Frames"), and the instructions those
 * of the DWARF standard, section 6.4.2. */
#include "unwind/rules.h"

#include "unwind/cache.h"
#include "unwind/expression.h"
#include "unwind/memory.h"

#define LONGEST_ENTRY (1U << 20)
#define ROWS_AT_ONCE 256
#define REMEMBERED 8

enum instruction {
    NOP,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RA_STATE = 0x2d, /* Arm64's signed return addresses, which a walk masks anyway. */
    ARGS_SIZE = 0x2e,
    /* These hold an operand in their low six bits. */
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0
};

/* Runs the instructions of a function's entry, and first those that it shares with others. */
struct machine {
    uint64_t address;
    uint64_t location;
    uint64_t row_start; /* The last location that was not past the address. */
    bool depends_on_address;
    uint64_t code_factor;
    uint64_t data_factor;
    uint64_t return_column;
    unsigned encoding;
    bool augmented;
    unsigned depth;
    struct rt_rule rule;
    struct rt_rule initial;
    struct rt_rule remembered[REMEMBERED];
    struct rt_recipe ignored;
};

static struct rt_recipe *column(struct machine *machine, struct rt_rule *rule, uint64_t reg)
{
    return reg == machine->return_column ? &rule->return_address
           : reg == RT_REG_FRAME         ? &rule->frame
           : reg == RT_REG_BASE          ? &rule->base
                                         : &machine->ignored;
}

static struct rt_recipe read_recipe(struct machine *machine, struct rt_cursor *cursor,
                                    unsigned instruction, uint64_t reg)
{
    switch (instruction) {
    case OFFSET:
    case OFFSET_EXTENDED:
    case VAL_OFFSET:
        return rt_recipe_make(instruction == VAL_OFFSET ? RT_SUM : RT_STORED, RT_REG_CFA,
                              rt_cursor_uleb(cursor) * machine->data_factor);
    case OFFSET_EXTENDED_SF:
    case VAL_OFFSET_SF:
        return rt_recipe_make(instruction == VAL_OFFSET_SF ? RT_SUM : RT_STORED, RT_REG_CFA,
                              rt_cursor_sleb(cursor) * machine->data_factor);
    case RESTORE:
    case RESTORE_EXTENDED:
        return *column(machine, &machine->initial, reg);
    case UNDEFINED:
        return (struct rt_recipe){.how = RT_UNDEFINED};
    case SAME_VALUE:
        return (struct rt_recipe){.how = RT_UNCHANGED};
    case REGISTER:
        return rt_recipe_make(RT_SUM, rt_cursor_uleb(cursor), 0);
    case VAL_EXPRESSION:
        return rt_expression_read(cursor, machine->address);
    case EXPRESSION: {
        struct rt_recipe where = rt_expression_read(cursor, machine->address);
        where.how = where.how == RT_SUM ? RT_STORED : RT_UNKNOWN;
        return where;
    }
    default:
        cursor->failed = true;
        return (struct rt_recipe){.how = RT_UNKNOWN};
    }
}

static void define_cfa(struct machine *machine, struct rt_cursor *cursor, unsigned instruction)
{
    struct rt_recipe *cfa = &machine->rule.cfa;
    bool offset_only = instruction == DEF_CFA_OFFSET || instruction == DEF_CFA_OFFSET_SF;
    uint64_t reg = offset_only ? cfa->reg : rt_cursor_uleb(cursor);
    uint64_t offset = (uint64_t)cfa->offset;
    if (instruction == DEF_CFA_SF || instruction == DEF_CFA_OFFSET_SF)
        offset = rt_cursor_sleb(cursor) * machine->data_factor;
    else if (instruction != DEF_CFA_REGISTER)
        offset = rt_cursor_uleb(cursor);
    /* Half of a definition can only change one of the same form. */
    if (cfa->how == RT_SUM || instruction == DEF_CFA || instruction == DEF_CFA_SF)
        *cfa = rt_recipe_make(RT_SUM, reg, offset);
    else
        cfa->how = RT_UNKNOWN;
}

static void step(struct machine *machine, struct rt_cursor *cursor)
{
    unsigned byte = (unsigned)rt_cursor_unsigned(cursor, 1);
    unsigned instruction = byte < ADVANCE_LOC ? byte : byte & RESTORE;
    switch (instruction) {
    case NOP:
    case NEGATE_RA_STATE:
        break;
    case ARGS_SIZE:
        rt_cursor_uleb(cursor);
        break;
    case SET_LOC:
        machine->location = rt_cursor_pointer(cursor, machine->encoding);
        break;
    case ADVANCE_LOC:
        machine->location += (byte & 63) * machine->code_factor;
        break;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        machine->location +=
            rt_cursor_unsigned(cursor, 1U << (byte - ADVANCE_LOC1)) * machine->code_factor;
        break;
    case REMEMBER_STATE:
        if (machine->depth == REMEMBERED)
            cursor->failed = true;
        else
            machine->remembered[machine->depth++] = machine->rule;
        break;
    case RESTORE_STATE:
        if (machine->depth)
            machine->rule = machine->remembered[--machine->depth];
        else
            cursor->failed = true;
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
        define_cfa(machine, cursor, instruction);
        break;
    case DEF_CFA_EXPRESSION:
        machine->rule.cfa = rt_expression_read(cursor, machine->address);
        machine->depends_on_address = true;
        break;
    default: {
        uint64_t reg = byte < ADVANCE_LOC ? rt_cursor_uleb(cursor) : byte & 63;
        *column(machine, &machine->rule, reg) = read_recipe(machine, cursor, instruction, reg);
    }
    }
}

static bool run(struct machine *machine, struct rt_cursor *cursor)
{
    while (rt_cursor_has_more(cursor) && machine->location <= machine->address) {
        machine->row_start = machine->location;
        step(machine, cursor);
    }
    return !cursor->failed;
}

static void open_entry(struct rt_cursor *cursor, struct rt_read_cache *cache, uint64_t address)
{
    rt_cursor_recall(cursor, cache, address, 4 + LONGEST_ENTRY);
    uint64_t length = rt_cursor_unsigned(cursor, 4);
    cursor->failed |= length > LONGEST_ENTRY;
    cursor->end = cursor->at + length;
}

/* Each of the letters after the first stands for some data, which come in their order. */
static void read_augmentation(struct machine *machine, struct rt_cursor *cursor, uint64_t letters)
{
    uint64_t size = rt_cursor_uleb(cursor), start = cursor->at;
    while (letters >>= 8) {
        char letter = (char)letters;
        if (letter == 'R')
            machine->encoding = (unsigned)rt_cursor_unsigned(cursor, 1);
        else if (letter == 'P')
            rt_cursor_pointer(cursor, rt_cursor_unsigned(cursor, 1) & RT_POINTER_FORMAT);
        else if (letter == 'L')
            rt_cursor_skip(cursor, 1);
        else if (letter == 'S')
            machine->rule.interrupted = true;
        else if (letter != 'B' && letter != 'G') /* Arm64's keys and tags have no data. */
            cursor->failed = true;
    }
    cursor->at = start;
    rt_cursor_skip(cursor, size);
}

static bool run_shared_entry(struct machine *machine, struct rt_read_cache *cache, uint64_t address)
{
    struct rt_cursor cursor;
    open_entry(&cursor, cache, address);
    uint64_t id = rt_cursor_unsigned(&cursor, 4), version = rt_cursor_unsigned(&cursor, 1);
    uint64_t letters = 0;
    for (unsigned shift = 0, letter; (letter = (unsigned)rt_cursor_unsigned(&cursor, 1));
         shift += 8) {
        if (shift == 64)
            return false;
        letters |= (uint64_t)letter << shift;
    }
    machine->augmented = (char)letters == 'z';
    if (id || (version != 1 && version != 3) || (letters && !machine->augmented))
        return false;
    machine->code_factor = rt_cursor_uleb(&cursor);
    machine->data_factor = rt_cursor_sleb(&cursor);
    machine->return_column =
        version == 1 ? rt_cursor_unsigned(&cursor, 1) : rt_cursor_uleb(&cursor);
    if (machine->augmented)
        read_augmentation(machine, &cursor, letters);
    bool ran = run(machine, &cursor);
    machine->initial = machine->rule;
    return ran;
}

/* A row of the sorted table. Both count from the table's start. */
struct row {
    int32_t function;
    int32_t entry;
};

/* Finds the last function that starts at or before the address. */
static enum rt_rule_search find_row(struct rt_read_cache *cache, uint64_t table, uint64_t address,
                                    struct row *found)
{
    struct rt_cursor cursor;
    rt_cursor_recall(&cursor, cache, table, 32);
    uint64_t header = rt_cursor_unsigned(&cursor, 4);
    rt_cursor_pointer(&cursor, header >> 8 & RT_POINTER_FORMAT);
    uint64_t low = 0, high = rt_cursor_pointer(&cursor, header >> 16 & 255);
    if (cursor.failed || (header & 255) != 1 || high > UINT32_MAX ||
        header >> 24 != (RT_POINTER_FROM_TABLE | RT_POINTER_I32))
        return RT_RULE_UNREADABLE;

    int64_t wanted = (int64_t)(address - table);
    struct row rows[ROWS_AT_ONCE];
    while (high - low > ROWS_AT_ONCE) {
        uint64_t middle = low + (high - low) / 2;
        if (rt_cache_read(cache, cursor.at + middle * sizeof *rows, rows, sizeof *rows) !=
            sizeof *rows)
            return RT_RULE_UNREADABLE;
        *(rows->function <= wanted ? &low : &high) = middle;
    }
    size_t count = high - low, size = count * sizeof *rows;
    if (rt_memory_read(cursor.at + low * sizeof *rows, rows, size) != size)
        return RT_RULE_UNREADABLE;
    while (count && rows[count - 1].function > wanted)
        count--;
    if (!count)
        return RT_RULE_ABSENT;
    *found = rows[count - 1];
    return RT_RULE_FOUND;
}

enum rt_rule_search rt_rule_find_cached(struct rt_read_cache *cache, uint64_t table,
                                        uint64_t address, struct rt_rule *rule)
{
    struct row row;
    enum rt_rule_search search = table ? find_row(cache, table, address, &row) : RT_RULE_ABSENT;
    if (search != RT_RULE_FOUND)
        return search;

    struct machine machine = {.address = address, .rule.cfa.how = RT_UNKNOWN};
    struct rt_cursor cursor;
    open_entry(&cursor, NULL, table + (uint64_t)row.entry);
    uint64_t shared = cursor.at;
    shared -= rt_cursor_unsigned(&cursor, 4);
    if (cursor.failed || !run_shared_entry(&machine, cache, shared))
        return RT_RULE_UNREADABLE;
    uint64_t function = rt_cursor_pointer(&cursor, machine.encoding);
    machine.location = machine.row_start = function;
    uint64_t size = rt_cursor_pointer(&cursor, machine.encoding & RT_POINTER_FORMAT);
    if (machine.augmented)
        rt_cursor_skip(&cursor, rt_cursor_uleb(&cursor));
    if (cursor.failed || function != table + (uint64_t)row.function)
        return RT_RULE_UNREADABLE;
    if (address - function >= size)
        return RT_RULE_ABSENT;
    if (!run(&machine, &cursor))
        return RT_RULE_UNREADABLE;
    *rule = machine.rule;
    rule->function = function;
    bool alone = machine.depends_on_address || size > UINT32_MAX;
    uint64_t to = machine.location > address ? machine.location - function : size;
    rule->from = (uint32_t)((alone ? address : machine.row_start) - function);
    rule->to = alone ? rule->from : (uint32_t)(to < size ? to : size);
    return RT_RULE_FOUND;
}

enum rt_rule_search rt_rule_find(uint64_t table, uint64_t address, struct rt_rule *rule)
{
    return rt_rule_find_cached(NULL, table, address, rule);
}
