#include "client/formats/arena_file.h"

#include <yajl/yajl_tree.h>

enum {
    /* yajl frees a tree by recursion, so its depth needs a bound. An arena has 4 levels. */
    MAX_DEPTH = 32,
};

static ProtobufCMessage *new_message(const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *message = g_malloc(type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

static bool read_message(yajl_val json, ProtobufCMessage *message, const char *path,
                         GError **error);

static bool read_number(yajl_val json, ProtobufCType type, void *target, const char *path,
                        GError **error)
{
    if (!YAJL_IS_DOUBLE(json))
        return FAIL(error, INVALID_ARGUMENT, "%s must be a number", path);
    double number = YAJL_GET_DOUBLE(json);
    if (type == PROTOBUF_C_TYPE_DOUBLE)
        *(double *)target = number;
    else if (number >= 0 && number <= UINT32_MAX && number == (uint32_t)number)
        *(uint32_t *)target = (uint32_t)number;
    else
        return FAIL(error, INVALID_ARGUMENT, "%s must be a count", path);
    return true;
}

/* An arena's fields are numbers, messages and lists of messages. */
static bool read_field(yajl_val json, ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field, const char *parent, GError **error)
{
    g_autofree char *path = g_strconcat(parent, ".", field->name, NULL);
    void *target = G_STRUCT_MEMBER_P(message, field->offset);
    if (field->type != PROTOBUF_C_TYPE_MESSAGE)
        return read_number(json, field->type, target, path, error);
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        ProtobufCMessage *part = *(ProtobufCMessage **)target = new_message(field->descriptor);
        return read_message(json, part, path, error);
    }
    if (!YAJL_IS_ARRAY(json))
        return FAIL(error, INVALID_ARGUMENT, "%s must be a list", path);
    ProtobufCMessage **parts = *(void **)target = g_new(void *, json->u.array.len);
    for (size_t i = 0; i < json->u.array.len; i++) {
        g_autofree char *part_path = g_strdup_printf("%s[%zu]", path, i);
        parts[i] = new_message(field->descriptor);
        G_STRUCT_MEMBER(size_t, message, field->quantifier_offset) = i + 1;
        if (!read_message(json->u.array.values[i], parts[i], part_path, error))
            return false;
    }
    return true;
}

static bool fail_with_fields(const ProtobufCMessageDescriptor *type, const char *path,
                             const char *complaint, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < type->n_fields; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", type->fields[i].name);
    return FAIL(error, INVALID_ARGUMENT, "%s %s: %s", path, complaint, names->str);
}

static bool read_object(yajl_val json, ProtobufCMessage *message, const char *path, GError **error)
{
    uint32_t seen = 0;
    for (size_t i = 0; i < json->u.object.len; i++) {
        const char *key = json->u.object.keys[i];
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(message->descriptor, key);
        if (!field) {
            g_autofree char *complaint = g_strdup_printf("has '%s', which is none of", key);
            return fail_with_fields(message->descriptor, path, complaint, error);
        }
        if (seen & 1U << field->id)
            return FAIL(error, INVALID_ARGUMENT, "%s has '%s' twice", path, key);
        seen |= 1U << field->id;
        if (!read_field(json->u.object.values[i], message, field, path, error))
            return false;
    }
    return true;
}

static bool read_message(yajl_val json, ProtobufCMessage *message, const char *path, GError **error)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (YAJL_IS_OBJECT(json))
        return read_object(json, message, path, error);
    if (!YAJL_IS_ARRAY(json) || json->u.array.len != type->n_fields)
        return fail_with_fields(type, path, "must hold", error);
    for (unsigned i = 0; i < type->n_fields; i++)
        if (!read_field(json->u.array.values[i], message, &type->fields[i], path, error))
            return false;
    return true;
}

static yajl_val parse_tree(const Text *text, GError **error)
{
    g_autoptr(GString) json = g_string_new(NULL);
    long depth = 0;
    for (Line line = {0}; text_next_line(text, &line);) {
        const char *problem = line_problem(&line);
        /* Strings can only be field names, which hold no brackets. */
        for (size_t i = 0; i < line.size && !problem; i++) {
            char byte = line.start[i];
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
            if (depth > MAX_DEPTH || depth < 0)
                problem = "has brackets that do not match, or nest too deeply";
        }
        if (problem) {
            (void)FAIL(error, INVALID_ARGUMENT, "line %zu: %s", line.number, problem);
            return NULL;
        }
        g_string_append_len(json, line.start, (gssize)line.size);
    }
    char cause[256] = "";
    yajl_val tree = yajl_tree_parse(json->str, cause, sizeof cause);
    if (!tree) {
        /* yajl pads an excerpt to point at the fault on a further line. */
        g_auto(GStrv) lines = g_strsplit(cause, "\n", 3);
        (void)FAIL(error, INVALID_ARGUMENT, "it is not JSON: %s near '%s'", *cause ? lines[0] : "",
                   *cause && lines[1] ? g_strstrip(lines[1]) : "");
    }
    return tree;
}

Enad__V1__Arena *read_arena(const Text *text, GError **error)
{
    yajl_val tree = parse_tree(text, error);
    if (!tree)
        return NULL;
    /* As enactl --json arena prints it. */
    yajl_val wrapped = yajl_tree_get(tree, (const char *[]){"arena", NULL}, yajl_t_object);
    ProtobufCMessage *arena = new_message(&enad__v1__arena__descriptor);
    bool is_valid =
        read_message(wrapped && tree->u.object.len == 1 ? wrapped : tree, arena, "arena", error);
    yajl_tree_free(tree);
    if (is_valid)
        return (Enad__V1__Arena *)arena;
    protobuf_c_message_free_unpacked(arena, NULL);
    return NULL;
}
