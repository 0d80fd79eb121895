#include "client/formats/messages/arena_file.h"

#include "client/formats/documents/fields.h"
#include "client/formats/messages/message_json.h"

static void parse_text(Document *document, const Text *text)
{
    /* Line by line, which drops a byte order mark. */
    g_autoptr(GString) json = g_string_new(NULL);
    for (Line line = {0}; text_next_line(text, &line);) {
        const char *problem = line_problem(&line);
        if (problem)
            fail_at(&document->problem, (FilePlace){(uint32_t)line.number, 0}, "%s", problem);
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
    ProtobufCMessage *arena = root ? read_json_message(problem, wrapped ? wrapped : root,
                                                       &enad__v1__arena__descriptor, "the arena")
                                   : NULL;
    if (!*problem)
        return (Enad__V1__Arena *)arena;
    protobuf_c_message_free_unpacked(arena, NULL);
    g_propagate_error(error, g_steal_pointer(problem));
    return NULL;
}
