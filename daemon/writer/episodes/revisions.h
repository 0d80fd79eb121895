/* Changes to the tags and ratings of stored episodes. */
#pragma once

#include "daemon/writer/writer.h"

/* Call once the episodes are loaded. */
void revisions_load(struct writer *writer);

/* Call within a transaction. A refused request changes nothing. */
bool revisions_annotate(struct writer *writer, const Enad__V1__AnnotateEpisodesRequest *request,
                        uint32_t *changed, GError **error);

/* One change, within a transaction. If it fails, the caller truncates the catalog. */
bool revisions_add(struct writer *writer, uint64_t sequence, uint32_t before, uint32_t after,
                   GError **error);
