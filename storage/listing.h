/* Pages through the stored episodes. */
#pragma once

#include "storage/database.h"

/* Lists those after the sequence number `after`. */
void list_episodes(struct database *database, const Enad__V1__ListEpisodesRequest *request,
                   uint64_t after, struct pool *pool, Enad__V1__ListEpisodesResponse *response);
