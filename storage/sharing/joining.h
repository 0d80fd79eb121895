/* Makes a database part of a site, for good. From then on it notes its changes for the others,
 * whether or not it has a broker. */
#pragma once

#include "storage/database.h"

/* The site is not named, or is not the database's. */
#define SITE_ERROR g_quark_from_static_string("enad-site-error")

/* Makes its own transaction. An empty name means the site that it has joined before. */
bool join_site(struct database *database, const char *site, GError **error);
