#include "client/web/api.h"

#include "client/formats/documents/fields.h"
#include "client/formats/messages/message_json.h"

/* Whatever the token's role, nothing else reaches the daemon. */
static const char *const READING_CALLS[] = {
    "explain",    "get_arena",  "get_cognitive_map", "get_episode",        "get_map",
    "get_report", "get_status", "list_decisions",    "list_edges",         "list_inhibitions",
    "list_tags",  "list_trips", "plan_step",         "preview_inhibition", NULL,
};

const ProtobufCFieldDescriptor *api_find(const char *name)
{
    return g_strv_contains(READING_CALLS, name) ? protobuf_c_message_descriptor_get_field_by_name(
                                                      &enad__v1__request__descriptor, name)
                                                : NULL;
}

static unsigned status_for(const GError *error)
{
    switch (error->code) {
    case ENAD__V1__ERROR_CODE__ERROR_CODE_INVALID_ARGUMENT:
    case ENAD__V1__ERROR_CODE__ERROR_CODE_LIMIT_EXCEEDED:
        return MHD_HTTP_BAD_REQUEST;
    case ENAD__V1__ERROR_CODE__ERROR_CODE_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case ENAD__V1__ERROR_CODE__ERROR_CODE_PERMISSION_DENIED:
        return MHD_HTTP_FORBIDDEN;
    default:
        return MHD_HTTP_BAD_GATEWAY;
    }
}

static Reply forward(EnadClient *client, const ProtobufCFieldDescriptor *call,
                     ProtobufCMessage *query)
{
    Request request = ENAD__V1__REQUEST__INIT;
    request.call_case = (Enad__V1__Request__CallCase)call->id;
    G_STRUCT_MEMBER(void *, &request, call->offset) = query;
    /* A logged plan would be a write, and would push the robots' decisions out. */
    if (request.call_case == ENAD__V1__REQUEST__CALL_PLAN_STEP)
        request.plan_step->dry_run = true;

    g_autoptr(GError) error = NULL;
    g_autoptr(Response) response = call_daemon(client, &request, &error);
    if (!response)
        return refusal_from(status_for(error), error);
    /* The page has no use for the map's original file, which may be megabytes. */
    if (request.call_case == ENAD__V1__REQUEST__CALL_GET_MAP && response->get_map->map)
        response->get_map->map->source.len = 0;
    const ProtobufCFieldDescriptor *result =
        protobuf_c_message_descriptor_get_field(&enad__v1__response__descriptor, call->id);
    return reply_with_message(MHD_HTTP_OK, G_STRUCT_MEMBER(void *, response, result->offset));
}

Reply api_call(EnadClient *client, const ProtobufCFieldDescriptor *call, const GString *json)
{
    g_autoptr(Document) document = document_new();
    GError **problem = &document->problem;
    parse_json_document(document, json->str, json->len);
    Value *root = *problem ? NULL : as_object(problem, document->root, "the request");
    if (!root)
        return refusal_from(MHD_HTTP_BAD_REQUEST, *problem);
    ProtobufCMessage *query = read_json_message(problem, root, call->descriptor, "the request");
    Reply reply =
        *problem ? refusal_from(MHD_HTTP_BAD_REQUEST, *problem) : forward(client, call, query);
    protobuf_c_message_free_unpacked(query, NULL);
    return reply;
}
