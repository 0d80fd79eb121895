#include "client/cli/output/import_summary.h"

#include "client/cli/output/print.h"
#include "client/formats/files/json_writer.h"

void print_counts(const char *verb, const ImportCounts *counts)
{
    say("%s %s with %s.", verb, phrase_count(counts->new_episodes, "episode"),
        phrase_count(counts->new_steps, "step"));
    if (counts->known_steps)
        say("Already remembered: %s.", phrase_count(counts->known_steps, "step"));
}

static void write_counts(yajl_gen json, const NamedCount *counts)
{
    for (; counts->name; counts++) {
        json_string(json, counts->name);
        yajl_gen_integer(json, (long long)counts->value);
    }
}

void print_counts_as_json(const char *shape, const ImportCounts *counts, const NamedCount *others)
{
    const NamedCount stored[] = {
        {"added", counts->new_episodes},
        {"added_steps", counts->new_steps},
        {"known_steps", counts->known_steps},
        {NULL, 0},
    };
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_map_open(json);
    json_string(json, "shape");
    json_string(json, shape);
    write_counts(json, stored);
    write_counts(json, others);
    yajl_gen_map_close(json);
    json_write_line(json, stdout);
    yajl_gen_free(json);
}
