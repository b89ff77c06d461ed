#include "dictionary.h"

#define SLOTS (1U << RT_DICTIONARY_SLOT_BITS)
/* Rows become varied when there are this many, and one more for every few events. */
#define FREE_ROWS 96
#define EVENTS_PER_ROW 4
/* Of the word that holds both: the peer, and the tag's sign. */
#define ANY_TAG_MASK UINT64_C(0x80000000ffffffff)

void rt_dictionary_clear(struct rt_dictionary *dictionary)
{
    dictionary->count = dictionary->exact_count = 0;
    dictionary->varying = false;
    /* Only a part has the time of the event before. */
    dictionary->nobody =
        (struct rt_open_row){.total.sig.flags = RT_SAME_TIME, .traits = RT_ROW_IS_ODD};
    dictionary->nobody.follower = &dictionary->nobody;
    memset(dictionary->kind_values, 0, sizeof dictionary->kind_values);
    memset(dictionary->slots, 0, sizeof dictionary->slots);
}

/* A collective's tag names a call, and a negative one is a wildcard or none: totals need both. */
static bool tag_may_vary(const struct rt_signature *sig)
{
    return sig->tag >= 0 && sig->kind != RINGTRACE_COLLECTIVE && sig->kind != RINGTRACE_FLOW;
}

/* The slot that has the exact or varied row of this signature, or the empty one that would. */
static inline uint16_t *find_slot(struct rt_dictionary *dictionary, const struct rt_signature *sig,
                                  uint64_t first, bool varied)
{
    uint64_t peer_and_tag = rt_word_at(sig, 3);
    if (varied && tag_may_vary(sig))
        peer_and_tag &= ANY_TAG_MASK;
    uint64_t hash =
        (first + (rt_word_at(sig, 1) << 13)) * UINT64_C(0x9e3779b97f4a7c15) +
        (rt_word_at(sig, 2) + (varied ? 0 : sig->bytes)) * UINT64_C(0xd1b54a32d192ed03) +
        peer_and_tag * UINT64_C(0xaef17502108ef2d9);
    unsigned slot = (unsigned)(hash >> (64 - RT_DICTIONARY_SLOT_BITS));
    while (dictionary->slots[slot] &&
           !rt_row_takes(&dictionary->rows[dictionary->slots[slot] - 1], sig, first))
        slot = (slot + 1) % SLOTS;
    return &dictionary->slots[slot];
}

static struct rt_open_row *add_row(struct rt_dictionary *dictionary, const struct rt_signature *sig,
                                   uint16_t *slot)
{
    if (dictionary->count == RT_BLOCK_MAX_SIGNATURES)
        return NULL;
    struct rt_open_row *row = &dictionary->rows[dictionary->count];
    *row = (struct rt_open_row){
        .total = {.sig = *sig, .min_ticks = UINT64_MAX},
        .follower = row,
        .masks = {~((uint64_t)RT_SAME_TIME << 8), UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX},
        .last_value = dictionary->kind_values[sig->kind],
        .number = (uint16_t)dictionary->count};
    *slot = (uint16_t)++dictionary->count;
    return row;
}

static void make_varied(struct rt_dictionary *dictionary, struct rt_open_row *row)
{
    struct rt_signature *sig = &row->total.sig;
    if (tag_may_vary(sig)) {
        sig->tag = 0;
        row->masks[3] = ANY_TAG_MASK;
    }
    sig->bytes = rt_size_bin_floor(sig->bytes);
    row->masks[4] = 0;
    row->traits |= RT_ROW_IS_VARIED;
    uint16_t *siblings = dictionary->siblings[row->number];
    memset(siblings, 0, sizeof dictionary->siblings[0]);
    siblings[rt_size_bin(sig->bytes)] = row->number + 1;
}

struct rt_open_row *rt_dictionary_search(struct rt_dictionary *dictionary,
                                         const struct rt_signature *sig, uint64_t first,
                                         size_t events)
{
    bool may_vary = rt_signature_may_vary(sig);
    bool varied = may_vary && dictionary->varying;
    uint16_t *slot = find_slot(dictionary, sig, first, false);
    if (!*slot && varied)
        slot = find_slot(dictionary, sig, first, true);
    if (*slot)
        return &dictionary->rows[*slot - 1];

    struct rt_open_row *row = add_row(dictionary, sig, slot);
    if (!row)
        return NULL;
    memcpy(&row->total.sig, &first, sizeof first);
    uint8_t flags = row->total.sig.flags;
    bool needs_records = !(flags & RT_SAME_TIME) && flags & (RINGTRACE_PART | RT_HAS_VALUE);
    row->traits = (flags & (RT_ROW_HAS_VALUE | RT_ROW_SHARES_TIMES)) |
                  (sig->kind == RINGTRACE_POLLS ? RT_ROW_IS_ODD : 0) |
                  (needs_records ? RT_ROW_NEEDS_RECORDS : 0);
    if (varied)
        make_varied(dictionary, row);
    else if (may_vary)
        dictionary->varying = ++dictionary->exact_count >= FREE_ROWS + events / EVENTS_PER_ROW;
    return row;
}

struct rt_open_row *rt_dictionary_add_sibling(struct rt_dictionary *dictionary,
                                              const struct rt_open_row *row, uint64_t bytes)
{
    struct rt_open_row *sibling = add_row(dictionary, &row->total.sig,
                                          &dictionary->siblings[row->number][rt_size_bin(bytes)]);
    if (sibling) {
        sibling->total.sig.bytes = rt_size_bin_floor(bytes);
        sibling->traits = RT_ROW_IS_VARIED;
    }
    return sibling;
}
