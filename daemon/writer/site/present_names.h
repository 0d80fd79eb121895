/* Turns the keys in a stored episode into names for a client. */
#pragma once

#include "daemon/writer/writer.h"

/* Both change an episode from episodes_read. The first gives the names that it was imprinted with.
 */
void present_names_leave(Enad__V1__Episode *episode);
void present_names_apply(const struct writer *writer, Enad__V1__Episode *episode);

/* From each old name that still works to the present one. */
void present_names_list_renamings(const struct memory *memory, struct pool *pool,
                                  Enad__V1__ListEpisodesResponse *response);
