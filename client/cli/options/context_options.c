/* The options that choose which episodes are heard. */
#include "client/cli/options/context_options.h"
#include "client/cli/arguments/values.h"

void context_options_init(ContextOptions *options)
{
    Enad__V1__Context *context = &options->context;
    *options = (ContextOptions){
        .context = ENAD__V1__CONTEXT__INIT,
        .entries =
            {
                LIST_OPTION("all", &context->all, "TAG", "Only episodes with every such tag"),
                LIST_OPTION("any", &context->any, "TAG",
                            "Only episodes with at least one such tag"),
                LIST_OPTION("none", &context->none, "TAG", "Only episodes with no such tag"),
                TEXT_OPTION("min-rating", &options->min_rating, "NUMBER",
                            "Only episodes rated at least this"),
                FLAG_OPTION("admit-unrated", &context->admit_unrated,
                            "With --min-rating: and those without a rating"),
                TEXT_OPTION("since", &options->since, "TIME",
                            "Only episodes that began then or later"),
                TEXT_OPTION("before", &options->before, "TIME", "Only episodes that began earlier"),
                TEXT_OPTION("max-age", &options->max_age, "SPAN",
                            "Only episodes at most this much older than the newest"),
            },
    };
}

bool context_options_are_set(const ContextOptions *options)
{
    const Enad__V1__Context *context = &options->context;
    return context->all || context->any || context->none || options->min_rating || options->since ||
           options->before || options->max_age;
}

static bool read_rating(ContextOptions *options, GError **error)
{
    Enad__V1__Context *context = &options->context;
    if (!options->min_rating)
        return !context->admit_unrated || USAGE_ERROR(error, "--admit-unrated needs --min-rating");
    context->rated_case = ENAD__V1__CONTEXT__RATED_MIN_RATING;
    return parse_finite("--min-rating", options->min_rating, &context->min_rating, error);
}

static bool read_ages(ContextOptions *options, GError **error)
{
    Enad__V1__Context *context = &options->context;
    if ((options->since && !parse_time("--since", options->since, &context->since_us, error)) ||
        (options->before && !parse_time("--before", options->before, &context->before_us, error)))
        return false;
    if (!options->max_age)
        return true;
    return parse_span("--max-age", options->max_age, &context->max_age_seconds, error) &&
           (context->max_age_seconds > 0 || USAGE_ERROR(error, "--max-age must be more than 0"));
}

Enad__V1__Context *context_options_finish(ContextOptions *options, GError **error)
{
    Enad__V1__Context *context = &options->context;
    context->n_all = count_of(context->all);
    context->n_any = count_of(context->any);
    context->n_none = count_of(context->none);
    context->n_prefer = count_of(context->prefer);
    return read_rating(options, error) && read_ages(options, error) ? context : NULL;
}
