/* Loads and replaces the site map. */
#pragma once

#include "daemon/writer/writer.h"

void stored_map_load(struct writer *writer);
/* Call within a transaction. */
bool stored_map_replace(struct writer *writer, const Enad__V1__LoadMapRequest *request,
                        struct pool *pool, Enad__V1__LoadMapResponse *response, GError **error);
/* Likewise, for what another gateway has done. */
bool stored_map_set(struct writer *writer, const Enad__V1__SiteMap *definition,
                    const Enad__V1__Lineage *lineage, GError **error);
