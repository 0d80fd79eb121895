#include "daemon/memory/selection.h"

static const Enad__V1__Context NO_CONTEXT = ENAD__V1__CONTEXT__INIT;

static struct ids find_tags(const struct memory *memory, char **names, size_t count,
                            struct arena *arena)
{
    uint32_t *tags = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t tag = catalog_find_name(memory->catalog, TABLE_TAGS, names[i]);
        tags[i] = tag < memory->sizes.of[TABLE_TAGS] ? tag : 0;
    }
    return ids_make_set(tags, count);
}

void selection_init(struct selection *selection, const struct memory *memory,
                    const Enad__V1__Context *context, struct arena *arena)
{
    context = context ? context : &NO_CONTEXT;
    size_t annotations = memory->sizes.of[TABLE_ANNOTATIONS];
    *selection = (struct selection){
        .memory = memory,
        .all = find_tags(memory, context->all, context->n_all, arena),
        .any = find_tags(memory, context->any, context->n_any, arena),
        .none = find_tags(memory, context->none, context->n_none, arena),
        .prefer = find_tags(memory, context->prefer, context->n_prefer, arena),
        .verdicts = memset(arena_alloc(arena, annotations), 0, annotations),
    };
}

void selection_append_key(const struct selection *selection, GByteArray *key)
{
    key_append_ids(key, selection->all);
    key_append_ids(key, selection->any);
    key_append_ids(key, selection->none);
    key_append_ids(key, selection->prefer);
}

char **selection_unknown_tags(const struct memory *memory, const Enad__V1__Context *context,
                              struct arena *arena, size_t *count)
{
    context = context ? context : &NO_CONTEXT;
    char **lists[] = {context->all, context->any, context->none, context->prefer};
    size_t lengths[] = {context->n_all, context->n_any, context->n_none, context->n_prefer};
    char **unknown =
        ARENA_ARRAY(arena, char *, lengths[0] + lengths[1] + lengths[2] + lengths[3] + 1);
    unknown[0] = NULL;
    *count = 0;
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < lengths[list]; i++) {
            char *name = lists[list][i];
            if (memory_find_tag(memory, name) || g_strv_contains((const char **)unknown, name))
                continue;
            unknown[(*count)++] = name;
            unknown[*count] = NULL;
        }
    }
    return unknown;
}

static uint32_t count_shared(const struct annotation *annotation, struct ids set)
{
    uint32_t shared = 0;
    for (uint32_t i = 0; i < annotation->tag_count && set.count; i++)
        shared += id_set_has(set, annotation->tags[i]);
    return shared;
}

uint32_t selection_judge(const struct selection *selection, uint32_t annotation)
{
    const struct annotation *entry = catalog_annotation(selection->memory->catalog, annotation);
    if (count_shared(entry, selection->all) < selection->all.count ||
        (selection->any.count && !count_shared(entry, selection->any)) ||
        count_shared(entry, selection->none))
        return 0;
    bool preferred = count_shared(entry, selection->prefer) == selection->prefer.count;
    return preferred ? selection_layer_count(selection) : 1;
}
