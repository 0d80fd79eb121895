/* Shares the map, the arena, renaming, node attributes and codes. */
#pragma once

#include "storage/sharing/marks.h"

/* Call all these within a transaction. */

/* These mark what this gateway now has, and do nothing unless it has joined a site. */
void site_marks_add_map(struct database *database);
void site_marks_add_arena(struct database *database);
void site_marks_add_aliases(struct database *database);
void site_marks_add_codes(struct database *database, uint32_t first_code);

/* Puts marks that have just been merged into effect. `marked` is as for claims_take. */
void site_marks_follow(struct database *database, const GPtrArray *marks, GArray *marked);
