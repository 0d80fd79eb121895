/* Shares the map, the arena, the time zone, renaming, node attributes and codes. */
#pragma once

#include "daemon/writer/sharing/marks.h"

/* Call all these within a transaction. */

/* These mark what this gateway now has. */
void site_marks_add_map(struct writer *writer);
void site_marks_add_arena(struct writer *writer);
void site_marks_add_time_zone(struct writer *writer);
void site_marks_add_aliases(struct writer *writer);
void site_marks_add_code(struct writer *writer, uint32_t id);

/* Puts marks that have just been merged into effect. `marked` is as for shared_imprints_take. */
void site_marks_follow(struct writer *writer, const GPtrArray *marks, GArray *marked);
