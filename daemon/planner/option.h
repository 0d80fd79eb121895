/* The actions at a node as a rule sees them, and the winner-take-all that every rule shares. */
#pragma once

#include "daemon/planner/guide.h"
#include "daemon/planner/veto.h"

struct option {
    uint32_t node;
    /* 0 if only the request says that the action exists. */
    uint32_t action;
    char *name;
    /* The outcome that routes follow, its move if it has one, and its chance. */
    uint32_t next;
    uint32_t move;
    double chance;
    double vote;
    /* Whose vote that is. */
    enum layer layer;
    double price;
    double cost;
    /* Guided rule: its vote is among the highest, which are too close to tell apart. */
    bool level;
    /* Published rules: it ends in a goal. */
    bool arrives;
    /* UNSPECIFIED if it can be chosen. INHIBITED stands for every veto of the query. */
    Enad__V1__VetoKind veto;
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

/* Fills `options` with the node's actions, and vetoes those that no rule may take. `now` applies
 * the request's list of available actions. */
void options_list(const struct guide *guide, uint32_t node, bool now, GArray *options);

/* A step of a route. It has no vote, price or cost. */
struct option option_of_move(const struct guide *guide, uint32_t move);

/* Sets `next` to the likeliest outcome that is another node, if there is one. */
void option_find_end(const struct guide *guide, struct option *option);

/* What decides between two options. */
enum edge {
    EDGE_VETO,
    EDGE_STEADINESS,
    EDGE_VOTE,
    EDGE_ARRIVAL,
    EDGE_COST,
    EDGE_NAME,
};

/* Whether `a` beats `b`. `edge` may be NULL. */
bool option_beats(const struct option *a, const struct option *b, enum edge *edge);

/* The option that wins, or NULL if all are vetoed. */
const struct option *options_winner(const GArray *options);
