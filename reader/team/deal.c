/* Gives each piece and ring to one member that sees it: evenly, and a process's to the same one. */
#include "reader/team/team.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void put_piece(const struct rt_piece *piece, struct rt_message *out)
{
    rt_put_text(out, piece->path);
    rt_put_text(out, piece->container);
    if (piece->container)
        rt_put_raw(out, &piece->note, sizeof piece->note);
    else
        rt_put_number(out, piece->note.flags);
}

/* Its strings lie in the message. */
static struct rt_piece get_piece(struct rt_input *input)
{
    struct rt_piece piece = {0};
    piece.path = (char *)rt_get_text(input);
    piece.container = (char *)rt_get_text(input);
    if (piece.container)
        rt_get_raw(input, &piece.note, sizeof piece.note);
    else
        piece.note.flags = (uint32_t)rt_get_number(input);
    return piece;
}

/* A run's only file, if it is a merged one, is dealt piece by piece. */
static bool expand_if_merged(struct rt_buffer *pieces, struct ringtrace_error *error)
{
    struct rt_piece only = *RT_ITEMS(*pieces, struct rt_piece);
    struct rt_buffer window = {0};
    struct rt_piece_scan scan;
    struct rt_scanned block;
    rt_piece_scan_open(&scan, &only, &window);
    rt_piece_scan_next(&scan, &block);
    bool done = rt_piece_scan_close(&scan, error);
    free(window.data);
    if (!done || !scan.merged)
        return done;
    pieces->size = 0;
    done = rt_pieces_add_merged(pieces, only.path, error);
    rt_piece_close(&only);
    return done;
}

/* The reply: each piece and its size, which is 0 for a file unless the request asks for sizes. */
bool rt_answer_list(struct rt_share *share, struct rt_input *request, struct rt_message *reply,
                    struct ringtrace_error *error)
{
    bool sized = rt_get_number(request);
    struct rt_buffer pieces = {0};
    bool done = rt_pieces_add_files(&pieces, share->entry.path, error) &&
                (RT_COUNT(pieces, struct rt_piece) != 1 || expand_if_merged(&pieces, error));
    RT_EACH (const struct rt_piece, piece, pieces) {
        struct stat status;
        put_piece(piece, reply);
        rt_put_number(reply, sized && !piece->container && stat(piece->path, &status) == 0
                                 ? (uint64_t)status.st_size
                                 : piece->note.stored_size);
    }
    rt_pieces_close(&pieces);
    return done;
}

struct ring_taking {
    struct rt_buffer stems; /* const char *, sorted. */
    struct rt_buffer rings;
};

