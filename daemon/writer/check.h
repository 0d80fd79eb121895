/* Reads a whole database, beside its writer, and finds the first damage. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "daemon/base/pool.h"
#include "enad.pb-c.h"

/* Damage is a result. It fails if the file cannot be read, or once `abandoned` is true. */
bool check_database(const char *path, const atomic_bool *abandoned, struct pool *pool,
                    Enad__V1__CheckResponse *response, GError **error);
