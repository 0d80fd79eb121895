#include "client/cli/output/inhibitions.h"

#include "client/cli/output/places.h"

const char *phrase_closed(const Enad__V1__Inhibition *inhibition)
{
    if (inhibition->region)
        return phrase("the region %s", phrase_region(inhibition->region));
    return phrase("%s%s%s%s", inhibition->node,
                  *inhibition->to_node ? phrase(" -> %s", inhibition->to_node) : "",
                  *inhibition->action ? phrase(" (action %s)", inhibition->action) : "",
                  inhibition->no_transit ? " (no transit)" : "");
}

static void append_condition(GString *text, const char *noun, char *const *names, size_t count)
{
    if (count)
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", noun,
                               phrase_names(names, count, " or "));
}

const char *phrase_scope(const Enad__V1__Scope *scope)
{
    if (!scope)
        return "";
    g_autoptr(GString) text = g_string_new(NULL);
    append_condition(text, "vehicle", scope->vehicle_types, scope->n_vehicle_types);
    append_condition(text, "robot", scope->robots, scope->n_robots);
    append_condition(text, "tag", scope->tags, scope->n_tags);
    return phrase("%s", text->str);
}

void print_inhibitions(Enad__V1__Inhibition *const *inhibitions, size_t count)
{
    if (count == 0) {
        say("Nothing is closed.");
        return;
    }
    Table table = table_new("INHIBITION|CLOSES|ONLY FOR|SINCE|UNTIL|OWNER|AUTHOR|REASON");
    for (size_t i = 0; i < count; i++) {
        const Enad__V1__Inhibition *one = inhibitions[i];
        table_add(&table, phrase_id(one->id), phrase_closed(one), phrase_scope(one->scope),
                  phrase_time(one->created_us),
                  one->unconfirmed  ? "unconfirmed"
                  : one->expires_us ? phrase_time(one->expires_us)
                                    : "released",
                  one->owner, one->author, one->reason, NULL);
    }
    table_print(&table);
}
