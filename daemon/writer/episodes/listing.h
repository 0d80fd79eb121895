/* Pages through the stored episodes. */
#pragma once

#include "daemon/writer/writer.h"

/* Lists those after the sequence number `after`. */
void listing_fill_page(struct writer *writer, const Enad__V1__ListEpisodesRequest *request,
                       uint64_t after, struct pool *pool, Enad__V1__ListEpisodesResponse *response);
