/* What a new map would change. */
#pragma once

#include "daemon/writer/working_copy.h"

/* The response points into neither map nor into the catalog. */
void map_difference(struct working_copy *working, const struct site *site, struct pool *pool,
                    Enad__V1__LoadMapResponse *response);
