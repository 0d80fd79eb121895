#include "client/import/episode/visit_names.h"

#include <inttypes.h>

#define POSE_MARK "\xfe"
#define CODE_MARK "\xfd"

char *pose_to_name(double x, double y)
{
    /* Adding zero turns -0 into 0, as the wire does. */
    return g_strdup_printf(POSE_MARK "%.17g %.17g", x + 0.0, y + 0.0);
}

static char *code_to_name(const Enad__V1__Code *code)
{
    GString *name = g_string_new(CODE_MARK);
    for (size_t i = 0; i < code->n_bits; i++)
        g_string_append_printf(name, "%s%" PRIu32, i ? " " : "", code->bits[i]);
    return g_string_free(name, false);
}

GPtrArray *visits_to_names(const Episode *episode)
{
    if (!episode->n_poses && !episode->n_codes)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < episode->n_poses; i++)
        g_ptr_array_add(names, pose_to_name(episode->poses[i]->x, episode->poses[i]->y));
    for (size_t i = 0; i < episode->n_codes; i++)
        g_ptr_array_add(names, code_to_name(episode->codes[i]));
    return names;
}

static void *allocate(VisitStore *store, size_t count, size_t size)
{
    void *block = g_malloc_n(count, size);
    g_ptr_array_add(store, block);
    return block;
}

static const char *without_mark(const char *text)
{
    return text + (*text == *POSE_MARK || *text == *CODE_MARK);
}

bool poses_from_texts(char *const *texts, size_t count, VisitStore *store, Episode *episode,
                      GError **error)
{
    Enad__V1__Pose *poses = allocate(store, count, sizeof *poses);
    episode->poses = allocate(store, count, sizeof *episode->poses);
    for (size_t i = 0; i < count; i++) {
        char *middle = NULL;
        char *end = NULL;
        enad__v1__pose__init(&poses[i]);
        poses[i].x = g_ascii_strtod(without_mark(texts[i]), &middle);
        poses[i].y = g_ascii_strtod(middle, &end);
        if (*middle != ' ' || end == middle || *end)
            return FAIL(error, INVALID_ARGUMENT, "'%s' is not a pose such as [1.5, 2]", texts[i]);
        episode->poses[i] = &poses[i];
    }
    episode->n_poses = count;
    return true;
}

bool codes_from_texts(char *const *texts, size_t count, VisitStore *store, Episode *episode,
                      GError **error)
{
    Enad__V1__Code *codes = allocate(store, count, sizeof *codes);
    episode->codes = allocate(store, count, sizeof *episode->codes);
    for (size_t i = 0; i < count; i++) {
        g_auto(GStrv) bits = g_strsplit(without_mark(texts[i]), " ", 0);
        enad__v1__code__init(&codes[i]);
        codes[i].n_bits = g_strv_length(bits);
        codes[i].bits = allocate(store, codes[i].n_bits, sizeof *codes[i].bits);
        for (size_t b = 0; bits[b]; b++) {
            guint64 bit = 0;
            if (!g_ascii_string_to_unsigned(bits[b], 10, 0, UINT32_MAX, &bit, NULL))
                return FAIL(error, INVALID_ARGUMENT, "'%s' is not a code such as [3, 17, 40]",
                            texts[i]);
            codes[i].bits[b] = (uint32_t)bit;
        }
        episode->codes[i] = &codes[i];
    }
    episode->n_codes = count;
    return true;
}

Episode *visits_from_names(Episode *episode, VisitStore *store)
{
    const char *first = episode->nodes[0];
    if (without_mark(first) == first)
        return episode;
    Episode *copy = allocate(store, 1, sizeof *copy);
    *copy = *episode;
    copy->n_nodes = 0;
    (*first == *POSE_MARK ? poses_from_texts : codes_from_texts)(episode->nodes, episode->n_nodes,
                                                                 store, copy, NULL);
    return copy;
}
