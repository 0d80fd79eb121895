/* enactl attributes, and its set, unset and load. */
#include "client/cli/arguments/values.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"
#include "client/formats/messages/attribute_table.h"
#include "client/formats/values/similar_names.h"

typedef Enad__V1__NodeAttribute Attribute;

static void print_attributes(const Enad__V1__ListNodeAttributesResponse *list)
{
    if (list->n_attributes == 0) {
        say("No attributes.");
        return;
    }
    Table table = table_new("ATTRIBUTE|NODE|VALUE");
    for (size_t i = 0; i < list->n_attributes; i++) {
        const Attribute *one = list->attributes[i];
        table_add(&table, one->name, one->node, phrase("%.15g", one->value), NULL);
    }
    table_print(&table);
}

bool run_attributes(Invocation *invocation, GError **error)
{
    if (!parse_arguments(invocation, NULL, error))
        return false;
    g_autoptr(GPtrArray) pages = response_list_new();
    g_autoptr(GPtrArray) attributes = g_ptr_array_new();
    Enad__V1__ListNodeAttributesRequest request = ENAD__V1__LIST_NODE_ATTRIBUTES_REQUEST__INIT;
    do {
        Response *response =
            call_daemon(invocation->client,
                        REQUEST(LIST_NODE_ATTRIBUTES, list_node_attributes, &request), error);
        if (!response)
            return false;
        g_ptr_array_add(pages, response);
        const Enad__V1__ListNodeAttributesResponse *page = response->list_node_attributes;
        for (size_t i = 0; i < page->n_attributes; i++)
            g_ptr_array_add(attributes, page->attributes[i]);
        request.page_token = page->next_page_token;
    } while (*request.page_token);

    Enad__V1__ListNodeAttributesResponse whole = ENAD__V1__LIST_NODE_ATTRIBUTES_RESPONSE__INIT;
    whole.attributes = (Attribute **)attributes->pdata;
    whole.n_attributes = attributes->len;
    if (!print_if_json(invocation, &whole.base))
        print_attributes(&whole);
    return true;
}

static bool change(const Invocation *invocation, Attribute **attributes, size_t count, bool remove,
                   GError **error)
{
    Enad__V1__SetNodeAttributesRequest request = ENAD__V1__SET_NODE_ATTRIBUTES_REQUEST__INIT;
    *(remove ? &request.remove : &request.set) = attributes;
    *(remove ? &request.n_remove : &request.n_set) = count;
    g_autoptr(Response) response = call_daemon(
        invocation->client, REQUEST(SET_NODE_ATTRIBUTES, set_node_attributes, &request), error);
    if (!response)
        return false;
    const Enad__V1__SetNodeAttributesResponse *reply = response->set_node_attributes;
    for (size_t i = 0; i < reply->n_unknown_nodes; i++)
        warn_of_unknown_node(reply->unknown_nodes[i]);
    if (!print_if_json(invocation, &reply->base))
        say("%s %s.", remove ? "Unset" : "Set", phrase_count(count, "value"));
    return true;
}

/* The operands are the attribute, its value unless it is being removed, and the nodes. */
static bool change_nodes(Invocation *invocation, bool remove, GError **error)
{
    double value = 0;
    if (!parse_arguments(invocation, NULL, error) ||
        (!remove && !parse_finite("the value", invocation->operands[1], &value, error)))
        return false;
    char **nodes = invocation->operands + (remove ? 1 : 2);
    size_t count = count_of(nodes);
    Attribute **attributes = new_messages(invocation, &enad__v1__node_attribute__descriptor, count);
    for (size_t i = 0; i < count; i++) {
        attributes[i]->node = nodes[i];
        attributes[i]->name = invocation->operands[0];
        attributes[i]->value = value;
    }
    return change(invocation, attributes, count, remove, error);
}

bool run_attributes_set(Invocation *invocation, GError **error)
{
    return change_nodes(invocation, false, error);
}

bool run_attributes_unset(Invocation *invocation, GError **error)
{
    return change_nodes(invocation, true, error);
}

/* A ceiling on "risk" would pass over a node whose row says "Risk". */
static void warn_of_look_alikes(const GPtrArray *attributes)
{
    g_autoptr(GHashTable) names = similar_names_new();
    for (unsigned i = 0; i < attributes->len; i++) {
        const char *name = ((const Attribute *)attributes->pdata[i])->name;
        const char *other = similar_names_add(names, name);
        if (other)
            complain("warning: '%s' and '%s' look alike, but are two attributes", other, name);
    }
}

bool run_attributes_load(Invocation *invocation, GError **error)
{
    AttributeLayout layout = {0};
    char *decimal = NULL;
    char *encoding = NULL;
    const GOptionEntry options[] = {
        LIST_OPTION("column", &layout.columns, "ROLE=NAME",
                    "The column of the node, attribute or value"),
        TEXT_OPTION("decimal", &decimal, "MARK", "point or comma"),
        ENCODING_OPTION(&encoding),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error) ||
        !parse_decimal_mark(decimal, &layout.decimal_mark, error))
        return false;
    const char *path = invocation->operands[0];
    layout.names = invocation->operands + 1;
    Text *text = text_open(path, encoding, error);
    g_autoptr(GPtrArray) attributes = text ? read_attribute_table(text, &layout, error) : NULL;
    g_clear_pointer(&text, text_free);
    if (!attributes) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    warn_of_look_alikes(attributes);
    return change(invocation, (Attribute **)attributes->pdata, attributes->len, false, error);
}
