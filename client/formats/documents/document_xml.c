/* XML elements and attributes to a document, on expat. The root is an object that holds the top
 * element. Without a DOCTYPE there are no entities to expand or to fetch. */
#include <expat.h>
#include <string.h>

#include "client/formats/documents/document.h"

static FilePlace here(XML_Parser parser)
{
    return (FilePlace){(uint32_t)XML_GetCurrentLineNumber(parser),
                       (uint32_t)XML_GetCurrentColumnNumber(parser) + 1};
}

static void on_start(void *parser, const char *name, const char **attributes)
{
    Document *document = XML_GetUserData(parser);
    FilePlace place = here(parser);
    document_add(document, VALUE_TEXT, name, strlen(name), place);
    document_open(document, VALUE_OBJECT, place)->start = (uint32_t)XML_GetCurrentByteIndex(parser);
    for (; *attributes; attributes++)
        document_add(document, VALUE_TEXT, *attributes, strlen(*attributes), place);
    if (document->problem)
        XML_StopParser(parser, XML_FALSE);
}

static void on_end(void *parser, G_GNUC_UNUSED const char *name)
{
    Value *element = document_close(XML_GetUserData(parser));
    element->end_tag = (uint32_t)XML_GetCurrentByteIndex(parser);
    element->end = element->end_tag + (uint32_t)XML_GetCurrentByteCount(parser);
}

static void on_doctype(void *parser, G_GNUC_UNUSED const char *name,
                       G_GNUC_UNUSED const char *system_id, G_GNUC_UNUSED const char *public_id,
                       G_GNUC_UNUSED int has_subset)
{
    Document *document = XML_GetUserData(parser);
    fail_at(&document->problem, here(parser), "a DOCTYPE is not accepted: remove it");
    XML_StopParser(parser, XML_FALSE);
}

void parse_xml_document(Document *document, const char *text, size_t size, const char *encoding)
{
    XML_Parser parser = XML_ParserCreate(encoding);
    if (!parser)
        g_error("out of memory");
    XML_SetUserData(parser, document);
    XML_UseParserAsHandlerArg(parser);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    document_open(document, VALUE_OBJECT, (FilePlace){1, 0});
    if (XML_Parse(parser, text, (int)size, XML_TRUE) == XML_STATUS_OK)
        document_close(document);
    else
        fail_at(&document->problem, here(parser), "not XML (%s)",
                XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
}
