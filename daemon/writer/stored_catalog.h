/* Stores the catalog so that every entry gets the same ID again. */
#pragma once

#include "daemon/names/catalog.h"
#include "storage/sql.h"

void stored_catalog_load(struct sql *sql, struct catalog *catalog);
/* Inserts the entries beyond `saved`. */
void stored_catalog_save(struct sql *sql, const struct catalog *catalog,
                         struct catalog_sizes saved);
/* Deletes the entries of `old` that are not in `rest`. */
void stored_catalog_replace(struct sql *sql, const struct catalog *old, const struct catalog *rest);
