/* The node_attributes table. */
#pragma once

#include "storage/database.h"

void node_attributes_load(struct database *database);

/* Call within a transaction. */
bool node_attributes_set(struct database *database,
                         const Enad__V1__SetNodeAttributesRequest *request, GError **error);

void node_attributes_list(struct database *database, uint64_t offset, struct arena *arena,
                          Enad__V1__ListNodeAttributesResponse *response);
