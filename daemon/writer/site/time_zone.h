/* The site's time zone, which says when a day and a weekend begin. */
#pragma once

#include "daemon/writer/writer.h"

void time_zone_load(struct writer *writer);
/* Call both within a transaction. The first is for what another gateway has done, so it also takes
 * a zone that this machine does not know. */
void time_zone_set(struct writer *writer, char *name);
bool time_zone_define(struct writer *writer, char *name, GError **error);
