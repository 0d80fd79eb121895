/* Finds how each floor of the old map lies in a new one, whose origin or floor names may differ. */
#pragma once

#include "daemon/writer/site/matching.h"

/* Replaces the matching's `olds` by the same nodes on the new map's floors and in its coordinates.
 * Fails where a regular floor fits in several ways. Unless `is_wary`, one in which every node keeps
 * its name is beyond doubt. */
bool frames_align(struct matching *matching, const struct site_map *draft, bool is_wary,
                  GError **error);
