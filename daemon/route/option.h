/* The actions at a node as a rule sees them, and the winner-take-all that every rule shares. */
#pragma once

#include "daemon/route/network.h"

/* Why an option cannot be chosen. */
enum exclusion {
    NOT_EXCLUDED,
    EXCLUDED_BY_VETO,
    EXCLUDED_AS_UNAVAILABLE,
    EXCLUDED_BY_CONTEXT,
    EXCLUDED_AS_DEAD_END,
    EXCLUDED_BY_COST,
};

struct option {
    uint32_t node;
    /* 0 if only the request says that the action exists. */
    uint32_t action;
    char *name;
    /* The outcome that routes follow, its move if it has one, and its chance among those that lead
     * on. */
    uint32_t next;
    uint32_t move;
    double chance;
    double vote;
    /* Whose vote that is. */
    enum layer layer;
    double price;
    double cost;
    /* Published rules: it ends in a goal. */
    bool arrives;
    enum exclusion exclusion;
};

static inline GArray *options_new(void)
{
    return g_array_sized_new(false, false, sizeof(struct option), 6);
}

static inline struct option *option_at(const GArray *options, uint32_t index)
{
    return &g_array_index(options, struct option, index);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared.
#define FOR_EACH_OPTION(each, options)                                                             \
    for (struct option *each = option_at(options, 0); (each) < option_at(options, (options)->len); \
         (each)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Fills `options` with the node's actions, and excludes those that no rule may take. `available` is
 * the set of actions that can be taken now, or NULL for all. */
void options_list(const struct network *network, uint32_t node, const struct ids *available,
                  GArray *options);

/* A step of a route. It has no vote, price or cost. */
struct option option_of_move(const struct network *network, uint32_t move);

/* Sets `next` to the likeliest outcome that is another node, if there is one. */
void option_find_end(const struct network *network, struct option *option);

/* What decides between two options. */
enum criterion {
    BY_EXCLUSION,
    BY_VOTE,
    BY_ARRIVAL,
    BY_COST,
    BY_NAME,
};

/* Whether `a` beats `b`. `criterion` may be NULL. */
bool option_beats(const struct option *a, const struct option *b, enum criterion *criterion);

/* The option that wins, or NULL if all are excluded. */
const struct option *options_winner(const GArray *options);
