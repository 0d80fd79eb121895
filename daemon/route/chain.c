#include "daemon/route/chain.h"

#include <math.h>

enum {
    /* Loops of up to this many states are solved exactly, larger ones by sweeps. */
    MAX_EXACT_STATES = 192,
    MAX_SWEPT_LINKS = 200 * 1000 * 1000,
    UNSEEN = 0,
    FINISHED = UINT32_MAX,
};

static const double SWEEP_TOLERANCE = 1e-13;

struct state {
    uint32_t first_link;
    uint32_t link_count;
    /* The chance of the exit and of all links. */
    double leaving;
    double exit;
};

struct link {
    uint32_t to;
    double chance;
};

struct chain {
    GArray *states;
    GArray *links;
    /* The states, loop by loop, each loop after all that it leads to. NULL until needed. */
    GArray *order;
    GArray *loop_ends;
    /* Per state, its place in `order`. */
    uint32_t *places;
};

struct chain *chain_new(void)
{
    struct chain *chain = g_new0(struct chain, 1);
    chain->states = g_array_sized_new(false, false, sizeof(struct state), 64);
    chain->links = g_array_sized_new(false, false, sizeof(struct link), 64);
    return chain;
}

void chain_free(struct chain *chain)
{
    g_array_unref(chain->states);
    g_array_unref(chain->links);
    g_clear_pointer(&chain->order, g_array_unref);
    g_clear_pointer(&chain->loop_ends, g_array_unref);
    g_free(chain->places);
    g_free(chain);
}

static struct state *state_at(const struct chain *chain, uint32_t index)
{
    return &g_array_index(chain->states, struct state, index);
}

static struct link link_of(const struct chain *chain, const struct state *state, uint32_t index)
{
    return g_array_index(chain->links, struct link, state->first_link + index);
}

void chain_add_state(struct chain *chain, double exit_chance)
{
    struct state state = {chain->links->len, 0, exit_chance, exit_chance};
    g_array_append_val(chain->states, state);
}

void chain_add_link(struct chain *chain, uint32_t to, double chance)
{
    struct state *state = state_at(chain, chain->states->len - 1);
    if (to == chain->states->len - 1)
        return;
    struct link link = {to, chance};
    g_array_append_val(chain->links, link);
    /* The likeliest comes first. */
    struct link *links = &g_array_index(chain->links, struct link, state->first_link);
    if (chance > links[0].chance) {
        links[state->link_count] = links[0];
        links[0] = link;
    }
    state->link_count++;
    state->leaving += chance;
}

struct visit {
    uint32_t number;
    uint32_t lowest;
    uint32_t next_link;
    uint32_t caller;
    /* How many states were waiting for their loop when this one was first seen. */
    uint32_t below;
};

/* Tarjan's strongly connected components, without recursion. Each state of a loop comes out after
 * its likeliest successor, which is the order that suits sweeps. */
static void find_loops_from(struct chain *chain, struct visit *visits, uint32_t root,
                            GArray *waiting)
{
    uint32_t numbered = 1;
    visits[root] = (struct visit){.number = 1, .lowest = 1, .caller = FINISHED};
    for (uint32_t at = root; at != FINISHED;) {
        struct visit *visit = &visits[at];
        const struct state *state = state_at(chain, at);
        if (visit->next_link < state->link_count) {
            uint32_t to = link_of(chain, state, visit->next_link).to;
            if (visits[to].number == UNSEEN) {
                numbered++;
                visits[to] = (struct visit){numbered, numbered, 0, at, waiting->len};
                at = to;
            } else {
                visit->lowest = MIN(visit->lowest, visits[to].lowest);
                if (visit->next_link++ == 0)
                    id_array_add(waiting, at);
            }
            continue;
        }
        if (state->link_count == 0)
            id_array_add(waiting, at);
        if (visit->lowest == visit->number) {
            for (uint32_t i = visit->below; i < waiting->len; i++) {
                uint32_t member = g_array_index(waiting, uint32_t, i);
                visits[member].lowest = FINISHED;
                chain->places[member] = chain->order->len;
                id_array_add(chain->order, member);
            }
            g_array_set_size(waiting, visit->below);
            id_array_add(chain->loop_ends, chain->order->len);
        }
        at = visit->caller;
    }
}

