/* enactl rename. */
#include "client/cli/commands/commands.h"
#include "client/cli/output/print.h"

bool run_rename(Invocation *invocation, GError **error)
{
    Enad__V1__RenameNodeRequest request = ENAD__V1__RENAME_NODE_REQUEST__INIT;
    gboolean undo = false;
    const GOptionEntry options[] = {
        FLAG_OPTION("merge", &request.merge, "NAME is already a node: make the two one"),
        FLAG_OPTION("undo", &undo, "Make NODE, a former name, a node of its own again"),
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_arguments(invocation, OPTION_TABLES(options), error))
        return false;
    request.node = invocation->operands[0];
    request.new_name = or_empty(invocation->operands[1]);
    if (undo ? invocation->operand_count > 1 || request.merge : !*request.new_name)
        return USAGE_ERROR(error, "give either a new NAME or --undo");
    g_autoptr(Response) response =
        call_daemon(invocation->client, REQUEST(RENAME_NODE, rename_node, &request), error);
    if (!response || print_if_json(invocation, &response->rename_node->base))
        return response != NULL;
    if (undo)
        say("%s is a node of its own again.", request.node);
    else
        say("%s is now %s %s. The old name still works.", request.node,
            request.merge ? "part of" : "called", request.new_name);
    return true;
}
