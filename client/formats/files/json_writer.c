#include "client/formats/files/json_writer.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

void json_string(yajl_gen json, const char *text)
{
    yajl_gen_string(json, (const unsigned char *)text, strlen(text));
}

void json_strings(yajl_gen json, char *const *texts, size_t count)
{
    yajl_gen_array_open(json);
    for (size_t i = 0; i < count; i++)
        json_string(json, texts[i]);
    yajl_gen_array_close(json);
}

/* yajl would print 0.1 with twenty digits. Most numbers need only fifteen to read back exactly. */
void json_double(yajl_gen json, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.15g", value);
    if (g_ascii_strtod(text, NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    if (isfinite(value))
        yajl_gen_number(json, text, strlen(text));
    else
        yajl_gen_null(json);
}

void json_id(yajl_gen json, uint64_t id)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" PRIu64, id);
    json_string(json, text);
}

static void write_enum(yajl_gen json, const ProtobufCEnumDescriptor *type, int number)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    if (value)
        json_string(json, value->name);
    else
        yajl_gen_integer(json, number);
}

static void write_bytes(yajl_gen json, const ProtobufCBinaryData *bytes)
{
    g_autofree char *text = g_base64_encode(bytes->data, bytes->len);
    json_string(json, text);
}

/* An ID or a hash may need all its bits. A count never does. */
static void write_unsigned(yajl_gen json, const ProtobufCFieldDescriptor *field, uint64_t value)
{
    const char *gap = strrchr(field->name, '_');
    const char *noun = gap ? gap + 1 : field->name;
    if (g_str_equal(noun, "id") || g_str_equal(noun, "ids") ||
        field->type == PROTOBUF_C_TYPE_FIXED64)
        json_id(json, value);
    else
        yajl_gen_integer(json, (long long)value);
}

static void write_value(yajl_gen json, const ProtobufCFieldDescriptor *field, const void *values,
                        size_t index)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32:
        yajl_gen_integer(json, ((const int32_t *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        yajl_gen_integer(json, ((const uint32_t *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
        yajl_gen_integer(json, ((const int64_t *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        write_unsigned(json, field, ((const uint64_t *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_FLOAT:
        json_double(json, ((const float *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        json_double(json, ((const double *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        yajl_gen_bool(json, ((const protobuf_c_boolean *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        write_enum(json, field->descriptor, ((const int *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_STRING:
        json_string(json, ((char *const *)values)[index]);
        break;
    case PROTOBUF_C_TYPE_BYTES:
        write_bytes(json, (const ProtobufCBinaryData *)values + index);
        break;
    case PROTOBUF_C_TYPE_MESSAGE:
        json_message(json, ((ProtobufCMessage *const *)values)[index]);
        break;
    }
}

static gboolean is_absent(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return G_STRUCT_MEMBER(uint32_t, message, field->quantifier_offset) != field->id;
    return field->type == PROTOBUF_C_TYPE_MESSAGE && field->label != PROTOBUF_C_LABEL_REPEATED &&
           !G_STRUCT_MEMBER(void *, message, field->offset);
}

void json_message(yajl_gen json, const ProtobufCMessage *message)
{
    yajl_gen_map_open(json);
    for (unsigned f = 0; f < message->descriptor->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[f];
        if (is_absent(message, field))
            continue;
        json_string(json, field->name);
        if (field->label != PROTOBUF_C_LABEL_REPEATED) {
            write_value(json, field, G_STRUCT_MEMBER_P(message, field->offset), 0);
            continue;
        }
        yajl_gen_array_open(json);
        for (size_t i = 0; i < G_STRUCT_MEMBER(size_t, message, field->quantifier_offset); i++)
            write_value(json, field, G_STRUCT_MEMBER(void *, message, field->offset), i);
        yajl_gen_array_close(json);
    }
    yajl_gen_map_close(json);
}

void json_write_line(yajl_gen json, FILE *file)
{
    const unsigned char *text = NULL;
    size_t size = 0;
    yajl_gen_get_buf(json, &text, &size);
    fwrite(text, 1, size, file);
    fputc('\n', file);
    yajl_gen_clear(json);
    yajl_gen_reset(json, NULL);
}