static int compare_stems(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool take_ring(const char *path, int fd, const struct rt_ring *header, void *argument,
                      struct ringtrace_error *error)
{
    struct ring_taking *taking = argument;
    const char *stem = header->stem;
    return !bsearch(&stem, taking->stems.data, RT_COUNT(taking->stems, stem), sizeof stem,
                    compare_stems) ||
           rt_ring_gather(path, fd, header, &taking->rings, error);
}

static bool add_piece(struct rt_buffer *pieces, struct rt_piece given)
{
    struct rt_piece piece = {strdup(given.path), given.container ? strdup(given.container) : NULL,
                             given.note};
    if (piece.path && (piece.container || !given.container) && RT_PUSH(*pieces, piece))
        return true;
    rt_piece_close(&piece);
    return false;
}

/* The request: for each ring its stem, and for each piece no stem and the piece. The reply: the ids
 * of the processes that they hold. */
bool rt_answer_take(struct rt_share *share, struct rt_input *request, struct rt_message *reply,
                    struct ringtrace_error *error)
{
    struct ring_taking taking = {0};
    bool done = true;
    while (done && rt_input_goes_on(request)) {
        const char *stem = rt_get_text(request);
        done =
            (stem ? RT_PUSH(taking.stems, stem) : add_piece(&share->pieces, get_piece(request))) ||
            rt_fail_memory(error);
    }
    RT_SORT(taking.stems, const char *, compare_stems);
    done = done &&
           (!taking.stems.size ||
            rt_run_rings_visit(&share->entry, share->ring_dir, take_ring, &taking, error)) &&
           rt_files_take(share->run, &share->pieces, &taking.rings, false, error);
    RT_EACH (struct rt_process *, process, share->run->processes)
        rt_put_raw(reply, &(*process)->id, sizeof(*process)->id);
    rt_rings_close(&taking.rings);
    free(taking.stems.data);
    return done;
}

/* The members that see the same files. */
struct view {
    uint64_t key;
    struct rt_buffer members; /* uint32_t; the first lists the files. */
    size_t turn;
};

/* A piece that a view has, or a ring that a member has. */
struct offer {
    uint64_t group;   /* A hash of what the pieces and the ring of one process share. */
    const char *name; /* Of the file; for a ring, the stem. */
    uint64_t size;
    struct rt_bytes piece; /* As it goes in a message; empty for a ring. */
    uint32_t owner;        /* The view; for a ring, the member. */
    uint32_t copy;         /* A merged file may hold several pieces of one name. */
};

struct dealing {
    struct rt_table views;
    uint32_t *member_views; /* UINT32_MAX for none. */
    uint64_t *loads;        /* By member. */
    struct rt_buffer offers;
    struct rt_round *taken;
};

static bool find_views(struct dealing *dealing, struct rt_round *located)
{
    for (uint32_t member = 0; member < located->team->link.members; member++) {
        uint64_t key = rt_get_number(&located->replies[member]);
        dealing->member_views[member] = UINT32_MAX;
        if (!key)
            continue;
        struct view *view = rt_table_insert(&dealing->views, &key);
        if (!view || !RT_PUSH(view->members, member))
            return false;
        dealing->member_views[member] = (uint32_t)(view - (struct view *)dealing->views.entries);
    }
    return true;
}

static struct offer offer_of(struct rt_input *listing, uint32_t view, bool *merged)
{
    const uint8_t *start = listing->at;
    struct rt_piece piece = get_piece(listing);
    const char *slash = strrchr(piece.path, '/');
    struct offer offer = {.group = piece.note.process,
                          .name = slash ? slash + 1 : piece.path,
                          .piece = {start, (size_t)(listing->at - start)},
                          .owner = view};
    offer.size = rt_get_number(listing);
    const char *suffix = strrchr(offer.name, '.');
    if (!piece.container && suffix)
        offer.group = rt_hash(0, offer.name, (size_t)(suffix - offer.name));
    *merged = piece.container;
    return offer;
}

static bool collect_offers(struct dealing *dealing, struct rt_round *located,
                           struct rt_round *listed)
{
    uint32_t members = listed->team->link.members;
    bool all_merged = true;
    for (uint32_t member = 0; member < members; member++) {
        while (rt_input_goes_on(&listed->replies[member])) {
            bool merged;
            struct offer offer =
                offer_of(&listed->replies[member], dealing->member_views[member], &merged);
            all_merged &= merged;
            if (!RT_PUSH(dealing->offers, offer))
                return false;
        }
    }
    /* A merged file stands for the run as it was, and the rings may have gone on since. */
    if (all_merged && dealing->offers.size)
        return true;
    for (uint32_t member = 0; member < members; member++) {
        while (rt_input_goes_on(&located->replies[member])) {
            const char *stem = rt_get_text(&located->replies[member]);
            struct offer offer = {rt_hash(0, stem, strlen(stem)), stem, .owner = member};
            if (!RT_PUSH(dealing->offers, offer))
                return false;
        }
    }
    return true;
}

/* Zero for offers of the same thing. A group's ring comes first, as the fewest members see it. */
static int compare_things(const struct offer *a, const struct offer *b)
{
    if (a->group != b->group)
        return RT_COMPARE(a->group, b->group);
    if (!a->piece.size != !b->piece.size)
        return RT_COMPARE(a->piece.size, b->piece.size);
    int order = strcmp(a->name, b->name);
    return order ? order : RT_COMPARE(a->copy, b->copy);
}

static int compare_offers(const void *left, const void *right)
{
    const struct offer *a = left;
    const struct offer *b = right;
    int order = compare_things(a, b);
    if (order || a->owner != b->owner)
        return order ? order : RT_COMPARE(a->owner, b->owner);
    return RT_COMPARE((uintptr_t)a->piece.data, (uintptr_t)b->piece.data);
}

static void sort_offers(struct rt_buffer *offers)
{
    RT_SORT(*offers, struct offer, compare_offers);
    const struct offer *first = NULL;
    bool repeats = false;
    RT_EACH (struct offer, offer, *offers) {
        if (!first || !offer->piece.size || offer->owner != first->owner ||
            compare_things(first, offer))
            first = offer;
        offer->copy = (uint32_t)(offer - first);
        repeats |= offer->copy != 0;
    }
    if (repeats)
        RT_SORT(*offers, struct offer, compare_offers);
}

/* Whom the offer would go to. The group's `holder` keeps all that it sees. */
static uint32_t taker_of(const struct dealing *dealing, const struct offer *offer, uint32_t holder)
{
    if (!offer->piece.size)
        return offer->owner;
    if (holder != UINT32_MAX && dealing->member_views[holder] == offer->owner)
        return holder;
    const struct view *view = rt_table_at(&dealing->views, offer->owner);
    return RT_ITEMS(view->members, uint32_t)[view->turn % RT_COUNT(view->members, uint32_t)];
}

/* Of the offers of one thing, takes the longest. Returns the group's holder. */
static uint32_t deal_one(struct dealing *dealing, const struct offer *offer,
                         const struct offer *end, uint32_t holder)
{
    const struct offer *best = offer;
    uint32_t taker = taker_of(dealing, best, holder);
    while (++offer < end) {
        uint32_t other = taker_of(dealing, offer, holder);
        bool fitter =
            taker != holder && (other == holder || dealing->loads[other] < dealing->loads[taker]);
        if (offer->size > best->size || (offer->size == best->size && fitter)) {
            best = offer;
            taker = other;
        }
    }
    struct rt_message *request = rt_round_request(dealing->taken, taker);
    rt_put_text(request, best->piece.size ? NULL : best->name);
    rt_put_raw(request, best->piece.data, best->piece.size);
    if (taker != holder) {
        dealing->loads[taker]++;
        if (best->piece.size)
            ((struct view *)rt_table_at(&dealing->views, best->owner))->turn++;
    }
    return holder == UINT32_MAX ? taker : holder;
}

static void deal_all(struct dealing *dealing)
{
    sort_offers(&dealing->offers);
    const struct offer *offers = RT_ITEMS(dealing->offers, struct offer);
    size_t count = RT_COUNT(dealing->offers, struct offer);
    uint32_t holder = UINT32_MAX;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && !compare_things(&offers[first], &offers[end]))
            end++;
        if (first && offers[first].group != offers[first - 1].group)
            holder = UINT32_MAX;
        holder = deal_one(dealing, &offers[first], &offers[end], holder);
    }
}

