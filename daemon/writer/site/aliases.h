/* The other names of nodes, which renaming and merging leave behind. */
#pragma once

#include "daemon/writer/writer.h"

void aliases_load(struct writer *writer);

/* Makes its own transaction, so that it sees every episode before it. */
bool aliases_rename(struct writer *writer, const Enad__V1__RenameNodeRequest *request,
                    GError **error);

/* Within a transaction, for what other gateways have done. Of the RenameNodeRequests, each for
 * another node, one that would close a circle with those before it is passed over. */
bool aliases_replace(struct writer *writer, const GPtrArray *renames, GError **error);
