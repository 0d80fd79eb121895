/* The stored site map, and the other names of nodes. */
#pragma once

#include "daemon/writer/writer.h"

void layout_load(struct writer *writer);

/* Call within a transaction. */
bool layout_replace_map(struct writer *writer, const Enad__V1__LoadMapRequest *request,
                        struct pool *pool, Enad__V1__LoadMapResponse *response, GError **error);

/* Likewise, for what other gateways have done. Of the RenameNodeRequests, each for another node,
 * one that would close a circle with those before it is passed over. */
bool layout_set_map(struct writer *writer, const Enad__V1__SiteMap *definition, GError **error);
bool layout_replace_aliases(struct writer *writer, const GPtrArray *renames, GError **error);

/* Makes its own transaction, so that it sees every episode before it. */
bool layout_rename(struct writer *writer, const Enad__V1__RenameNodeRequest *request,
                   GError **error);
