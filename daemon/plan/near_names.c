#include "daemon/plan/near_names.h"

#include "proto/contract.h"

enum {
    MAX_SUGGESTIONS = 3,
    MAX_EDITS = 3,
    MIN_FRAGMENT_BYTES = 3,
    /* Containing the name counts for less than being a few edits from it. */
    FRAGMENT_DISTANCE = MAX_EDITS + 1,
    UNRELATED,
};

/* Edits, with a swap of neighbours as one and letter case as none. Above `limit` any larger number
 * may come back. */
static int edit_distance(const char *a, const char *b, int limit)
{
    int a_length = (int)strlen(a);
    int b_length = (int)strlen(b);
    if (abs(a_length - b_length) > limit)
        return UNRELATED;
    int rows[3][MAX_NAME_BYTES + 1];
    for (int j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3];
        int lowest = row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            int differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(above[j - 1] + differs, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
            lowest = MIN(lowest, row[j]);
        }
        if (lowest > limit)
            return UNRELATED;
    }
    return rows[a_length % 3][b_length];
}

static int distance(const char *typed, const char *known)
{
    int length = (int)strlen(typed);
    int limit = MIN((length + 2) / 4 + (length == 1), MAX_EDITS);
    int edits = edit_distance(typed, known, limit);
    if (edits <= limit)
        return edits;
    return length >= MIN_FRAGMENT_BYTES && strcasestr(known, typed) ? FRAGMENT_DISTANCE : UNRELATED;
}

Enad__V1__UnknownNode *suggest_near_names(const struct memory *memory, char *name,
                                          struct pool *pool)
{
    const struct topology *topology = memory->topology;
    char **names = POOL_ARRAY(pool, char *, MAX_SUGGESTIONS + 1);
    int distances[MAX_SUGGESTIONS + 1];
    size_t count = 0;
    for (uint32_t node = 1; node < topology->node_count; node++) {
        char *known = node_name(memory, node);
        int away = topology->known_nodes[node] ? distance(name, known) : UNRELATED;
        if (away == UNRELATED)
            continue;
        size_t at = count;
        for (; at > 0 && (away != distances[at - 1] ? away < distances[at - 1]
                                                    : strcmp(known, names[at - 1]) < 0);
             at--) {
            names[at] = names[at - 1];
            distances[at] = distances[at - 1];
        }
        names[at] = known;
        distances[at] = away;
        count = MIN(count + 1, MAX_SUGGESTIONS);
    }
    Enad__V1__UnknownNode *unknown = NEW_MESSAGE(pool, UnknownNode, unknown_node);
    unknown->name = name;
    unknown->near_names = names;
    unknown->n_near_names = count;
    return unknown;
}
