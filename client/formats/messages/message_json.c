#include "client/formats/messages/message_json.h"

#include "client/formats/documents/fields.h"

static uint32_t as_count(GError **problem, const Value *json, const char *what)
{
    double number = as_number(problem, json, what);
    if (number >= 0 && number <= UINT32_MAX && number == (uint32_t)number)
        return (uint32_t)number;
    fail_at(problem, json->place, "%s must be a count", what);
    return 0;
}

/* Not by way of a double, which would round an ID. */
static uint64_t as_64_bits(GError **problem, const Value *json,
                           const ProtobufCFieldDescriptor *field)
{
    const char *text = as_text(problem, json, field->name);
    guint64 bits = 0;
    if (!(field->type == PROTOBUF_C_TYPE_UINT64
              ? g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, &bits, NULL)
              : g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, (gint64 *)&bits, NULL)))
        fail_at(problem, json->place, "%s is '%s', which is not a whole number of 64 bits",
                field->name, text);
    return bits;
}

static int as_enum(GError **problem, const Value *json, const ProtobufCFieldDescriptor *field)
{
    const char *text = as_text(problem, json, field->name);
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, text);
    if (!value)
        fail_at(problem, json->place, "%s cannot be '%s'", field->name, text);
    return value ? value->value : 0;
}

static void read_value(GError **problem, Value *json, const ProtobufCFieldDescriptor *field,
                       void *values, size_t index)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_DOUBLE:
        ((double *)values)[index] = as_number(problem, json, field->name);
        break;
    case PROTOBUF_C_TYPE_UINT32:
        ((uint32_t *)values)[index] = as_count(problem, json, field->name);
        break;
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
        ((uint64_t *)values)[index] = as_64_bits(problem, json, field);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        ((protobuf_c_boolean *)values)[index] = as_flag(problem, json, field->name);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        ((int *)values)[index] = as_enum(problem, json, field);
        break;
    case PROTOBUF_C_TYPE_STRING:
        ((char **)values)[index] = g_strdup(as_text(problem, json, field->name));
        break;
    case PROTOBUF_C_TYPE_MESSAGE: {
        g_autofree char *what = g_strconcat(
            field->label == PROTOBUF_C_LABEL_REPEATED ? "an entry of " : "", field->name, NULL);
        ((void **)values)[index] = read_json_message(problem, json, field->descriptor, what);
        break;
    }
    default:
        fail_at(problem, json->place, "%s cannot be given as JSON", field->name);
    }
}

static void read_field(GError **problem, Value *json, ProtobufCMessage *message,
                       const ProtobufCFieldDescriptor *field)
{
    void *target = G_STRUCT_MEMBER_P(message, field->offset);
    void *quantifier = G_STRUCT_MEMBER_P(message, field->quantifier_offset);
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        if (*(uint32_t *)quantifier) {
            fail_at(problem, json->place, "%s excludes a field that is also given", field->name);
            return;
        }
        *(uint32_t *)quantifier = field->id;
    }
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        read_value(problem, json, field, target, 0);
        return;
    }
    unsigned count = *(size_t *)quantifier = item_count(as_list(problem, json, field->name));
    /* No kind of value is larger than that of bytes. */
    void *values = *(void **)target = g_new0(ProtobufCBinaryData, count);
    for (unsigned i = 0; i < count; i++)
        read_value(problem, item_at(json, i), field, values, i);
}

static char *field_names(const ProtobufCMessageDescriptor *type)
{
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < type->n_fields; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", type->fields[i].name);
    return g_string_free(names, false);
}

/* A mistyped name would otherwise be dropped in silence. */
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

ProtobufCMessage *read_json_message(GError **problem, Value *json,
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
