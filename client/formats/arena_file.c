#include "client/formats/arena_file.h"

#include "client/maps/fields.h"

static ProtobufCMessage *read_message(GError **problem, Value *json,
                                      const ProtobufCMessageDescriptor *type, const char *what);

static uint32_t as_count(GError **problem, const Value *json, const char *what)
{
    double number = as_number(problem, json, what);
    if (number >= 0 && number <= UINT32_MAX && number == (uint32_t)number)
        return (uint32_t)number;
    fail_at(problem, json->place, "%s must be a count", what);
    return 0;
}

/* An arena's fields are numbers, messages and lists of messages. */
static void read_field(GError **problem, Value *json, ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field)
{
    void *target = G_STRUCT_MEMBER_P(message, field->offset);
    if (field->type == PROTOBUF_C_TYPE_DOUBLE) {
        *(double *)target = as_number(problem, json, field->name);
    } else if (field->type == PROTOBUF_C_TYPE_UINT32) {
        *(uint32_t *)target = as_count(problem, json, field->name);
    } else if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        *(void **)target = read_message(problem, json, field->descriptor, field->name);
    } else {
        unsigned count = item_count(as_list(problem, json, field->name));
        void **parts = *(void **)target = g_new(void *, count);
        G_STRUCT_MEMBER(size_t, message, field->quantifier_offset) = count;
        g_autofree char *what = g_strconcat("an entry of ", field->name, NULL);
        for (unsigned i = 0; i < count; i++)
            parts[i] = read_message(problem, item_at(json, i), field->descriptor, what);
    }
}

static char *field_names(const ProtobufCMessageDescriptor *type)
{
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < type->n_fields; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", type->fields[i].name);
    return g_string_free(names, false);
}

/* A mistyped name would otherwise lose walls in silence. */
static void check_keys(GError **problem, const Value *object,
                       const ProtobufCMessageDescriptor *type)
{
    for (unsigned i = 0; i < item_count(object); i += 2) {
        const Value *key = item_at(object, i);
        if (!protobuf_c_message_descriptor_get_field_by_name(type, key->text)) {
            g_autofree char *names = field_names(type);
            fail_at(problem, key->place, "'%s' is none of: %s", key->text, names);
        }
    }
}

static ProtobufCMessage *read_message(GError **problem, Value *json,
                                      const ProtobufCMessageDescriptor *type, const char *what)
{
    ProtobufCMessage *message = g_malloc(type->sizeof_message);
    protobuf_c_message_init(type, message);
    bool is_object = json->kind == VALUE_OBJECT;
    if (is_object) {
        check_keys(problem, json, type);
    } else if (item_count(json) != type->n_fields) {
        g_autofree char *names = field_names(type);
        fail_at(problem, json->place, "%s must hold: %s", what, names);
    }
    for (unsigned i = 0; i < type->n_fields && !*problem; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        Value *value = is_object ? find_member(problem, json, field->name) : item_at(json, i);
        if (value)
            read_field(problem, value, message, field);
    }
    return message;
}

static void parse_text(Document *document, const Text *text)
{
    /* Line by line, which drops a byte order mark. */
    g_autoptr(GString) json = g_string_new(NULL);
    for (Line line = {0}; text_next_line(text, &line);) {
        const char *problem = line_problem(&line);
        if (problem)
            fail_at(&document->problem, (Place){(uint32_t)line.number, 0}, "%s", problem);
        g_string_append_len(json, line.start, (gssize)line.size);
    }
    if (!document->problem)
        parse_json_document(document, json->str, json->len);
}

Enad__V1__Arena *read_arena(const Text *text, GError **error)
{
    g_autoptr(Document) document = document_new();
    GError **problem = &document->problem;
    parse_text(document, text);
    Value *root = *problem ? NULL : as_object(problem, document->root, "the arena");
    /* As enactl --json arena prints it. */
    Value *wrapped = item_count(root) == 2 ? find_member(problem, root, "arena") : NULL;
    ProtobufCMessage *arena = root ? read_message(problem, wrapped ? wrapped : root,
                                                  &enad__v1__arena__descriptor, "the arena")
                                   : NULL;
    if (!*problem)
        return (Enad__V1__Arena *)arena;
    protobuf_c_message_free_unpacked(arena, NULL);
    g_propagate_error(error, g_steal_pointer(problem));
    return NULL;
}
