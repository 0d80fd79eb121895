/* What a new map would change. */
#pragma once

#include "daemon/memory/head.h"

/* The response points into neither map nor into the catalog. */
void map_difference(struct head *head, struct site_map *map, struct arena *arena,
                    Enad__V1__LoadMapResponse *response);
