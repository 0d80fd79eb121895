/* Numbers that are attached to nodes by name. */
#pragma once

#include "daemon/writer/writer.h"

void node_attributes_load(struct writer *writer);

/* Call within a transaction. */
bool node_attributes_set(struct writer *writer, const Enad__V1__SetNodeAttributesRequest *request,
                         GError **error);

/* Likewise, for one that another gateway has set or removed. `count` carries the number of
 * attributes from call to call, and is at first negative. The second function goes after the last.
 */
bool node_attributes_put(struct writer *writer, const Enad__V1__NodeAttribute *attribute,
                         bool removed, int64_t *count, GError **error);
void node_attributes_note_change(struct writer *writer);

void node_attributes_list(struct writer *writer, uint64_t offset, struct pool *pool,
                          Enad__V1__ListNodeAttributesResponse *response);
