#include "daemon/net/reflection.h"

#include <string.h>

#include "descriptors.inc.h"
#include "outline.pb-c.h"
#include "proto/contract.h"
#include "reflection.pb-c.h"

#define NEW_PART(pool, name) pool_message(pool, &grpc__reflection__v1__##name##__descriptor)
#define ASKS(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_##name
#define GIVES(name) GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_##name

typedef Grpc__Reflection__V1__ServerReflectionRequest Question;
typedef Grpc__Reflection__V1__ServerReflectionResponse Answer;

/* The values of the tables are encoded files. None of those imports another. */
struct schema {
    struct pool pool;
    GHashTable *files;
    GHashTable *symbols;
    GPtrArray *services;
};

static char *add_symbol(struct schema *schema, ProtobufCBinaryData *file, const char *scope,
                        const char *name)
{
    char *symbol = pool_printf(&schema->pool, "%s.%s", scope, name);
    g_hash_table_insert(schema->symbols, symbol, file);
    return symbol;
}

static void add_members(struct schema *schema, ProtobufCBinaryData *file, const char *scope,
                        Outline__Member **members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_symbol(schema, file, scope, members[i]->name);
}

/* An enum's values are named beside it, not within it. */
static void add_enums(struct schema *schema, ProtobufCBinaryData *file, const char *scope,
                      Outline__Group **enums, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_symbol(schema, file, scope, enums[i]->name);
        add_members(schema, file, scope, enums[i]->members, enums[i]->n_members);
    }
}

static void add_types(struct schema *schema, ProtobufCBinaryData *file, const char *scope,
                      Outline__Type **types, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Outline__Type *type = types[i];
        const char *symbol = add_symbol(schema, file, scope, type->name);
        add_members(schema, file, symbol, type->fields, type->n_fields);
        add_members(schema, file, symbol, type->oneofs, type->n_oneofs);
        add_enums(schema, file, symbol, type->enums, type->n_enums);
        add_types(schema, file, symbol, type->types, type->n_types);
    }
}

static void add_file(struct schema *schema, ProtobufCBinaryData *file)
{
    struct pool scratch = {0};
    const Outline__File *outline =
        pool_unpack(&scratch, &outline__file__descriptor, file->data, file->len, NULL);
    g_hash_table_insert(schema->files, pool_strdup(&schema->pool, outline->name), file);
    add_types(schema, file, outline->package, outline->types, outline->n_types);
    add_enums(schema, file, outline->package, outline->enums, outline->n_enums);
    for (size_t i = 0; i < outline->n_services; i++) {
        const Outline__Group *service = outline->services[i];
        Grpc__Reflection__V1__ServiceResponse *entry = NEW_PART(&schema->pool, service_response);
        entry->name = add_symbol(schema, file, outline->package, service->name);
        add_members(schema, file, entry->name, service->members, service->n_members);
        g_ptr_array_add(schema->services, entry);
    }
    pool_clear(&scratch);
}

/* Made on first use, and kept. */
static const struct schema *the_schema(void)
{
    static struct schema schema;
    if (schema.files)
        return &schema;
    schema.files = g_hash_table_new(g_str_hash, g_str_equal);
    schema.symbols = g_hash_table_new(g_str_hash, g_str_equal);
    schema.services = g_ptr_array_new();
    const Outline__FileSet *set = pool_unpack(&schema.pool, &outline__file_set__descriptor,
                                              DESCRIPTORS, sizeof(DESCRIPTORS), NULL);
    for (size_t i = 0; i < set->n_files; i++)
        add_file(&schema, &set->files[i]);
    return &schema;
}

static void give_not_found(struct pool *pool, Answer *answer, char *message)
{
    answer->message_response_case = GIVES(ERROR_RESPONSE);
    answer->error_response = NEW_PART(pool, error_response);
    answer->error_response->error_code = ENAD__V1__ERROR_CODE__ERROR_CODE_NOT_FOUND;
    answer->error_response->error_message = message;
}

static void give_file(struct pool *pool, Answer *answer, ProtobufCBinaryData *file)
{
    if (!file) {
        give_not_found(pool, answer, "enad's schema has no such file or symbol");
        return;
    }
    answer->message_response_case = GIVES(FILE_DESCRIPTOR_RESPONSE);
    answer->file_descriptor_response = NEW_PART(pool, file_descriptor_response);
    answer->file_descriptor_response->n_file_descriptor_proto = 1;
    answer->file_descriptor_response->file_descriptor_proto = file;
}

static void give_no_extensions(struct pool *pool, Answer *answer, char *type)
{
    if (!g_hash_table_contains(the_schema()->symbols, type)) {
        give_not_found(pool, answer, "enad's schema has no such type");
        return;
    }
    answer->message_response_case = GIVES(ALL_EXTENSION_NUMBERS_RESPONSE);
    answer->all_extension_numbers_response = NEW_PART(pool, extension_number_response);
    answer->all_extension_numbers_response->base_type_name = type;
}

static void give_services(struct pool *pool, Answer *answer)
{
    const GPtrArray *services = the_schema()->services;
    answer->message_response_case = GIVES(LIST_SERVICES_RESPONSE);
    answer->list_services_response = NEW_PART(pool, list_service_response);
    answer->list_services_response->n_service = services->len;
    answer->list_services_response->service = (void *)services->pdata;
}

const ProtobufCMessage *reflection_answer(struct pool *pool, const uint8_t *bytes, size_t length,
                                          GError **error)
{
    Question *question = pool_unpack(
        pool, &grpc__reflection__v1__server_reflection_request__descriptor, bytes, length, error);
    if (!question || !pool_check_unpacked(&question->base, error))
        return NULL;
    Answer *answer = NEW_PART(pool, server_reflection_response);
    answer->valid_host = question->host;
    answer->original_request = question;
    switch (question->message_request_case) {
    case ASKS(FILE_BY_FILENAME):
        give_file(pool, answer,
                  g_hash_table_lookup(the_schema()->files, question->file_by_filename));
        break;
    case ASKS(FILE_CONTAINING_SYMBOL):
        give_file(pool, answer,
                  g_hash_table_lookup(the_schema()->symbols, question->file_containing_symbol));
        break;
    case ASKS(FILE_CONTAINING_EXTENSION):
        give_not_found(pool, answer, "enad's schema has no extensions");
        break;
    case ASKS(ALL_EXTENSION_NUMBERS_OF_TYPE):
        give_no_extensions(pool, answer, question->all_extension_numbers_of_type);
        break;
    case ASKS(LIST_SERVICES):
        give_services(pool, answer);
        break;
    default:
        (void)FAIL(error, INVALID_ARGUMENT, "the reflection request asks for nothing");
        return NULL;
    }
    return &answer->base;
}