/* One member lists each view. Sizes cost a look at each file, and only choose between views. */
static bool list_views(const struct dealing *dealing, struct rt_round *listed,
                       struct ringtrace_error *error)
{
    for (size_t i = 0; i < dealing->views.count; i++) {
        const struct view *view = rt_table_at(&dealing->views, i);
        rt_put_number(rt_round_request(listed, *RT_ITEMS(view->members, uint32_t)),
                      dealing->views.count > 1);
    }
    return rt_round_run(listed, error);
}

bool rt_team_deal(struct rt_team *team, struct rt_round *located, struct rt_round *taken,
                  struct ringtrace_error *error)
{
    struct dealing dealing = {.views = RT_TABLE_OF(struct view),
                              .member_views = calloc(team->link.members, sizeof(uint32_t)),
                              .loads = calloc(team->link.members, sizeof(uint64_t)),
                              .taken = taken};
    struct rt_round listed = {0};
    bool done = ((dealing.member_views && dealing.loads && find_views(&dealing, located)) ||
                 rt_fail_memory(error)) &&
                rt_round_open(&listed, team, RT_ASK_LIST, error) &&
                list_views(&dealing, &listed, error) &&
                (collect_offers(&dealing, located, &listed) || rt_fail_memory(error)) &&
                rt_round_open(taken, team, RT_ASK_TAKE, error);
    if (done)
        deal_all(&dealing);
    rt_round_close(&listed);
    for (size_t i = 0; i < dealing.views.count; i++)
        free(((struct view *)rt_table_at(&dealing.views, i))->members.data);
    rt_table_close(&dealing.views);
    free(dealing.offers.data);
    free(dealing.loads);
    free(dealing.member_views);
    return done && rt_round_run(taken, error);
}
