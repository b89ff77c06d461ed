/* Chains that cross between shares. Links on two sides of a loan cannot be summed up, so a share
 * claims the links that a lower one has long kept for it alone. As they only move upwards, no two
 * shares claim each other's. The lender sends a copy, and keeps the chain until it is given back:
 * so nothing is lost if the matching ends in between. */
#include "model/waits/links.h"

/* Between two reviews, at least. Most loans end within a round of the matching. */
#define LOANS 64
#define LOANS_PER_PROCESS 16

static void tell(const struct rt_path *path, uint32_t process, struct rt_path_word word)
{
    path->options.tell(process, &word, path->options.argument);
}

struct rt_lent_chain rt_path_lend(struct rt_path *path, uint32_t chain)
{
    if (!chain)
        return (struct rt_lent_chain){0};
    rt_path_hold(path, chain);
    return (struct rt_lent_chain){path->options.share, chain, path->links[chain].until_ns};
}

void rt_path_give_back(const struct rt_path *path, const struct rt_loan *loan)
{
    if (loan->state != RT_LOAN_PASSED_ON)
        tell(path, loan->process, (struct rt_path_word){RT_PATH_RETURN, .chain = loan->chain});
}

/* The link is held until the answer ends. */
static void claim(struct rt_path *path, uint32_t number)
{
    struct rt_loan *loan = &path->links[number].loan;
    loan->state = RT_LOAN_CLAIMED;
    rt_path_hold(path, number);
    tell(path, loan->process,
         (struct rt_path_word){RT_PATH_CLAIM, loan->chain,
                               .loan = {path->options.processes[0], .chain = number}});
}

/* Claims those that the last review saw. The next comes soon enough for their number to fall. */
static void review(struct rt_path *path)
{
    size_t kept = 0, unclaimed = 0;
    for (size_t i = 0; i < path->loan_count; i++) {
        struct rt_link *link = &path->links[path->loans[i]];
        if (link->key.activity != RT_BORROWED || !link->holds || link->key.process != i)
            continue;
        if (link->loan.state == RT_LOAN_OLD)
            claim(path, path->loans[i]);
        else if (link->loan.state == RT_LOAN_NEW)
            link->loan.state = RT_LOAN_OLD;
        unclaimed += link->loan.state == RT_LOAN_OLD;
        link->key.process = (uint32_t)kept;
        path->loans[kept++] = path->loans[i];
    }
    path->loan_count = kept;
    path->most_loans =
        kept + unclaimed / 2 + LOANS + LOANS_PER_PROCESS * path->options.process_count;
}

static bool can_claim(const struct rt_path *path, const struct rt_loan *loan)
{
    return loan->share < path->options.share && !path->options.keeps_order;
}

static uint32_t add_loan(struct rt_path *path, struct rt_loan loan, int64_t until_ns)
{
    uint32_t chain = 0;
    struct rt_link *link = rt_path_add(path, &chain, until_ns);
    link->key = (struct rt_path_key){UINT32_MAX, RT_BORROWED};
    link->loan = (struct rt_loan){loan.process, loan.share, loan.chain, RT_LOAN_NEW};
    if (can_claim(path, &loan)) {
        link->key.process = (uint32_t)path->loan_count;
        RT_APPEND(path->loans, path->loan_count, chain);
    }
    return chain;
}

uint32_t rt_path_borrow(struct rt_path *path, struct rt_lent_chain lent, uint32_t process)
{
    if (!lent.chain)
        return 0;
    if (path->loan_count > path->most_loans)
        review(path);
    return add_loan(path, (struct rt_loan){process, lent.share, .chain = lent.chain},
                    lent.until_ns);
}

/* `claimant` names the link that stands for the chain. */
static void hand_over(struct rt_path *path, uint32_t chain, struct rt_loan claimant)
{
    struct rt_link *links = path->links;
    uint32_t base = chain;
    while (links[base].holds == 1 && links[base].key.activity != RT_BORROWED)
        base = links[base].previous;
    struct rt_loan loan = {path->options.processes[0], path->options.share, .chain = base};
    if (links[base].holds == 1) {
        links[base].loan.state = RT_LOAN_PASSED_ON;
        loan = links[base].loan;
    } else {
        rt_path_hold(path, base == chain ? 0 : base);
        loan.state =
            links[base].key.activity == RT_BORROWED && links[base].loan.state == RT_LOAN_CLAIMED
                ? RT_LOAN_CLAIMED
                : RT_LOAN_NEW;
    }
    if (links[chain].holds == 1)
        tell(path, claimant.process,
             (struct rt_path_word){RT_PATH_BASE, claimant.chain, .loan = loan});
    for (; chain != base; chain = links[chain].previous)
        tell(path, claimant.process,
             (struct rt_path_word){RT_PATH_LINK, claimant.chain, links[chain].key,
                                   .times = {links[chain].work_ns, links[chain].time_ns}});
    tell(path, claimant.process, (struct rt_path_word){RT_PATH_END, claimant.chain, .loan = loan});
}

/* The borrowed link becomes an empty one, after what its chain began with. */
static void take_base(struct rt_path *path, uint32_t number, struct rt_loan loan)
{
    bool is_loan = loan.chain && loan.share != path->options.share;
    uint32_t base = is_loan ? add_loan(path, loan, 0) : loan.chain;
    struct rt_link *link = &path->links[number];
    rt_path_give_back(path, &link->loan);
    link->key = (struct rt_path_key){path->options.processes[0], RT_UNKNOWN_ACTIVITY};
    link->work_ns = link->time_ns = 0;
    link->previous = base;
    if (can_claim(path, &loan) && loan.chain && loan.state != RT_LOAN_NEW)
        claim(path, base);
}

/* Only their sums matter, and not their order. */
static void take_link(struct rt_path *path, const struct rt_path_word *word)
{
    uint32_t number = 0;
    struct rt_link *link = rt_path_add(path, &number, 0), *next = &path->links[word->chain];
    link->key = word->key;
    link->work_ns = word->times.work_ns;
    link->time_ns = word->times.time_ns;
    link->previous = next->previous;
    next->previous = number;
}

/* A lender that only waits for the answer to a claim of its own is asked again at once. */
static void end_claim(struct rt_path *path, const struct rt_path_word *word)
{
    struct rt_link *link = &path->links[word->chain];
    if (link->key.activity == RT_BORROWED && word->loan.state == RT_LOAN_CLAIMED)
        claim(path, word->chain);
    else if (link->key.activity == RT_BORROWED)
        link->loan.state = RT_LOAN_OLD;
    rt_path_release(path, word->chain);
}

void rt_path_hear(struct rt_path *path, const struct rt_path_word *word)
{
    if (word->kind == RT_PATH_CLAIM)
        hand_over(path, word->chain, word->loan);
    else if (word->kind == RT_PATH_BASE)
        take_base(path, word->chain, word->loan);
    else if (word->kind == RT_PATH_LINK)
        take_link(path, word);
    else if (word->kind == RT_PATH_END)
        end_claim(path, word);
    else
        rt_path_release(path, word->chain);
}
