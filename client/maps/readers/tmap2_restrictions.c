/* Restrictions such as "robot_short | (robot_tall & obstacleFree_1)". An expression is evaluated
 * once for each robot type that it names, and once for all others. */
#include <string.h>

#include "client/maps/readers/readers.h"

#define TYPE_PREFIX "robot_"
#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* This also bounds the nesting. */
enum {
    MAX_EXPRESSION_BYTES = 1024,
};

typedef struct {
    const char *rest;
    bool is_runtime;
    /* NULL for a type that is not named. */
    const char *robot_type;
    GPtrArray *named_types;
    bool not_understood;
} Evaluation;

static bool accept(Evaluation *evaluation, char symbol)
{
    evaluation->rest += strspn(evaluation->rest, " \t\r\n");
    if (*evaluation->rest != symbol)
        return false;
    evaluation->rest += symbol != '\0';
    return true;
}

static bool evaluate_word(Evaluation *evaluation)
{
    size_t size = strspn(evaluation->rest, WORD_CHARACTERS);
    g_autofree char *word = g_strndup(evaluation->rest, size);
    evaluation->rest += size;
    if (g_str_has_prefix(word, TYPE_PREFIX) && size > strlen(TYPE_PREFIX)) {
        const char *type = word + strlen(TYPE_PREFIX);
        if (!g_ptr_array_find_with_equal_func(evaluation->named_types, type, g_str_equal, NULL))
            g_ptr_array_add(evaluation->named_types, g_strdup(type));
        return g_strcmp0(type, evaluation->robot_type) == 0;
    }
    /* The robot itself looks for obstacles when it gets there. */
    if (g_ascii_strcasecmp(word, "true") == 0 ||
        (evaluation->is_runtime && g_str_has_prefix(word, "obstacleFree_")))
        return true;
    evaluation->not_understood |= g_ascii_strcasecmp(word, "false") != 0;
    return false;
}

static bool evaluate_any(Evaluation *evaluation);

static bool evaluate_term(Evaluation *evaluation)
{
    if (!accept(evaluation, '('))
        return evaluate_word(evaluation);
    bool holds = evaluate_any(evaluation);
    bool is_closed = accept(evaluation, ')');
    evaluation->not_understood |= !is_closed;
    return holds;
}

static bool evaluate_all(Evaluation *evaluation)
{
    bool holds = evaluate_term(evaluation);
    while (accept(evaluation, '&'))
        holds = evaluate_term(evaluation) && holds;
    return holds;
}

static bool evaluate_any(Evaluation *evaluation)
{
    bool holds = evaluate_all(evaluation);
    while (accept(evaluation, '|'))
        holds = evaluate_all(evaluation) || holds;
    return holds;
}

static bool evaluate(Evaluation *evaluation, const char *expression, bool is_runtime)
{
    if (!*expression)
        return true;
    evaluation->rest = expression;
    evaluation->is_runtime = is_runtime;
    bool holds = strlen(expression) <= MAX_EXPRESSION_BYTES && evaluate_any(evaluation);
    bool has_ended = accept(evaluation, '\0');
    evaluation->not_understood |= !has_ended;
    return holds;
}

static bool admits(Evaluation *evaluation, const char *type, const char *planning,
                   const char *runtime)
{
    evaluation->robot_type = type;
    bool may_plan = evaluate(evaluation, planning, false);
    return evaluate(evaluation, runtime, true) && may_plan;
}

/* Early maps have `restrictions: {robot_type: '', task_name: ''}`. Only blanks are understood. */
static bool has_early_restrictions(GError **problem, const Value *owner)
{
    const Value *early = find_member(problem, owner, "restrictions");
    if (early && early->kind != VALUE_OBJECT)
        return item_count(early) || (*early->text && g_ascii_strcasecmp(early->text, "true") != 0);
    for (unsigned i = 1; i < item_count(early); i += 2)
        if (item_count(item_at(early, i)) ||
            (item_at(early, i)->kind != VALUE_NULL && *item_at(early, i)->text))
            return true;
    return false;
}

Access read_tmap2_restrictions(MapBuilder *builder, const Value *owner, const char *what)
{
    const char *planning = find_text(&builder->problem, owner, "restrictions_planning");
    const char *runtime = find_text(&builder->problem, owner, "restrictions_runtime");
    if (has_early_restrictions(&builder->problem, owner)) {
        builder_warn(builder, owner->place,
                     "%s is closed, because 'restrictions' is not understood", what);
        return NOBODY;
    }
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func(g_free);
    Evaluation evaluation = {.named_types = types};
    bool is_open = admits(&evaluation, NULL, planning, runtime);
    if (evaluation.not_understood) {
        builder_warn(
            builder, owner->place,
            "%s is closed, because its restrictions are not understood: '%.200s', '%.200s'", what,
            planning, runtime);
        return NOBODY;
    }
    /* Nothing is negated, so what admits an unnamed type admits every type. */
    Access access = {.is_limited = !is_open};
    for (unsigned i = 0; !is_open && i < types->len; i++)
        if (admits(&evaluation, types->pdata[i], planning, runtime))
            builder_permit(builder, &access, owner->place, types->pdata[i],
                           ENAD__V1__LOAD__LOAD_UNSPECIFIED, NULL);
    return access;
}