static void find_loops(struct chain *chain)
{
    uint32_t count = chain->states->len;
    chain->order = g_array_sized_new(false, false, sizeof(uint32_t), count);
    chain->loop_ends = g_array_sized_new(false, false, sizeof(uint32_t), count);
    chain->places = g_new(uint32_t, count);
    g_autofree struct visit *visits = g_new0(struct visit, count);
    g_autoptr(GArray) waiting = id_array_new();
    for (uint32_t root = 0; root < count; root++)
        if (visits[root].number == UNSEEN)
            find_loops_from(chain, visits, root, waiting);
}

static double evaluate(const struct chain *chain, uint32_t index, const double *gain,
                       const double *x)
{
    const struct state *state = state_at(chain, index);
    double total = gain[index];
    for (uint32_t i = 0; i < state->link_count; i++)
        total += link_of(chain, state, i).chance * x[link_of(chain, state, i).to];
    /* The next state waits for this one, and need not wait for a division as well. */
    return total * (state->leaving > 0 ? 1 / state->leaving : 0);
}

static void sweep(const struct chain *chain, struct ids loop, const double *gain, double *x)
{
    bool moving = true;
    for (uint64_t work = 0; moving && work < MAX_SWEPT_LINKS;) {
        moving = false;
        FOR_EACH_ID (index, loop) {
            double value = evaluate(chain, index, gain, x);
            moving |= fabs(value - x[index]) > SWEEP_TOLERANCE * value;
            x[index] = value;
            work += state_at(chain, index)->link_count;
        }
    }
}

/* Removes one state after another (Grassmann, Taksar and Heyman). Unlike a general solver this
 * never subtracts, so it stays exact for a door that opens once in a million tries. */
static void eliminate(const struct chain *chain, struct ids loop, const double *gain, double *x)
{
    const size_t n = loop.count;
    const size_t exit_column = n;
    const size_t gain_column = n + 1;
    const size_t width = n + 2;
    g_autofree double *rows = g_new0(double, n *width);
    for (size_t i = 0; i < n; i++) {
        const struct state *state = state_at(chain, loop.at[i]);
        double *row = rows + i * width;
        row[exit_column] = state->exit;
        row[gain_column] = gain[loop.at[i]];
        for (uint32_t k = 0; k < state->link_count; k++) {
            struct link link = link_of(chain, state, k);
            uint32_t column = chain->places[link.to] - chain->places[loop.at[0]];
            row[column < n ? column : exit_column] += link.chance;
            row[gain_column] += column < n ? 0 : link.chance * x[link.to];
        }
    }
    for (size_t i = 0; i < n; i++) {
        double *row = rows + i * width;
        double leaving = 0;
        for (size_t j = i + 1; j <= exit_column; j++)
            leaving += row[j];
        for (size_t j = i + 1; j < width; j++)
            row[j] = leaving > 0 ? row[j] / leaving : 0;
        for (double *later = row + width; later < rows + n * width; later += width)
            for (size_t j = i + 1; later[i] > 0 && j < width; j++)
                later[j] += later[i] * row[j];
    }
    for (size_t i = n; i-- > 0;) {
        double value = rows[i * width + gain_column];
        for (size_t j = i + 1; j < n; j++)
            value += rows[i * width + j] * x[loop.at[j]];
        x[loop.at[i]] = value;
    }
}

void chain_solve(struct chain *chain, const double *gain, double *x)
{
    if (!chain->order)
        find_loops(chain);
    uint32_t begin = 0;
    FOR_EACH_ID (end, ids_of(chain->loop_ends)) {
        struct ids loop = {ids_of(chain->order).at + begin, end - begin};
        begin = end;
        if (loop.count == 1)
            x[loop.at[0]] = evaluate(chain, loop.at[0], gain, x);
        else if (loop.count <= MAX_EXACT_STATES)
            eliminate(chain, loop, gain, x);
        else
            sweep(chain, loop, gain, x);
    }
}
