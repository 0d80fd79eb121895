/* The stored site map, and the other names of nodes. */
#pragma once

#include "storage/database.h"

void layout_load(struct database *database);

/* Call within a transaction. */
bool layout_replace_map(struct database *database, const Enad__V1__LoadMapRequest *request,
                        struct arena *arena, Enad__V1__LoadMapResponse *response, GError **error);

/* Makes its own transaction, so that it sees every episode before it. */
bool layout_rename(struct database *database, const Enad__V1__RenameNodeRequest *request,
                   GError **error);
