/* Makes a database part of a site, for good. From then on it notes its changes for the others,
 * whether or not it has a broker. */
#pragma once

#include "daemon/writer/writer.h"

/* The site is not named, or is not the database's. */
#define SITE_ERROR g_quark_from_static_string("enad-site-error")

/* Makes its own transaction. An empty name means the site that it has joined before. */
bool joining_join_site(struct writer *writer, const char *site, GError **error);
