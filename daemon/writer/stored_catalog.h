/* Stores the catalog so that every entry gets the same ID again. */
#pragma once

#include "daemon/names/catalog.h"
#include "storage/sql.h"

void catalog_load(struct sql *sql, struct catalog *catalog);

/* Inserts the entries beyond `saved`. */
void catalog_save(struct sql *sql, const struct catalog *catalog, struct catalog_sizes saved);

/* Of the entries beyond `saved`. The checksums of successive ranges add up to that of the whole. */
uint64_t catalog_checksum(const struct catalog *catalog, struct catalog_sizes saved);
