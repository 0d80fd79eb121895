/* Ties an inhibition to the places that it names, whatever they are called later. */
#pragma once

#include "daemon/site/places.h"

/* The record with the pins that it lacked, and with the names that the map gives its places now.
 * The result borrows from the record, the site and the catalog. */
Enad__V1__Inhibition *pins_restate(const Enad__V1__Inhibition *record, const struct site *site,
                                   struct catalog *catalog, struct pool *pool);
