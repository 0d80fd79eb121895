/* What a new map would change. */
#pragma once

#include "daemon/writer/head.h"

/* The response points into neither map nor into the catalog. */
void map_difference(struct head *head, struct site_map *map, struct pool *pool,
                    Enad__V1__LoadMapResponse *response);
